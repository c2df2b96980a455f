# randomForest, then Owen's estimator on inputs uniform on [0, 1]: the seconds for both, the widest
# 95% interval, and S and T of the first input.
# Arguments: TRAIN TREES N
suppressMessages(library(randomForest))
words <- commandArgs(trailingOnly = TRUE)
train <- as.matrix(read.csv(words[1], colClasses = "numeric"))
p <- ncol(train) - 1
n <- as.integer(words[3])
set.seed(1)

started <- proc.time()
forest <- randomForest(train[, 1:p], train[, p + 1], ntree = as.integer(words[2]))
draw <- function() matrix(runif(n * p), n, dimnames = list(NULL, colnames(train)[1:p]))
A <- draw()
B <- draw()
C <- draw()
swapped <- function(base, other, i) {
  base[, i] <- other[, i]
  predict(forest, base)
}
a <- predict(forest, A)
b <- predict(forest, B)
squares <- (a - mean(a))^2

# A ratio of means, and the width of its interval by the delta method.
share <- function(terms) {
  value <- mean(terms) / mean(squares)
  c(value, 2 * qnorm(0.975) * sd(terms - value * squares) / sqrt(n) / mean(squares))
}
found <- sapply(1:p, function(i) {
  d <- swapped(B, A, i)
  c(share((a - swapped(A, C, i)) * (d - b)), share(squares - (b - swapped(C, B, i)) * (d - a)))
})
cat((proc.time() - started)[["elapsed"]], max(found[c(2, 4), ]), found[1, 1], found[3, 1], "\n")
