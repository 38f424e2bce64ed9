name: PHQ-4
credit: >-
  Developed by Robert L. Spitzer, Janet B. W. Williams, Kurt Kroenke and colleagues, with a grant
  from Pfizer. No permission is required to reproduce it.
measures: anxiety and depression
keywords: [PHQ, PHQ4, Patient Health Questionnaire, anxiety, depression, depressive]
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
  - Little interest or pleasure in doing things
  - Feeling down, depressed, or hopeless
bands:
  - { from: 0, to: 2, label: normal }
  - { from: 3, to: 5, label: mild }
  - { from: 6, to: 8, label: moderate }
  - { from: 9, to: 12, label: severe }
