name: PHQ-9
credit: >-
  Developed by Robert L. Spitzer, Janet B. W. Williams, Kurt Kroenke and colleagues, with a grant
  from Pfizer. No permission is required to reproduce it.
measures: depression
keywords: [PHQ, PHQ9, Patient Health Questionnaire, depression, depressive]
stem: Over the last 2 weeks, how often have you been bothered by any of the following problems?
desirable: lower
options:
  0: Not at all
  1: Several days
  2: More than half the days
  3: Nearly every day
items:
  - Little interest or pleasure in doing things
  - Feeling down, depressed, or hopeless
  - Trouble falling or staying asleep, or sleeping too much
  - Feeling tired or having little energy
  - Poor appetite or overeating
  - Feeling bad about yourself — or that you are a failure or have let yourself or your family down
  - Trouble concentrating on things, such as reading the newspaper or watching television
  - Moving or speaking so slowly that other people could have noticed? Or the opposite — being so fidgety or restless that you have been moving around a lot more than usual
  - Thoughts that you would be better off dead or of hurting yourself in some way
bands:
  - { from: 0, to: 4, label: minimal }
  - { from: 5, to: 9, label: mild }
  - { from: 10, to: 14, label: moderate }
  - { from: 15, to: 19, label: moderately severe }
  - { from: 20, to: 27, label: severe }
norm:
  mean: 2.91
  sd: 3.51
  source: >-
    General population, pooled from women 3.1 (3.5) and men 2.7 (3.5), 53.6% women. Kocalevent
    2013, doi:10.1016/j.genhosppsych.2013.04.006
