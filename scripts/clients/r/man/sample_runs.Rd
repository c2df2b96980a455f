\name{sample_runs}
\alias{sample_runs}
\title{A design of runs}
\description{
  What \samp{sobolab sample} gives, under a name that does not hide R's \code{sample}.
}
\usage{
sample_runs(inputs, n, ..., extend = NULL)
}
\arguments{
  \item{inputs}{The name of a parameter file or a Lua file; or a list like SALib's problem, with
    \code{names}, \code{bounds} (a list, or a matrix with a row for each input) and perhaps
    \code{dists} and \code{groups}.}
  \item{n}{The number of runs in all.}
  \item{...}{Any options of \samp{sobolab sample --help}, such as \code{design = "lhs"}.}
  \item{extend}{A table of earlier runs, whose rows come first.}
}
\value{
  A data frame with one run a row.
}
\examples{
sample_runs(list(names = c("a", "b"), bounds = list(c(0, 1), c(5, 9))), 8)
}
