# Running `sobolab call`.

program <- function() {
  name <- Sys.getenv("SOBOLAB")
  path <- Sys.which(if (nzchar(name)) path.expand(name) else "sobolab")
  if (!nzchar(path)) {
    stop("This package needs the program sobolab, which is not found. Build it from Sobolab's ",
         "source with `autoreconf -i && ./configure && make && sudo make install`, or set the ",
         "environment variable SOBOLAB to its path, or to a checkout's scripts/run.", call. = FALSE)
  }
  path
}

is_path <- function(table) {
  is.character(table) && length(table) == 1
}

read_bytes <- function(path) {
  readBin(path, "raw", file.size(path))
}

as_text <- function(bytes) {
  iconv(rawToChar(bytes), "UTF-8", "UTF-8", sub = "?")
}

# `tables` may have "fit", the bytes of one, and "table", "outputs" and "extend", each a path or a
# table. The first two are the operands. The reply gains the `files` that the program wrote.
call_sobolab <- function(command, tables, options) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    stop("each option needs its name, as in y = \"stress\"", call. = FALSE)
  }
  folder <- tempfile("sobolab-")
  dir.create(folder, mode = "0700")
  on.exit(unlink(folder, recursive = TRUE))
  place <- function(name) file.path(folder, name)
  titles <- c(fit = "the fit", table = "the table", outputs = "the table of outputs",
              extend = "the table")
  operands <- list()
  for (key in names(Filter(Negate(is.null), tables))) {
    table <- tables[[key]]
    path <- if (is_path(table)) path.expand(table) else place(titles[[key]])
    if (is.raw(table)) {
      writeBin(table, path)
    } else if (!is_path(table)) {
      write_table(table, path)
      options$verbatim <- TRUE
    }
    if (key %in% c("fit", "table")) operands <- c(operands, path) else options[[key]] <- path
  }
  for (key in intersect(c("inputs", "save", "plot", "report"), names(Filter(is_path, options)))) {
    options[[key]] <- path.expand(options[[key]])
  }
  request <- list(command = command, operands = operands, options = plain(options), folder = folder)
  writeLines(jsonlite::toJSON(request, auto_unbox = TRUE), place("request"), useBytes = TRUE)
  status <- system2(program(), "call", stdin = place("request"), stdout = place("reply"),
                    stderr = place("log"))
  reply <- read_reply(read_bytes(place("reply")), trimws(as_text(read_bytes(place("log")))), status)
  written <- list.files(folder, "\\.(html|json|error)$")
  reply$files <- lapply(stats::setNames(place(written), written), read_bytes)
  reply
}

read_reply <- function(bytes, log, status) {
  if (length(bytes) == 0) {
    stop("sobolab, which must be 0.2.0 or later, ended with status ", status, " and no reply. ",
         log, call. = FALSE)
  }
  reply <- jsonlite::parse_json(as_text(bytes))
  if (!is.null(reply$error)) {
    classes <- c(if (!is.null(reply$answers)) "sobolab_question", "sobolab_error")
    stop(errorCondition(reply$error, answers = reply$answers, class = classes))
  }
  for (note in c(reply$notes, if (nzchar(log)) log)) {
    warning(note, call. = FALSE)
  }
  reply
}
