#include "io/table/xlsx/sheet.h"

#include "io/table/cell.h"
#include "io/table/decimal.h"
#include "io/table/xlsx/dates.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROWS = 1 << 24, FEWEST_TABLE_ROWS = 3 };

typedef enum { NUMBER, SHARED_STRING, BOOLEAN, ERROR_VALUE, TEXT } cell_type;

typedef struct sheet_part sheet_part;
struct sheet_part {
  sl_part part;
  const sl_book *book;
  /* Gets each cell that is not empty. */
  sl_status (*take)(sheet_part *self, const char *text, bool is_number, sl_error *error);

  size_t row, column; /* of the cell being read, from 1 */
  cell_type type;
  size_t style;
  bool has_formula;

  size_t taken_row, taken_column; /* of the last cell taken */
  size_t first_uncomputed, last_uncomputed;
  size_t rows_with_numbers;
};

static sl_status damaged(const sheet_part *self, const char *cause, sl_error *error) {
  return sl_feed_damaged(self->part.feed, cause, error);
}

/* A row or a cell that does not give its place follows the one before. */
static sl_status start_row(sheet_part *self, const char *place, sl_error *error) {
  const size_t row = *place ? strtoul(place, NULL, 10) : self->row + 1;
  if (row <= self->row || row > MOST_ROWS)
    return damaged(self, "a row is out of place", error);
  self->row = row;
  self->column = 0;
  return SL_OK;
}

static cell_type type_named(const char *name) {
  return !*name || sl_is(name, "n") ? NUMBER
         : sl_is(name, "s")         ? SHARED_STRING
         : sl_is(name, "b")         ? BOOLEAN
         : sl_is(name, "e")         ? ERROR_VALUE
                                    : TEXT;
}

static sl_status start_cell(sheet_part *self, const char **attributes, sl_error *error) {
  const char *place = sl_attribute(attributes, "r");
  size_t column = *place ? 0 : self->column + 1;
  for (; *place >= 'A' && *place <= 'Z' && column <= SL_MOST_COLUMNS; place++)
    column = 26 * column + (size_t)(*place - 'A' + 1);
  if (self->row == 0 || column <= self->column || column > SL_MOST_COLUMNS ||
      (*place && strtoul(place, NULL, 10) != self->row))
    return damaged(self, "a cell is out of place", error);
  self->column = column;
  self->type = type_named(sl_attribute(attributes, "t"));
  self->style = strtoul(sl_attribute(attributes, "s"), NULL, 10);
  self->has_formula = false;
  self->part.text.length = 0;
  return SL_OK;
}

static sl_status start_tag(sl_part *part, const char *tag, const char **attributes,
                           sl_error *error) {
  sheet_part *self = (sheet_part *)part;
  self->has_formula |= sl_is(tag, "f");
  if (sl_is(tag, "row"))
    return start_row(self, sl_attribute(attributes, "r"), error);
  return sl_is(tag, "c") ? start_cell(self, attributes, error) : SL_OK;
}

/* Excel stores 1.1 as 1.1000000000000001, which would make a poor name or category. */
static sl_status take_number(sheet_part *self, const char *stored, sl_error *error) {
  const sl_book *book = self->book;
  char text[2 * SL_DATE_ROOM] = "";
  double value;
  const char *end = sl_decimal_read(strncpy(text, stored, SL_DATE_ROOM), '.', &value);
  if (!end || stored[end - text] || !isfinite(value))
    return self->take(self, stored, false, error);
  const sl_style style = self->style < book->styles.length
                             ? (sl_style)book->styles.bytes[self->style]
                             : SL_STYLE_NUMBER;
  if (sl_date_write(value, style, book->from_1904, text))
    return self->take(self, text, false, error);
  text[sl_decimal_write(value, text)] = '\0';
  return self->take(self, text, true, error);
}

static sl_status take_shared(sheet_part *self, const char *stored, sl_error *error) {
  const sl_book *book = self->book;
  char *end;
  const size_t number = strtoul(stored, &end, 10);
  if (*end || number >= book->string_starts.length / sizeof(size_t))
    return damaged(self, "a cell's text is missing", error);
  const char *text = book->strings.bytes + ((const size_t *)book->string_starts.bytes)[number];
  return *text ? self->take(self, text, false, error) : SL_OK;
}

/* A program that cannot compute a formula stores nothing for it, or 0. */
static sl_status end_cell(sheet_part *self, sl_error *error) {
  const char *stored = sl_part_text(&self->part);
  if (self->has_formula && self->type == NUMBER &&
      (!*stored || (self->book->awaits_computing && sl_is(stored, "0")))) {
    self->first_uncomputed = self->first_uncomputed ? self->first_uncomputed : self->row;
    self->last_uncomputed = self->row;
    return self->take(self, "#N/A", true, error);
  }
  if (!*stored)
    return SL_OK;
  switch (self->type) {
  case NUMBER:
    return take_number(self, stored, error);
  case SHARED_STRING:
    return take_shared(self, stored, error);
  case BOOLEAN:
    return self->take(self, strchr("0f", *stored) ? "FALSE" : "TRUE", false, error);
  default:
    return self->take(self, self->type == ERROR_VALUE ? "#N/A" : stored, false, error);
  }
}

/* What follows the cells is ignored, but is read for the sake of the checksum. */
static sl_status end_tag(sl_part *part, const char *tag, sl_error *error) {
  sheet_part *self = (sheet_part *)part;
  if (sl_is(tag, "sheetData")) {
    part->start = NULL;
    part->end = NULL;
  }
  if (!sl_is(tag, "c"))
    return SL_OK;
  return sl_job_cancelled(&part->feed->job) ? SL_CANCELLED : end_cell(self, error);
}

static sl_status write_repeated(sl_feed *feed, char byte, size_t count, sl_error *error) {
  char bytes[64];
  memset(bytes, byte, sizeof bytes);
  sl_status status = SL_OK;
  for (size_t done = 0; done < count && status == SL_OK; done += sizeof bytes)
    status = sl_feed_write(feed, bytes, sl_min(count - done, sizeof bytes), error);
  return status;
}

static sl_status write_quoted(sl_feed *feed, const char *text, sl_error *error) {
  sl_status status = sl_feed_write(feed, "\"", 1, error);
  for (const char *at = text; *at && status == SL_OK; at++)
    status = *at == '"' ? sl_feed_write(feed, "\"\"", 2, error) : sl_feed_write(feed, at, 1, error);
  return status == SL_OK ? sl_feed_write(feed, "\"", 1, error) : status;
}

static sl_status write_cell(sheet_part *self, const char *text, bool is_number, sl_error *error) {
  sl_feed *feed = self->part.feed;
  const size_t lines = self->row - self->taken_row;
  const size_t commas = self->column - (lines > 0 ? 1 : self->taken_column);
  self->taken_row = self->row;
  self->taken_column = self->column;
  feed->grid.width = sl_max(feed->grid.width, self->column);
  if (write_repeated(feed, '\n', lines, error) != SL_OK ||
      write_repeated(feed, ',', commas, error) != SL_OK)
    return error->status;
  return is_number || !strpbrk(text, "\",.") ? sl_feed_write(feed, text, strlen(text), error)
                                             : write_quoted(feed, text, error);
}

static sheet_part new_sheet(const sl_book *book) {
  return (sheet_part){
      .part = {.feed = book->feed, .start = start_tag, .end = end_tag, .is_sheet = true},
      .book = book};
}

sl_status sl_sheet_write(const sl_book *book, const char *path, sl_error *error) {
  sheet_part self = new_sheet(book);
  self.take = write_cell;
  self.taken_row = self.taken_column = 1;
  const sl_status status = sl_part_read(&self.part, path, error);
  book->feed->grid.first_uncomputed = self.first_uncomputed;
  book->feed->grid.last_uncomputed = self.last_uncomputed;
  return status == SL_OK ? sl_feed_write(book->feed, "\n", 1, error) : status;
}

static sl_status count_cell(sheet_part *self, const char *text, bool is_number, sl_error *error) {
  (void)error;
  const sl_cell cell = {text, strlen(text), false};
  double value;
  self->taken_column = self->column;
  if (self->row > self->taken_row &&
      (is_number || sl_cell_read(cell, '.', &value) == SL_CELL_NUMBER ||
       sl_cell_read(cell, ',', &value) == SL_CELL_NUMBER)) {
    self->taken_row = self->row;
    self->rows_with_numbers++;
  }
  return self->rows_with_numbers < FEWEST_TABLE_ROWS ? SL_OK : SL_DONE;
}

sl_status sl_sheet_survey(const sl_book *book, const char *path, sl_sheet_content *content,
                          sl_error *error) {
  sheet_part self = new_sheet(book);
  self.take = count_cell;
  const sl_status status = sl_part_read(&self.part, path, error);
  *content = self.rows_with_numbers >= FEWEST_TABLE_ROWS ? SL_SHEET_TABLE
             : self.taken_column > 0                     ? SL_SHEET_REMARKS
                                                         : SL_SHEET_EMPTY;
  return status;
}
