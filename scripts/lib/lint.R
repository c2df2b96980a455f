# Lints the installed R package with R's own tools: its use of names, its help against its code, and
# the layout of every R file that belongs to it.
source_folder <- "scripts/clients/r"
library(sobolab)

faults <- c(
  capture.output(codetools::checkUsagePackage("sobolab", suppressLocalUnused = FALSE)),
  format(tools::undoc("sobolab")),
  format(tools::codoc("sobolab")),
  format(tools::checkDocFiles("sobolab")),
  format(tools::checkS3methods("sobolab")),
  unlist(lapply(Sys.glob(file.path(source_folder, "man/*.Rd")), tools::checkRd))
)
patterns <- c(file.path(source_folder, "R/*.R"), "tests/clients/*.R", "scripts/lib/*.R")
for (path in Sys.glob(patterns)) {
  lines <- readLines(path)
  untidy <- which(nchar(lines) > 100 | grepl("\t| $", lines))
  faults <- c(faults, sprintf("%s:%d: a long line, a tab or a trailing space", path, untidy))
}
writeLines(faults)
quit(status = length(faults) > 0)
