# The R package, against the program that SOBOLAB names.
library(sobolab)
options(warn = 2)
manual <- normalizePath("docs/clients.md")
setwd(tempdir())
set.seed(1)

test <- function(name, body) {
  withCallingHandlers(body, error = function(caught) message("In the test that ", name, ":"))
}

quick <- function(...) analyze(..., model = "chaos", degree = 1, seed = 1)
shell <- function(words) system2(Sys.getenv("SOBOLAB"), words, stdout = TRUE)
near <- function(got, wanted) isTRUE(all.equal(got, wanted, tolerance = 1e-4))
caught <- function(call) tryCatch(call, error = identity)

problem <- list(names = c("a", "b", "c"), bounds = cbind(0, c(1, 1, 1)))
runs <- transform(sample_runs(problem, 64, seed = 1), stress = 3 * a + 2 * b + c)

test("options of each shape give the shell's result, to the last digit", {
  writeLines(c("a,b,c,stress", do.call(sprintf, c("%.17g,%.17g,%.17g,%.17g", runs))), "runs.csv")
  result <- quick(runs, y = "stress", x = c("a", "b", "c"), above = 3.1, dependent = FALSE,
                  what_if = list(a = c(0.25, 0.5), b = 0.1), measures = c("delta", "prcc"))
  printed <- shell(c("analyze runs.csv -y stress -x a,b,c --above 3.1 --dependent no --seed 1",
                     "--what-if a=0.25:0.5 --what-if b=0.1 --measures delta,prcc",
                     "--model chaos --degree 1 --format json"))
  wanted <- jsonlite::fromJSON(printed, simplifyDataFrame = FALSE)
  stopifnot(
    identical(result$details, wanted),
    identical(result$indices$total, sapply(wanted$outputs[[1]]$inputs, `[[`, "total")),
    identical(result$verdict, wanted$outputs[[1]]$verdict),
    identical(quick("runs.csv", groups = list(ab = c("a", "b")))$indices$input, c("ab", "c"))
  )
})

test("names, categories and missing values survive", {
  levels <- c("NA", "007", "7", " a,\"b\"\n", "Total", "#N/A", iconv("\u00e9", "UTF-8", "latin1"))
  rows <- list2DF(list(runif(70), sample(rep(levels, 10)), factor(rbinom(70, 1, 0.5)),
                       runif(70) > 0.5))
  names(rows) <- c(" two  spaces", "a,b:c", "3", "<b>")
  truth <- rows[[1]] + match(rows[[2]], levels) + as.integer(rows[[3]]) + rows[[4]]
  result <- quick(cbind(rows, `-y` = replace(truth, 5, NA)), y = "-y")
  rows[2, ] <- NA
  found <- suppressWarnings(predict(result, rows))
  stopifnot(
    identical(result$indices$input, names(rows)),
    result$details$dropped == 1,
    near(found[["-y"]], replace(truth, 2, NA)),
    identical(found[1:4], rows),
    grepl("&lt;b&gt;.*data:image/svg", sobolab:::repr_html.sobolab_result(result))
  )
})

test("a matrix and a vector are named by the problem", {
  inputs <- unname(as.matrix(runs[1:3]))
  result <- quick(inputs, runs$stress, inputs = problem)
  save_fit(result, "fit.json")
  stopifnot(
    identical(result$indices$input, problem$names),
    near(result$indices$first, c(9, 4, 1) / 14),
    near(predict(saved_fit("fit.json"), inputs)$y, runs$stress)
  )
})

test("a design has the shell's digits, and extends", {
  writeLines("a 0 1\nb 0 1\nc 0 1", "inputs.txt")
  printed <- shell("sample --inputs inputs.txt -n 128 --seed 1 --format json")
  longer <- sample_runs("inputs.txt", 128, seed = 1, extend = runs)
  stopifnot(
    identical(unname(as.list(longer[1:3])), jsonlite::fromJSON(printed)$inputs$values),
    identical(longer$stress, c(runs$stress, rep(NA, 64)))
  )
})

test("a question names the argument that answers it, and errors speak of arguments", {
  two <- transform(runs, strain = a * b + c^2)
  asked <- caught(quick(two))
  stopifnot(
    inherits(asked, "sobolab_question"),
    grepl('give y="stress"', conditionMessage(asked)),
    do.call(quick, c(list(two), asked$answers[[1]]))$indices$output == "stress",
    grepl("did you mean level", conditionMessage(caught(quick(runs, levle = 0.9))))
  )
})

test("the example in the manual runs", {
  page <- paste(readLines(manual), collapse = "\n")
  invisible(capture.output(eval(str2expression(sub("(?s).*?```r\n(.*?)```.*", "\\1", page,
                                                   perl = TRUE)))))
  stopifnot(any(grepl("What drives stress", readLines("stress.html"))))
})

test("a missing program is explained", {
  Sys.setenv(SOBOLAB = "absent")
  stopifnot(grepl("make install", conditionMessage(caught(quick(runs)))))
})
