/* Splitting a chunk into cells. Quoted cells go through libcsv. */
#ifndef SL_SCANNER_H
#define SL_SCANNER_H

#include "io/table/cell.h"
#include "io/table/decimal.h"
#include "io/table/source.h"

#include <csv.h>

typedef struct {
  const char *at, *end;
  char separator; /* a space stands for any run of spaces and tabs */
  size_t line;
  bool more;        /* whether the record has another cell */
  size_t open_line; /* where the last quote that is never closed stands, or 0 */
  bool failed;      /* for lack of memory */
  struct csv_parser parser;
} sl_scanner;

/* Loads the chunk, and stands at its first record. */
sl_scanner *sl_scanner_new(const sl_source *source, const sl_chunk *chunk, char separator,
                           sl_pool *pool, sl_error *error);

/* The next cell, without its padding or quotes. It lasts until the next call. */
sl_cell sl_scan_cell(sl_scanner *scanner);

/* Goes to the next line, whatever quotes stand on this one. */
void sl_scan_skip_line(sl_scanner *scanner);

/* Goes past the remaining cells of the record. */
void sl_scan_skip_record(sl_scanner *scanner);

static inline bool sl_is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

static inline const char *sl_skip_padding(const sl_scanner *scanner, const char *at) {
  while (*at == ' ' || (*at == '\t' && scanner->separator != '\t'))
    at++;
  return at;
}

/* If a cell may end at `at`, moves to the next cell or record. */
static inline bool sl_scan_end_cell(sl_scanner *scanner, const char *at) {
  const char *next = sl_skip_padding(scanner, at);
  if (sl_is_line_end(*next)) {
    scanner->at = next + 1 + (next[0] == '\r' && next[1] == '\n');
    scanner->line++;
    scanner->more = false;
    return true;
  }
  if (*next != scanner->separator && (scanner->separator != ' ' || next == at))
    return false;
  scanner->at = next + (*next == scanner->separator);
  scanner->more = true;
  return true;
}

/* The fast path: takes the next cell if it is a plain number. */
static inline bool sl_scan_number(sl_scanner *scanner, char mark, double *value) {
  const char *end = sl_decimal_read(sl_skip_padding(scanner, scanner->at), mark, value);
  return end && sl_scan_end_cell(scanner, end);
}

#endif
