name: GAD-7
credit: >-
  Developed by Robert L. Spitzer, Janet B. W. Williams, Kurt Kroenke and colleagues, with a grant
  from Pfizer. No permission is required to reproduce it.
measures: anxiety
keywords: [GAD, GAD7, anxiety]
stem: Over the last 2 weeks, how often have you been bothered by the following problems?
desirable: lower
options:
  0: Not at all
  1: Several days
  2: More than half the days
  3: Nearly every day
items:
  - Feeling nervous, anxious or on edge
  - Not being able to stop or control worrying
  - Worrying too much about different things
  - Trouble relaxing
  - Being so restless that it is hard to sit still
  - Becoming easily annoyed or irritable
  - Feeling afraid as if something awful might happen
bands:
  - { from: 0, to: 4, label: minimal }
  - { from: 5, to: 9, label: mild }
  - { from: 10, to: 14, label: moderate }
  - { from: 15, to: 21, label: severe }
norm:
  mean: 2.97
  sd: 3.37
  source: >-
    General population, pooled from women 3.2 (3.5) and men 2.7 (3.2), 53.6% women. Löwe 2008,
    doi:10.1097/MLR.0b013e318160d093
