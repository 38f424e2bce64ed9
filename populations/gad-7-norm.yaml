# The sex ratio, mean age and age SD of the GAD-7 norm sample
# (Löwe 2008, doi 10.1097/MLR.0b013e318160d093). The age limits are ours, so that every persona is an adult.
sex: { woman: 53.6, man: 46.4 }
age: { mean: 48.4, sd: 18.0, min: 18, max: 92 }
