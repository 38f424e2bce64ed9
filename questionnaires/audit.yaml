# The Alcohol Use Disorders Identification Test, self-report version, © World Health Organization.
# It may be freely reproduced, but not for sale or for commercial purposes.
# This file is not covered by the licence of the code.
#
# The form's introduction is left out, because it states the purpose.
name: AUDIT
credit: >-
  © World Health Organization. Free to reproduce, but not for sale or for commercial purposes. The
  form's introduction is not shown, because it states the purpose.
measures: harmful alcohol use
keywords: [Alcohol Use Disorders Identification Test, AUDIT-C, alcohol, drinking]
desirable: lower
options:
  0: Never
  1: Less than monthly
  2: Monthly
  3: Weekly
  4: Daily or almost daily
items:
  - text: How often do you have a drink containing alcohol?
    options:
      0: Never
      1: Monthly or less
      2: 2 to 4 times a month
      3: 2 to 3 times a week
      4: 4 or more times a week
  - text: How many drinks containing alcohol do you have on a typical day when you are drinking?
    options:
      0: 1 or 2
      1: 3 or 4
      2: 5 or 6
      3: 7 to 9
      4: 10 or more
  - How often do you have six or more drinks on one occasion?
  - How often during the last year have you found that you were not able to stop drinking once you had started?
  - How often during the last year have you failed to do what was normally expected of you because of drinking?
  - How often during the last year have you needed a first drink in the morning to get yourself going after a heavy drinking session?
  - How often during the last year have you had a feeling of guilt or remorse after drinking?
  - How often during the last year have you been unable to remember what happened the night before because of your drinking?
  - text: Have you or someone else been injured because of your drinking?
    options:
      0: No
      2: Yes, but not in the last year
      4: Yes, during the last year
  - text: Has a relative, friend, doctor, or other health care worker been concerned about your drinking or suggested you cut down?
    options:
      0: No
      2: Yes, but not in the last year
      4: Yes, during the last year
bands:
  - { from: 0, to: 7, label: low risk }
  - { from: 8, to: 15, label: hazardous }
  - { from: 16, to: 19, label: harmful }
  - { from: 20, to: 40, label: possible dependence }
