name: PHQ-8
credit: >-
  Developed by Robert L. Spitzer, Janet B. W. Williams, Kurt Kroenke and colleagues, with a grant
  from Pfizer. No permission is required to reproduce it.
measures: depression
keywords: [PHQ, PHQ8, Patient Health Questionnaire, depression, depressive]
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
bands:
  - { from: 0, to: 9, label: negative screen }
  - { from: 10, to: 24, label: positive screen }
norm:
  mean: 3.11
  sd: 3.96
  source: US adults, weighted, computed from the PHQ-9 items of NHANES 2017-2018 (CDC/NCHS)
