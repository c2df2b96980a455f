# The public functions, and the result of an analysis. Their help is in man/.

# `y` is the values of the outputs, unless it is text. Options follow `...`, so that none is taken
# for the start of another argument's name.
analyze <- function(.runs, y = NULL, ..., outputs = NULL) {
  options <- list(...)
  if (is.character(y)) {
    options$y <- y
  } else if (!is.null(y)) {
    outputs <- y
  }
  if (!is.null(outputs) && is_path(outputs) != is_path(.runs)) {
    stop("the inputs and the outputs must both be files, or neither", call. = FALSE)
  }
  reply <- call_sobolab("analyze", list(table = .runs, outputs = outputs), options)
  result <- list(
    indices = from_columns(reply$columns),
    verdict = as.character(reply$verdict),
    notes = as.character(reply$remarks),
    details = jsonlite::parse_json(reply$json, simplifyVector = TRUE, simplifyDataFrame = FALSE),
    text = reply$text,
    files = list2env(reply$files)
  )
  structure(result, class = c("sobolab_result", "sobolab_fit"))
}

file_of <- function(result, name) {
  if (!inherits(result, "sobolab_fit")) {
    stop("this is not a result of analyze", call. = FALSE)
  }
  cause <- result$files[[paste0(name, ".error")]]
  if (is.null(result$files[[name]])) {
    stop(if (is.null(cause)) paste("this result has no", name) else as_text(cause), call. = FALSE)
  }
  result$files[[name]]
}

report <- function(result, path) {
  writeBin(file_of(result, "report.html"), path)
  invisible(path)
}

save_fit <- function(result, path) {
  writeBin(file_of(result, "fit.json"), path)
  invisible(path)
}

saved_fit <- function(path) {
  structure(list(files = list2env(list(fit.json = read_bytes(path)))), class = "sobolab_fit")
}

predict.sobolab_fit <- function(object, newdata, ...) {
  tables <- list(fit = file_of(object, "fit.json"), table = newdata)
  found <- from_columns(call_sobolab("predict", tables, list(...))$columns)
  if (is_path(newdata)) {
    return(found)
  }
  given <- as_frame(newdata)
  own <- seq_along(given)
  cbind(stats::setNames(given, names(found)[own]), found[-own])
}

sample_runs <- function(inputs, n, ..., extend = NULL) {
  reply <- call_sobolab("sample", list(extend = extend), list(inputs = inputs, n = n, ...))
  found <- from_columns(reply$columns)
  if (is.null(extend) || is_path(extend)) {
    return(found)
  }
  given <- stats::setNames(as.data.frame(as_frame(extend)), names(found))
  rbind(given, found[-seq_len(nrow(given)), , drop = FALSE], make.row.names = FALSE)
}

print.sobolab_result <- function(x, ...) {
  writeLines(x$text)
  invisible(x)
}

repr_html.sobolab_result <- function(obj, ...) {
  as_text(file_of(obj, "notebook.html"))
}

knit_print.sobolab_result <- function(x, ...) {
  if (!knitr::is_html_output()) {
    return(print(x))
  }
  fence <- strrep("`", 100) # longer than any line of the text
  knitr::asis_output(paste0("\n", fence, "{=html}\n", repr_html.sobolab_result(x), fence, "\n"))
}
