# Frames as the CSV that --verbatim reads, and a reply's columns as a frame.

# Text in UTF-8, or every digit of a number.
as_words <- function(values) {
  if (!is.double(values) || is.object(values)) {
    return(enc2utf8(as.character(values)))
  }
  sprintf("%.17g", values)
}

quoted <- function(values) {
  paste0('"', gsub('"', '""', as_words(values), fixed = TRUE), '"')
}

as_cells <- function(column, name) {
  if (is.list(column) || is.complex(column) || !is.null(dim(column))) {
    stop("the column ", name, " must hold one real number or text for each row", call. = FALSE)
  }
  is_number <- is.numeric(column) || is.logical(column) || inherits(column, "difftime")
  cells <- if (is_number) as_words(as.double(column)) else quoted(column)
  replace(cells, is.na(column), "NA")
}

as_frame <- function(table) {
  if (is.data.frame(table)) table else data.frame(table, check.names = FALSE)
}

write_table <- function(table, path) {
  frame <- as_frame(table)
  is_named <- is.list(table) || !is.null(colnames(table))
  header <- quoted(if (is_named) names(frame) else character(ncol(frame)))
  cells <- unname(Map(as_cells, frame, names(frame)))
  rows <- if (nrow(frame) > 0) do.call(paste, c(cells, sep = ","))
  writeLines(c(paste(header, collapse = ","), rows), path, useBytes = TRUE)
  path
}

from_columns <- function(columns) {
  values <- lapply(columns, function(column) {
    unlist(replace(column$values, lengths(column$values) == 0, NA_real_))
  })
  names(values) <- vapply(columns, function(column) column$name, "")
  list2DF(values)
}

# An option's value for JSON. Numbers go as text, since JSON has no infinity.
plain <- function(value) {
  if (is.matrix(value)) {
    return(lapply(seq_len(nrow(value)), function(row) plain(unname(value[row, ]))))
  }
  if (is.list(value) || length(value) != 1 || !is.null(names(value))) {
    return(lapply(Filter(Negate(is.null), as.list(value)), plain))
  }
  if (is.logical(value) && !is.na(value)) value else paste(as_words(value))
}
