name: GAD-2
credit: >-
  Developed by Robert L. Spitzer, Janet B. W. Williams, Kurt Kroenke and colleagues, with a grant
  from Pfizer. No permission is required to reproduce it.
measures: anxiety
keywords: [GAD, GAD2, anxiety]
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
bands:
  - { from: 0, to: 2, label: negative screen }
  - { from: 3, to: 6, label: positive screen }
