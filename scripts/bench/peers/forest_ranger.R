# ranger: seconds to fit, seconds to predict, and the held-out error.
# Arguments: TRAIN TEST TREES MTRY
library(ranger)
words <- commandArgs(trailingOnly = TRUE)
train <- as.matrix(read.csv(words[1], colClasses = "numeric"))
test <- as.matrix(read.csv(words[2], colClasses = "numeric"))
output <- ncol(train)
threads <- as.integer(Sys.getenv("OMP_NUM_THREADS"))

fitting <- system.time(
  forest <- ranger(x = train[, -output], y = train[, output], num.trees = as.integer(words[3]),
                   mtry = as.integer(words[4]), min.node.size = 5, num.threads = threads,
                   seed = 1, verbose = FALSE)
)
predicting <- system.time(
  found <- predict(forest, test[, -output], num.threads = threads, verbose = FALSE)$predictions
)
cat(fitting[["elapsed"]], predicting[["elapsed"]], sqrt(mean((found - test[, output])^2)), "\n")
