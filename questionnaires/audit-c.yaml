# The three consumption items of the Alcohol Use Disorders Identification Test, self-report version,
# © World Health Organization.
# It may be freely reproduced, but not for sale or for commercial purposes.
# This file is not covered by the licence of the code.
#
# The form's introduction is left out, because it states the purpose.
# There are no bands, because the usual cut-offs differ by sex and by country.
name: AUDIT-C
credit: >-
  © World Health Organization. Free to reproduce, but not for sale or for commercial purposes. The
  form's introduction is not shown, because it states the purpose.
measures: alcohol consumption
keywords: [AUDIT, Alcohol Use Disorders Identification Test, alcohol, drinking]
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
