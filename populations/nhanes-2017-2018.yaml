# Computed from the National Health and Nutrition Examination Survey 2017-2018 (CDC/NCHS; files DEMO_J, DPQ_J, SMQ_J and BMX_J), a US government work in the public domain: adults, with the examination weights WTMEC2YR. Ages above 80 count as 80.
# Percentages, each given earlier variables. Ages 18 and 19 have the education and marital status of ages 20 and 21.

sex:
  - given: {}
    weights: { man: 48.21, woman: 51.79 }
age:
  - given: { sex: woman }
    weights: { "18": 1.7, "19": 1.56, "20": 1.6, "21": 1.48, "22": 1.71, "23": 1.72, "24": 2.04, "25": 1.83, "26": 1.76, "27": 1.35, "28": 2.04, "29": 1.57, "30": 1.43, "31": 1.38, "32": 1.37, "33": 2.21, "34": 1.67, "35": 1.45, "36": 2.04, "37": 1.56, "38": 1.69, "39": 1.97, "40": 1.26, "41": 1.44, "42": 1.57, "43": 0.95, "44": 1.97, "45": 1.29, "46": 1.59, "47": 2.01, "48": 2.03, "49": 1.09, "50": 0.96, "51": 1.45, "52": 2.15, "53": 1.07, "54": 1.96, "55": 3.42, "56": 1.95, "57": 1.79, "58": 1.21, "59": 2.03, "60": 1.46, "61": 3.09, "62": 1.14, "63": 2.04, "64": 1.02, "65": 1.22, "66": 1.62, "67": 1.01, "68": 1.12, "69": 1.43, "70": 1.26, "71": 1.25, "72": 0.59, "73": 1.12, "74": 1.27, "75": 0.91, "76": 0.75, "77": 0.85, "78": 0.73, "79": 0.63, "80": 5.15 }
  - given: { sex: man }
    weights: { "18": 1.81, "19": 1.74, "20": 1.64, "21": 1.56, "22": 2.23, "23": 2.18, "24": 1.72, "25": 2.08, "26": 1.71, "27": 1.14, "28": 1.79, "29": 2.42, "30": 1.5, "31": 1.79, "32": 2.1, "33": 2.59, "34": 1.78, "35": 1.56, "36": 1.8, "37": 1.6, "38": 1.44, "39": 1.36, "40": 1.91, "41": 2.23, "42": 1.3, "43": 1.66, "44": 0.93, "45": 1.61, "46": 1.74, "47": 1.79, "48": 1.14, "49": 1.76, "50": 1.85, "51": 1.09, "52": 1.67, "53": 1.04, "54": 1.73, "55": 1.77, "56": 2.2, "57": 2.44, "58": 1.62, "59": 2.4, "60": 1.81, "61": 1.44, "62": 1.34, "63": 2.17, "64": 1.46, "65": 1, "66": 1.6, "67": 1.65, "68": 1.32, "69": 0.9, "70": 1.21, "71": 1.4, "72": 1.07, "73": 0.69, "74": 0.53, "75": 0.45, "76": 0.98, "77": 0.79, "78": 0.42, "79": 0.59, "80": 3.74 }
age_group:
  - given: { age: [ 18, 29 ] }
    weights: { 18-29: 100 }
  - given: { age: [ 30, 44 ] }
    weights: { 30-44: 100 }
  - given: { age: [ 45, 64 ] }
    weights: { 45-64: 100 }
  - given: { age: [ 65, 80 ] }
    weights: { 65+: 100 }
race:
  - given: { age: [ 18, 29 ] }
    weights: { Mexican American: 13.56, Non-Hispanic Asian: 6.15, Non-Hispanic Black: 13.05, Non-Hispanic White: 54.82, Other Hispanic: 8.28, Other or multiracial: 4.15 }
  - given: { age: [ 30, 44 ] }
    weights: { Mexican American: 11.63, Non-Hispanic Asian: 7.17, Non-Hispanic Black: 12.31, Non-Hispanic White: 54.11, Other Hispanic: 8.99, Other or multiracial: 5.79 }
  - given: { age: [ 45, 64 ] }
    weights: { Mexican American: 7.47, Non-Hispanic Asian: 5.66, Non-Hispanic Black: 11.08, Non-Hispanic White: 63.93, Other Hispanic: 6.46, Other or multiracial: 5.4 }
  - given: { age: [ 65, 80 ] }
    weights: { Mexican American: 3.81, Non-Hispanic Asian: 4.25, Non-Hispanic Black: 8.86, Non-Hispanic White: 76.28, Other Hispanic: 4.21, Other or multiracial: 2.59 }
education:
  - given: { age: [ 18, 21 ] }
    weights: { College graduate or above: 5.55, High school or GED: 55.07, Less than 9th grade: 0.77, Some college or associate degree: 30.3, Some high school: 8.3 }
  - given: { age: [ 22, 44 ], race: Mexican American }
    weights: { College graduate or above: 10.25, High school or GED: 34.32, Less than 9th grade: 10.4, Some college or associate degree: 28.44, Some high school: 16.59 }
  - given: { age: [ 22, 44 ], race: Non-Hispanic Asian }
    weights: { College graduate or above: 60.4, High school or GED: 12.98, Less than 9th grade: 1.69, Some college or associate degree: 19.35, Some high school: 5.58 }
  - given: { age: [ 22, 44 ], race: Non-Hispanic Black }
    weights: { College graduate or above: 20.92, High school or GED: 31.39, Less than 9th grade: 1.53, Some college or associate degree: 38.14, Some high school: 8.02 }
  - given: { age: [ 22, 44 ], race: Non-Hispanic White }
    weights: { College graduate or above: 39.57, High school or GED: 23.74, Less than 9th grade: 0.79, Some college or associate degree: 31.1, Some high school: 4.8 }
  - given: { age: [ 22, 44 ], race: Other Hispanic }
    weights: { College graduate or above: 22.15, High school or GED: 20.9, Less than 9th grade: 13.62, Some college or associate degree: 32.37, Some high school: 10.96 }
  - given: { age: [ 22, 44 ], race: Other or multiracial }
    weights: { College graduate or above: 24.01, High school or GED: 23.95, Less than 9th grade: 1.22, Some college or associate degree: 40.33, Some high school: 10.49 }
  - given: { age: [ 45, 80 ], race: Mexican American }
    weights: { College graduate or above: 10.84, High school or GED: 25.75, Less than 9th grade: 28.78, Some college or associate degree: 22.8, Some high school: 11.83 }
  - given: { age: [ 45, 80 ], race: Non-Hispanic Asian }
    weights: { College graduate or above: 49.51, High school or GED: 17.07, Less than 9th grade: 9.5, Some college or associate degree: 16.19, Some high school: 7.73 }
  - given: { age: [ 45, 80 ], race: Non-Hispanic Black }
    weights: { College graduate or above: 22.29, High school or GED: 29.68, Less than 9th grade: 2.97, Some college or associate degree: 32.03, Some high school: 13.02 }
  - given: { age: [ 45, 80 ], race: Non-Hispanic White }
    weights: { College graduate or above: 33.08, High school or GED: 27.67, Less than 9th grade: 1.15, Some college or associate degree: 31.81, Some high school: 6.29 }
  - given: { age: [ 45, 80 ], race: Other Hispanic }
    weights: { College graduate or above: 23.53, High school or GED: 23.99, Less than 9th grade: 18.58, Some college or associate degree: 25.71, Some high school: 8.19 }
  - given: { age: [ 45, 80 ], race: Other or multiracial }
    weights: { College graduate or above: 30.42, High school or GED: 30.91, Less than 9th grade: 2.55, Some college or associate degree: 30.25, Some high school: 5.87 }
marital_status:
  - given: { sex: woman, age: [ 18, 21 ] }
    weights: { Divorced: 1.64, Living with partner: 19.56, Married: 6.33, Never married: 72.47 }
  - given: { sex: woman, age: [ 22, 29 ] }
    weights: { Divorced: 2.4, Living with partner: 19.81, Married: 29.5, Never married: 46.5, Separated: 1.79 }
  - given: { sex: woman, age: [ 30, 44 ] }
    weights: { Divorced: 7.42, Living with partner: 11.9, Married: 56.98, Never married: 17.5, Separated: 5.29, Widowed: 0.9 }
  - given: { sex: woman, age: [ 45, 64 ] }
    weights: { Divorced: 17.2, Living with partner: 5.01, Married: 62.12, Never married: 7.87, Separated: 2.73, Widowed: 5.07 }
  - given: { sex: woman, age: [ 65, 80 ] }
    weights: { Divorced: 14.66, Living with partner: 1.82, Married: 46.27, Never married: 2.9, Separated: 1.5, Widowed: 32.85 }
  - given: { sex: man, age: [ 18, 21 ] }
    weights: { Living with partner: 6.9, Married: 3.04, Never married: 87.94, Separated: 2.11 }
  - given: { sex: man, age: [ 22, 29 ] }
    weights: { Divorced: 0.3, Living with partner: 16.26, Married: 21.63, Never married: 59.82, Separated: 1.99 }
  - given: { sex: man, age: [ 30, 44 ] }
    weights: { Divorced: 4.19, Living with partner: 12.84, Married: 58.53, Never married: 20.43, Separated: 3.29, Widowed: 0.72 }
  - given: { sex: man, age: [ 45, 64 ] }
    weights: { Divorced: 14.5, Living with partner: 8.26, Married: 64.88, Never married: 8.5, Separated: 2.79, Widowed: 1.07 }
  - given: { sex: man, age: [ 65, 80 ] }
    weights: { Divorced: 12.28, Living with partner: 3.04, Married: 72.18, Never married: 2.35, Separated: 1.27, Widowed: 8.88 }
smoking:
  - given: { age: [ 18, 21 ] }
    weights: { current: 10.82, former: 4.66, never: 84.52 }
  - given: { age: [ 22, 44 ], education: College graduate or above }
    weights: { current: 9.96, former: 17.26, never: 72.78 }
  - given: { age: [ 22, 44 ], education: High school or GED }
    weights: { current: 31.67, former: 21.17, never: 47.16 }
  - given: { age: [ 22, 44 ], education: Less than 9th grade }
    weights: { current: 22.39, former: 12.26, never: 65.35 }
  - given: { age: [ 22, 44 ], education: Some college or associate degree }
    weights: { current: 23.65, former: 21.78, never: 54.58 }
  - given: { age: [ 22, 44 ], education: Some high school }
    weights: { current: 39.34, former: 16.93, never: 43.73 }
  - given: { age: [ 45, 64 ], education: College graduate or above }
    weights: { current: 4.88, former: 16.66, never: 78.46 }
  - given: { age: [ 45, 64 ], education: High school or GED }
    weights: { current: 25.72, former: 27.95, never: 46.33 }
  - given: { age: [ 45, 64 ], education: Less than 9th grade }
    weights: { current: 18.52, former: 23.34, never: 58.15 }
  - given: { age: [ 45, 64 ], education: Some college or associate degree }
    weights: { current: 17.03, former: 27.85, never: 55.12 }
  - given: { age: [ 45, 64 ], education: Some high school }
    weights: { current: 34.29, former: 24.44, never: 41.27 }
  - given: { age: [ 65, 80 ], education: College graduate or above }
    weights: { current: 3.61, former: 37.89, never: 58.5 }
  - given: { age: [ 65, 80 ], education: High school or GED }
    weights: { current: 10.01, former: 43.83, never: 46.16 }
  - given: { age: [ 65, 80 ], education: Less than 9th grade }
    weights: { current: 4.28, former: 37, never: 58.72 }
  - given: { age: [ 65, 80 ], education: Some college or associate degree }
    weights: { current: 11.26, former: 34.6, never: 54.14 }
  - given: { age: [ 65, 80 ], education: Some high school }
    weights: { current: 20.3, former: 48.07, never: 31.63 }
