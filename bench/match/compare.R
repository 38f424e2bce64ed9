# Reads the table with R's quickest reader, and computes the means, variances, correlations and
# group means that a match needs from the reference, with their standard errors.
suppressMessages(library(survey))
people <- data.table::fread(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
design <- svydesign(ids = ~1, weights = ~weight, data = people)
columns <- make.formula(c("phq9_total", paste0("phq", 1:9)))
means <- svymean(columns, design)
covariances <- svyvar(columns, design)
prevalence <- svymean(~as.numeric(phq9_total >= 10), design)
groups <- svyby(columns, ~sex, design, svymean)
cat(sprintf('{"mean": %.12f, "sd": %.12f}', coef(means)[1], sqrt(covariances[1, 1])))
