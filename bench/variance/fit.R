# Reads the table with R's quickest reader, fits once, and prints the two R-squared values.
suppressMessages(library(lme4))
arguments <- commandArgs(trailingOnly = TRUE)
ratings <- data.table::fread(arguments[1], stringsAsFactors = TRUE)
fit <- lmer(reformulate(c(arguments[-1], "(1 | text)"), "rating"), ratings)
fixed <- var(as.vector(getME(fit, "X") %*% fixef(fit)))
text <- as.numeric(VarCorr(fit)$text)
total <- fixed + text + sigma(fit)^2
cat(sprintf('{"marginalR2": %.12f, "conditionalR2": %.12f}', fixed / total, (fixed + text) / total))
