name: PHQ-2
credit: >-
  Developed by Robert L. Spitzer, Janet B. W. Williams, Kurt Kroenke and colleagues, with a grant
  from Pfizer. No permission is required to reproduce it.
measures: depression
keywords: [PHQ, PHQ2, Patient Health Questionnaire, depression, depressive]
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
bands:
  - { from: 0, to: 2, label: negative screen }
  - { from: 3, to: 6, label: positive screen }
norm:
  mean: 0.69
  sd: 1.25
  source: US adults, weighted, computed from the PHQ-9 items of NHANES 2017-2018 (CDC/NCHS)
