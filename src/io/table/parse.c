#include "io/table/parse.h"

#include "io/resources.h"
#include "io/table/scanner.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CHUNKS_A_STEP = 128 };

static bool is_blank(const sl_layout *layout, const char *at) {
  for (;; at++) {
    const bool is_empty_text = at[0] == '"' && at[1] == '"' && at[2] != '"' && layout->width > 1;
    at += is_empty_text;
    if (!is_empty_text && *at != layout->separator && *at != ' ' && *at != '\t')
      return sl_is_line_end(*at);
  }
}

/* "#N/A" starts a row, and so does "#12" in a column of text. */
static bool is_comment(const sl_layout *layout, const char *at) {
  if (*at != '#')
    return false;
  double value;
  const sl_cell first = {at, strcspn(at, "\r\n"), false};
  return sl_cell_read(first, '.', &value) != SL_CELL_MISSING &&
         (layout->kinds[0] == '-' || strchr("# \r\n", at[1]));
}

static bool is_header(const sl_layout *layout, const char *at) {
  const char *header = layout->header;
  at += *at == '\xef' && strncmp(at, "\ufeff", 3) == 0 ? 3 : 0;
  for (; *header && *header == *at; header++)
    at++;
  return !*header && *layout->header && sl_is_line_end(*at);
}

/* Moves to the start of the next row; false if the chunk has none left. */
static bool find_row(const sl_layout *layout, sl_scanner *scanner) {
  for (; scanner->at < scanner->end && scanner->line <= layout->last_line;
       sl_scan_skip_line(scanner)) {
    const char *at = sl_skip_padding(scanner, scanner->at);
    if (scanner->line < layout->first_line)
      continue;
    if (layout->verbatim
            ? !sl_is_line_end(*at)
            : !is_blank(layout, at) && !is_comment(layout, at) && !is_header(layout, scanner->at))
      return scanner->more = true;
  }
  return false;
}

static sl_cell_kind read_cell(const sl_layout *layout, size_t column, sl_cell cell, double *value) {
  const char mark = layout->is_grid && !cell.quoted ? '.' : layout->marks[column];
  sl_cell_kind kind = SL_CELL_WORD;
  *value = NAN;
  if (!layout->verbatim || !cell.quoted)
    kind = sl_cell_read(cell, mark, value);
  for (size_t i = 0; i < layout->missing_count; i++) {
    const sl_cell spelling = {layout->missing[i], strlen(layout->missing[i]), false};
    double code;
    sl_cell_read(spelling, '.', &code);
    if (code == *value || sl_cell_equals(cell, spelling.text)) {
      *value = NAN;
      return SL_CELL_MISSING;
    }
  }
  return kind;
}

static void read_other(const sl_layout *layout, sl_scanner *scanner, size_t column, size_t line,
                       sl_tally *tally, double *value) {
  if (!scanner->more) {
    if (!tally->absent_line && !layout->is_grid)
      tally->absent_line = line;
    *value = NAN;
    return;
  }
  const sl_cell cell = sl_scan_cell(scanner);
  const sl_cell_kind kind = read_cell(layout, column, cell, value);
  tally->numbers += kind == SL_CELL_NUMBER;
  if (kind == SL_CELL_WORD && tally->words++ == 0) {
    tally->word_line = line;
    snprintf(tally->word, sizeof tally->word, "%.*s", (int)cell.length, cell.text);
  }
}

/* Empty cells and a comment may follow the last column. */
static sl_status end_row(const sl_parse *parse, sl_scanner *scanner, size_t line, sl_error *error) {
  size_t count = parse->layout.width, filled = count;
  while (scanner->more && *sl_skip_padding(scanner, scanner->at) != '#') {
    count++;
    filled = sl_scan_cell(scanner).length > 0 ? count : filled;
  }
  if (scanner->more)
    sl_scan_skip_line(scanner);
  if (scanner->failed)
    return sl_out_of_memory(error);
  if (scanner->open_line)
    return sl_fail(error, SL_INVALID, "%s, line %zu: a quote is never closed; close or remove it",
                   parse->source->options.name, scanner->open_line);
  if (filled > parse->layout.width)
    return sl_fail(error, SL_INVALID,
                   "%s, line %zu: there are %zu fields, but %zu columns; remove the extra, or "
                   "quote a field that holds the separator",
                   parse->source->options.name, line, filled, parse->layout.width);
  return SL_OK;
}

static bool is_earlier(size_t line, size_t other) {
  return line != 0 && (other == 0 || line < other);
}

static void merge(sl_tally *total, const sl_tally *part) {
  total->numbers += part->numbers;
  total->words += part->words;
  if (is_earlier(part->word_line, total->word_line)) {
    total->word_line = part->word_line;
    memcpy(total->word, part->word, sizeof total->word);
  }
  if (is_earlier(part->absent_line, total->absent_line))
    total->absent_line = part->absent_line;
}

static sl_status read_chunk(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  sl_parse *parse = context;
  const sl_layout *layout = &parse->layout;
  const size_t chunk = parse->next + unit;
  sl_tally *tallies = SL_ALLOC(scratch, sl_tally, layout->width);
  sl_scanner *scanner = sl_scanner_new(parse->source, &parse->source->chunks[chunk],
                                       layout->separator, scratch, error);
  if (!scanner)
    return error->status;
  size_t row = parse->starts[chunk];
  for (; row < parse->starts[chunk + 1] && find_row(layout, scanner); row++) {
    const size_t line = scanner->line;
    for (size_t column = 0; column < layout->width; column++) {
      double *value = &parse->columns[column]->values[row];
      const char mark = layout->is_grid ? '.' : layout->marks[column];
      if (scanner->more && layout->missing_count == 0 && mark != layout->separator &&
          sl_scan_number(scanner, mark, value))
        tallies[column].numbers++;
      else
        read_other(layout, scanner, column, line, &tallies[column], value);
    }
    if (end_row(parse, scanner, line, error) != SL_OK)
      return error->status;
  }
  parse->counts[chunk] = row - parse->starts[chunk];
#pragma omp critical(sl_parse_tallies)
  for (size_t column = 0; column < layout->width; column++)
    merge(&parse->tallies[column], &tallies[column]);
  return SL_OK;
}

static bool holds_text(const sl_parse *parse, size_t column) {
  return parse->layout.kinds[column] == 'c' ||
         parse->tallies[column].words > parse->tallies[column].numbers;
}

/* Jansson refuses other text, and sets no errno in doing so. */
static sl_status check_utf8(sl_cell cell) {
  errno = 0;
  json_t *checked = json_stringn(cell.text, cell.length);
  const sl_status status = checked ? SL_OK : errno == ENOMEM ? SL_NO_MEMORY : SL_INVALID;
  json_decref(checked);
  return status;
}

static sl_status read_category(sl_parse *parse, size_t column, sl_cell cell, size_t line,
                               double *value, sl_error *error) {
  const sl_cell_kind kind = read_cell(&parse->layout, column, cell, value);
  if (kind == SL_CELL_MISSING)
    return SL_OK;
  sl_column *target = parse->columns[column];
  sl_dictionary *dictionary = &parse->dictionaries[column];
  const sl_cell text = parse->layout.verbatim ? cell : sl_cell_unguarded(cell);
  const size_t level =
      sl_dictionary_find(dictionary, text, &target->object.pool, &parse->job.object.pool);
  const sl_status encoding = level == target->level_count ? check_utf8(cell) : SL_OK;
  if (level == SIZE_MAX || encoding == SL_NO_MEMORY)
    return sl_out_of_memory(error);
  if (encoding != SL_OK)
    return sl_fail(error, SL_INVALID, "%s, line %zu, column %s: %s", parse->source->options.name,
                   line, parse->layout.names[column], parse->source->options.not_utf8);
  parse->tallies[column].word_levels += level == target->level_count && kind != SL_CELL_NUMBER;
  target->level_count = dictionary->count;
  target->levels = dictionary->texts;
  *value = (double)level;
  return SL_OK;
}

static sl_status read_categories(sl_parse *parse, size_t chunk, sl_pool *scratch, sl_error *error) {
  const sl_layout *layout = &parse->layout;
  sl_scanner *scanner = sl_scanner_new(parse->source, &parse->source->chunks[chunk],
                                       layout->separator, scratch, error);
  if (!scanner)
    return error->status;
  size_t needed = layout->width;
  while (!holds_text(parse, needed - 1))
    needed--;
  for (size_t row = 0; row < parse->counts[chunk] && find_row(layout, scanner); row++) {
    const size_t line = scanner->line;
    for (size_t column = 0; column < needed && scanner->more; column++) {
      const sl_cell cell = sl_scan_cell(scanner);
      double *value = &parse->columns[column]->values[parse->starts[chunk] + row];
      if (holds_text(parse, column) &&
          read_category(parse, column, cell, line, value, error) != SL_OK)
        return error->status;
    }
    if (scanner->more)
      sl_scan_skip_record(scanner);
  }
  return scanner->failed ? sl_out_of_memory(error) : SL_OK;
}

/* Lines that were no rows have left gaps between the chunks. */
static sl_status close_gaps(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  (void)scratch, (void)error;
  const sl_parse *parse = context;
  sl_column *column = parse->columns[unit];
  column->count = 0;
  for (size_t chunk = 0; chunk < parse->source->chunk_count; chunk++) {
    if (column->count < parse->starts[chunk])
      memmove(column->values + column->count, column->values + parse->starts[chunk],
              parse->counts[chunk] * sizeof(double));
    column->count += parse->counts[chunk];
  }
  return SL_OK;
}

static sl_status step_gaps(sl_job *job, sl_error *error) {
  const sl_status status =
      sl_parallel(job, ((sl_parse *)job)->layout.width, close_gaps, job, error);
  return status == SL_OK ? SL_DONE : status;
}

static sl_status step_categories(sl_job *job, sl_error *error) {
  sl_parse *parse = (sl_parse *)job;
  sl_pool scratch = {0};
  const sl_status status = read_categories(parse, parse->next++, &scratch, error);
  sl_pool_free(&scratch);
  job->progress = (double)parse->next / (double)parse->source->chunk_count;
  job->step = parse->next < parse->source->chunk_count ? step_categories : step_gaps;
  return status;
}

static sl_status step_numbers(sl_job *job, sl_error *error) {
  sl_parse *parse = (sl_parse *)job;
  const size_t total = parse->source->chunk_count;
  const size_t count = sl_min(CHUNKS_A_STEP, total - parse->next);
  const sl_status status = sl_parallel(job, count, read_chunk, parse, error);
  parse->next += count;
  job->progress = (double)parse->next / (double)total;
  if (parse->next < total)
    return status;
  parse->next = 0;
  job->step = step_gaps;
  for (size_t column = 0; column < parse->layout.width; column++)
    job->step = holds_text(parse, column) ? step_categories : job->step;
  return status;
}

static const char *const *copy_strings(sl_pool *pool, size_t count, const char *const *strings) {
  const char **copies = SL_ALLOC(pool, const char *, count);
  for (size_t i = 0; i < count && !pool->failed; i++)
    copies[i] = sl_pool_string(pool, strings[i]);
  return copies;
}

/* Each line gets room for a row. */
static sl_status make_columns(sl_parse *parse, sl_error *error) {
  const sl_layout *layout = &parse->layout;
  const sl_source *source = parse->source;
  for (size_t i = 0; i < source->chunk_count; i++) {
    const sl_chunk *chunk = &source->chunks[i];
    const size_t from = sl_max(chunk->first_line, layout->first_line);
    const size_t to = sl_min(chunk->first_line + chunk->lines, layout->last_line + 1);
    parse->starts[i + 1] = parse->starts[i] + (to > from ? to - from : 0);
  }
  const size_t rows = parse->starts[source->chunk_count];
  const double bytes = (double)rows * (double)layout->width * sizeof(double);
  bool fits = 2 * bytes < sl_usable_memory();
  for (size_t column = 0; column < layout->width && fits; column++) {
    parse->columns[column] = sl_pool_adopt(&parse->job.object.pool, sl_column_new(rows, error));
    fits = parse->columns[column] != NULL;
  }
  if (fits)
    return SL_OK;
  return sl_fail(error, SL_NO_MEMORY,
                 "%s: not enough memory for %zu rows of %zu columns (%.0f MB); use fewer of either",
                 source->options.name, rows, layout->width, ceil(bytes / 1e6));
}

sl_parse *sl_parse_start(const sl_source *source, const sl_layout *layout, sl_error *error) {
  sl_parse *parse = sl_job_new(sizeof *parse, step_numbers, error);
  if (!parse)
    return NULL;
  sl_pool *pool = &parse->job.object.pool;
  parse->job.seconds = 2e-9 * (double)source->offset;
  parse->source = sl_pool_hold(pool, source);
  parse->layout = *layout;
  parse->layout.is_grid = source->grid.width > 0;
  parse->layout.names = copy_strings(pool, layout->width, layout->names);
  parse->layout.missing = copy_strings(pool, layout->missing_count, layout->missing);
  parse->layout.marks = sl_pool_string(pool, layout->marks);
  parse->layout.kinds = sl_pool_string(pool, layout->kinds);
  parse->layout.header = sl_pool_string(pool, layout->header);
  parse->columns = SL_ALLOC(pool, sl_column *, layout->width);
  parse->tallies = SL_ALLOC(pool, sl_tally, layout->width);
  parse->dictionaries = SL_ALLOC(pool, sl_dictionary, layout->width);
  parse->starts = SL_ALLOC(pool, size_t, source->chunk_count + 1);
  parse->counts = SL_ALLOC(pool, size_t, source->chunk_count);
  if (!sl_object_checked(parse, error))
    return NULL;
  if (make_columns(parse, error) == SL_OK)
    return parse;
  sl_release(parse);
  return NULL;
}
