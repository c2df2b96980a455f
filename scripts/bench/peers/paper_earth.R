# The loop of the paper's Figure 4.2 over earth: draw rows, fit an additive model with earth's
# defaults, and find its first-order indices. Prints the seconds of the whole loop, the seconds in
# earth alone, and the median index of x1 at the last size.
#   Rscript paper_earth.R g|oscillatory REPLICATES SIZE...
suppressMessages(library(earth))
arguments <- commandArgs(TRUE)
replicates <- as.integer(arguments[2])
sizes <- as.numeric(arguments[-(1:2)])

frequency <- c(1, 1, 2, 2, 2, 3, 3, 10, 10, 10)
growth <- c(5, 5, 2, 2, 2, 1, 1, 1, -1, -1)
test_function <- list(
  g = list(p = 15, factor = function(x, i) (abs(4 * x - 2) + (i - 2) / 2) / (i / 2)),
  oscillatory = list(p = 10, factor = function(x, i) {
    1000^0.1 * (exp(growth[i] * x) * sin(2 * pi * frequency[i] * x)^2 + 0.3)
  })
)[[arguments[1]]]
p <- test_function$p

# Each input's hinges are summed on a grid of midpoints, whose variance is that of its effect.
grid <- (seq_len(200) - 0.5) / 200
first_order <- function(model) {
  effects <- matrix(0, length(grid), p)
  for (k in seq_along(model$selected.terms)[-1]) {
    term <- model$selected.terms[k]
    i <- which(model$dirs[term, ] != 0)
    direction <- model$dirs[term, i]
    hinge <- if (direction == 2) grid else pmax(0, direction * (grid - model$cuts[term, i]))
    effects[, i] <- effects[, i] + model$coefficients[k] * hinge
  }
  variances <- colMeans(effects^2) - colMeans(effects)^2
  variances / max(sum(variances), .Machine$double.xmin)
}

now <- function() as.numeric(Sys.time())
in_earth <- 0
one_case <- function(n) {
  x <- matrix(runif(n * p), n, p)
  y <- 1
  for (i in seq_len(p)) y <- y * test_function$factor(x[, i], i)
  started <- now()
  model <- earth(x, y, degree = 1)
  in_earth <<- in_earth + now() - started
  first_order(model)[1]
}

set.seed(1)
invisible(replicate(3, one_case(100))) # loads what earth needs, and compiles the functions above
in_earth <- 0
started <- now()
for (n in sizes) s1 <- replicate(replicates, one_case(n))
cat(sprintf("%.6g %.6g %.6g\n", now() - started, in_earth, median(s1)))
