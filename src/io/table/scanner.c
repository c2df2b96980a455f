#include "io/table/scanner.h"

#include <string.h>

enum { FIRST_FIELD_ROOM = 1 << 16 };

static void free_parser(void *parser) {
  csv_free(parser);
}

sl_scanner *sl_scanner_new(const sl_source *source, const sl_chunk *chunk, char separator,
                           sl_pool *pool, sl_error *error) {
  const char *text = sl_source_load(source, chunk, pool, error);
  if (!text)
    return NULL;
  sl_scanner *scanner = SL_ALLOC(pool, sl_scanner, 1);
  if (scanner) {
    *scanner = (sl_scanner){
        .at = text, .end = text + chunk->bytes, .separator = separator, .line = chunk->first_line};
    csv_init(&scanner->parser, CSV_STRICT);
    csv_set_blk_size(&scanner->parser, FIRST_FIELD_ROOM);
    sl_pool_defer(pool, free_parser, &scanner->parser);
  }
  if (!pool->failed)
    return scanner;
  sl_out_of_memory(error);
  return NULL;
}

/* The first byte that would end a cell without quotes. */
static const char *find_break(const sl_scanner *scanner, const char *at) {
  const char separator = scanner->separator, other = separator == ' ' ? '\t' : separator;
  while (*at != separator && *at != other && !sl_is_line_end(*at))
    at++;
  return at;
}

static void keep_field(void *text, size_t length, void *cell) {
  *(sl_cell *)cell = (sl_cell){text, length, true};
}

/* Feeds libcsv up to each possible end of the cell, until it has the whole of it. A cell whose
   quotes make no sense is left to be read as it stands. */
static bool scan_quoted(sl_scanner *scanner, const char *start, sl_cell *cell) {
  struct csv_parser *parser = &scanner->parser;
  const char *at = start;
  for (bool valid = true; valid && !cell->quoted && at <= scanner->end;) {
    const char *stop = find_break(scanner, at);
    const size_t count = (size_t)(stop - at) + 1;
    csv_set_delim(parser, (unsigned char)(sl_is_line_end(*stop) ? scanner->separator : *stop));
    const size_t taken = csv_parse(parser, at, count, keep_field, NULL, cell);
    valid = taken == count;
    at += taken;
  }
  scanner->failed |= csv_error(parser) > CSV_EPARSE;
  const size_t lines = sl_count_lines(start, (size_t)(at - start) - (at > start));
  if (!cell->quoted) {
    scanner->open_line = lines > 0 || at > scanner->end ? scanner->line : scanner->open_line;
    csv_fini(parser, NULL, NULL, NULL);
    return false;
  }
  scanner->line += lines;
  return sl_scan_end_cell(scanner, at - 1);
}

sl_cell sl_scan_cell(sl_scanner *scanner) {
  const char *start = sl_skip_padding(scanner, scanner->at);
  sl_cell cell = {0};
  if (*start == '"' && scan_quoted(scanner, start, &cell))
    return cell;
  const char *stop = find_break(scanner, start);
  sl_scan_end_cell(scanner, stop);
  while (stop > start && (stop[-1] == ' ' || stop[-1] == '\t'))
    stop--;
  return (sl_cell){start, (size_t)(stop - start), false};
}

void sl_scan_skip_line(sl_scanner *scanner) {
  sl_scan_end_cell(scanner, scanner->at + strcspn(scanner->at, "\r\n"));
}

void sl_scan_skip_record(sl_scanner *scanner) {
  if (scanner->at[strcspn(scanner->at, "\r\n\"")] != '"')
    sl_scan_skip_line(scanner);
  while (scanner->more)
    sl_scan_cell(scanner);
}
