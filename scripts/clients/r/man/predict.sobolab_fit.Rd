\name{predict.sobolab_fit}
\alias{predict.sobolab_fit}
\alias{save_fit}
\alias{saved_fit}
\title{What new runs would give}
\description{
  Predicts from an analysis, with intervals. \code{save_fit} writes the file that
  \samp{sobolab analyze --save} does, and \code{saved_fit} reads one.
}
\usage{
\method{predict}{sobolab_fit}(object, newdata, ...)
save_fit(result, path)
saved_fit(path)
}
\arguments{
  \item{object, result}{What \code{\link{analyze}} or \code{saved_fit} returned.}
  \item{newdata}{A data frame or matrix with a column for each input, or the name of a file.}
  \item{...}{Any options of \samp{sobolab predict --help}, such as \code{level = 0.9}.}
  \item{path}{The name of a file.}
}
\value{
  The rows, then NAME, NAME_lo and NAME_hi for each output, and \code{outside}: 1 for a row beyond
  those that were analysed.
}
