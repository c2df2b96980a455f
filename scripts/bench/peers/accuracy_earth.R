# Fits earth of degree 2, and writes its predictions.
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
writeBin(c(predict(earth(x, y, degree = 2), points)), arguments[4])
