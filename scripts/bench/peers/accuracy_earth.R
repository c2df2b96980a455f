# Fits earth twice, with its defaults at degree 2 and at its largest, and writes both predictions.
#   Rscript accuracy_earth.R INPUTS RUNS POINTS OUTPUTS     (files of doubles, by row)
suppressMessages(library(earth))
arguments <- commandArgs(TRUE)
p <- as.integer(arguments[1])
read <- function(path, width) {
  matrix(readBin(path, "double", file.size(path) / 8), ncol = width, byrow = TRUE)
}
runs <- read(arguments[2], p + 1)
points <- read(arguments[3], p)
x <- runs[, 1:p]
y <- runs[, p + 1]
small <- earth(x, y, degree = 2)
large <- earth(x, y, degree = 3, nk = 201, thresh = 1e-6, fast.k = 0)
writeBin(c(predict(small, points), predict(large, points)), arguments[4])
