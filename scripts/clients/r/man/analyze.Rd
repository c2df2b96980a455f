\name{analyze}
\alias{analyze}
\alias{report}
\title{Which inputs drive an output}
\description{
  Estimates each input's share of the variance of an output, with intervals. \code{report} writes a
  page with the results and their figures.
}
\usage{
analyze(.runs, y = NULL, ..., outputs = NULL)
report(result, path)
}
\arguments{
  \item{.runs}{A data frame or matrix with one run a row, or the name of a file.}
  \item{y}{The names of the outputs, or their values. By default they are found from the table.}
  \item{...}{Any options of \samp{sobolab analyze --help}, with underscores for dashes, such as
    \code{x = c("a", "b")}, \code{above = 3} or \code{what_if = list(load = c(8, 10))}.
    \code{inputs} is as for \code{\link{sample_runs}}.}
  \item{outputs}{A second table or file, with the outputs.}
  \item{result}{What \code{analyze} returned.}
  \item{path}{The file to write.}
}
\value{
  A list with \code{indices}, a data frame with a row for each output and input; \code{verdict} and
  \code{notes}, in sentences; and \code{details}, all that \samp{--format json} gives.

  Where the table can be read in several ways, the error has the class \code{sobolab_question}, and
  each of its \code{answers} lists the arguments for one. Any refusal is a \code{sobolab_error}.
}
\examples{
runs <- data.frame(a = runif(40), b = runif(40))
runs$stress <- 2 * runs$a + runs$b
analyze(runs, y = "stress")$indices
}
