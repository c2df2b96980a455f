# Fits earth to the first ROWS rows of a CSV file, whose last column is the output. Prints the
# seconds, the terms that the forward pass reached, and the mean squared error on the other rows.
#   Rscript mars_earth.R FILE ROWS DEGREE [MAX_TERMS]
suppressMessages(library(earth))
arguments <- commandArgs(TRUE)
runs <- as.matrix(read.csv(arguments[1], colClasses = "numeric"))
fitted <- seq_len(as.integer(arguments[2]))
x <- runs[fitted, -ncol(runs)]
y <- runs[fitted, ncol(runs)]
settings <- list(quote(x), quote(y), degree = as.integer(arguments[3]))
if (length(arguments) > 3) {
  settings <- c(settings, nk = as.integer(arguments[4]), thresh = 0)
}

invisible(earth(x[1:20, ], y[1:20])) # loads what earth needs
times <- c()
while (sum(times) < 0.5) {
  started <- Sys.time()
  model <- do.call(earth, settings)
  times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
}
error <- mean((predict(model, runs[-fitted, -ncol(runs)]) - runs[-fitted, ncol(runs)])^2)
cat(sprintf("%.6g %d %.17g\n", median(times), nrow(model$dirs), error))
