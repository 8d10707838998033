# Prints the expected values of test_survey_figures.py, from its `sample()` saved as a CSV file.
library(survey)
d <- read.csv(commandArgs(TRUE)[1], na.strings = "")
d$x <- as.numeric(d$smoker == "yes")
d$y <- as.numeric(d$cough == "yes")
cells <- list(a = d$x * d$y, b = d$x * (1 - d$y), c = (1 - d$x) * d$y, e = (1 - d$x) * (1 - d$y))
for (sex in c("f", "m")) for (cell in names(cells)) d[[paste0(cell, sex)]] <- cells[[cell]] * (d$sex == sex)
d$one <- 1
designs <- list(
  weights = svydesign(~1, weights = ~w, data = d),
  strata = svydesign(~1, strata = ~region, weights = ~one, data = d),
  full = svydesign(~psu, strata = ~region, weights = ~w, data = d, nest = TRUE)
)
show <- function(name, ...) cat(sprintf('        "%s": (%s),\n', name, paste(sprintf("%.10g", c(...)), collapse = ", ")))
exact <- glm.control(epsilon = 1e-14, maxit = 100)
for (name in names(designs)) {
  known <- subset(designs[[name]], !is.na(x) & !is.na(y))
  cat(sprintf('    "%s": {\n', name))
  show("shares", coef(svymean(~I(x * y), known)), coef(svyratio(~I(x * y), ~x, known)))
  odds <- svyglm(y ~ x, known, family = quasibinomial(), control = exact)
  show("interval", exp(confint(odds, ddf = degf(known))[2, ]), degf(known))
  show("odds", exp(coef(odds)[2]), SE(odds)[2])
  risk <- svyglm(y ~ x, known, family = quasipoisson(), control = exact)
  show("risk", exp(coef(risk)[2]), SE(risk)[2])
  difference <- svyglm(y ~ x, known)
  show("difference", coef(difference)[2], SE(difference)[2])
  common <- svycontrast(svytotal(~af + bf + cf + ef + am + bm + cm + em, known), quote(
    log(af * ef / (af + bf + cf + ef) + am * em / (am + bm + cm + em)) -
      log(bf * cf / (af + bf + cf + ef) + bm * cm / (am + bm + cm + em))
  ))
  show("by sex", exp(coef(common)), SE(common))
  cat("    },\n")
}
