#include "io/table/npy.h"

#include "io/table/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A header is the signature, the version, the length of what follows, and a Python dictionary:
   {'descr': '<f8', 'fortran_order': False, 'shape': (60, 4), } */
enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_HEADER = 4096, CELLS_A_STEP = 1 << 17 };

typedef struct {
  sl_feed feed;
  char kind; /* f, i, u or b */
  size_t size;
  bool big_endian, by_column;
  size_t start, rows, next_row;
  unsigned char block[CELLS_A_STEP * sizeof(double)];
} array_file;

static uint64_t read_bits(const unsigned char *bytes, size_t size, bool big_endian) {
  uint64_t bits = 0;
  for (size_t i = 0; i < size; i++)
    bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
  return bits;
}

static double value_at(const array_file *self, size_t position) {
  const uint64_t bits =
      read_bits(self->block + position * self->size, self->size, self->big_endian);
  if (self->kind == 'f' && self->size == sizeof(double))
    return (union {
             uint64_t bits;
             double value;
           }){bits}
        .value;
  if (self->kind == 'f')
    return (union {
             uint32_t bits;
             float value;
           }){(uint32_t)bits}
        .value;
  const uint64_t sign = self->kind == 'i' ? (uint64_t)1 << (8 * self->size - 1) : 0;
  return bits & sign ? -(double)(sign - (bits ^ sign)) : (double)bits;
}

static sl_status load_rows(array_file *self, size_t count, sl_error *error) {
  const size_t width = self->feed.grid.width, stretches = self->by_column ? width : 1;
  const size_t bytes = count * width / stretches * self->size;
  for (size_t i = 0; i < stretches; i++) {
    const size_t first = self->by_column ? i * self->rows + self->next_row : self->next_row * width;
    if (pread(self->feed.input, self->block + i * bytes, bytes,
              (off_t)(self->start + first * self->size)) != (ssize_t)bytes)
      return sl_feed_damaged(&self->feed, "its numbers end early", error);
  }
  return SL_OK;
}

static sl_status write_rows(sl_job *job, sl_error *error) {
  array_file *self = (array_file *)job;
  const size_t width = self->feed.grid.width;
  const size_t count = sl_min(CELLS_A_STEP / width, self->rows - self->next_row);
  sl_status status = load_rows(self, count, error);
  for (size_t row = 0; row < count; row++)
    for (size_t column = 0; column < width && status == SL_OK; column++) {
      const double value =
          value_at(self, self->by_column ? column * count + row : row * width + column);
      char text[SL_DECIMAL_ROOM + 1];
      size_t length = isfinite(value) ? sl_decimal_write(value, text)
                                      : (size_t)sprintf(text, "%g", isnan(value) ? NAN : value);
      text[length++] = column + 1 < width ? ',' : '\n';
      status = sl_feed_write(&self->feed, text, length, error);
    }
  self->next_row += count;
  return status == SL_OK && self->next_row == self->rows ? SL_DONE : status;
}

/* Where the value of a key starts, or "". */
static const char *value_of(const char *dictionary, const char *key) {
  const char *at = strstr(dictionary, key);
  return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool read_type(array_file *self, const char *type) {
  if (strnlen(type, 4) < 4 || !strchr("<>|", type[0]) || !strchr("'\"", type[3]))
    return false;
  self->big_endian = type[0] == '>';
  self->kind = type[1];
  self->size = (size_t)(type[2] - '0');
  return strchr("fiub", self->kind) && strchr(self->kind == 'f' ? "48" : "1248", type[2]);
}

/* Past the first, lengths of 1 are no dimensions. Returns how many are left; 0 for no shape. */
static size_t read_shape(array_file *self, const char *shape) {
  if (*shape++ != '(')
    return 0;
  size_t dimensions = 0;
  self->feed.grid.width = 1;
  for (char *end; *shape >= '0' && *shape <= '9'; shape = end + strspn(end, "L, ")) {
    const size_t length = strtoull(shape, &end, 10);
    if (dimensions == 0 || length != 1)
      *(dimensions++ == 0 ? &self->rows : &self->feed.grid.width) = length;
  }
  return *shape == ')' ? dimensions : 0;
}

static sl_status read_header(sl_job *job, sl_error *error) {
  array_file *self = (array_file *)job;
  const sl_feed *feed = &self->feed;
  unsigned char head[LONGEST_HEADER + 1] = {0};
  struct stat about;
  if (pread(feed->input, head, LONGEST_HEADER, 0) < 0 || fstat(feed->input, &about) != 0)
    return sl_cannot_read(feed->name, error);
  const size_t length_bytes = head[VERSION_AT] == 1 ? 2 : 4;
  self->start = LENGTH_AT + length_bytes + read_bits(head + LENGTH_AT, length_bytes, false);
  if (self->start > (size_t)about.st_size)
    return sl_feed_damaged(feed, "its header ends early", error);
  head[sl_min(self->start, LONGEST_HEADER)] = '\0';
  const char *dictionary = (const char *)head + LENGTH_AT + length_bytes;
  if (!read_type(self, value_of(dictionary, "descr")))
    return sl_fail(error, SL_INVALID,
                   "%s holds no plain real numbers; save array.astype(float) or, for records and "
                   "text, use pandas.DataFrame(array).to_csv(\"runs.csv\")",
                   feed->name);
  const char order = *value_of(dictionary, "fortran_order");
  if (order != 'T' && order != 'F')
    return sl_feed_damaged(feed, "its header gives no order", error);
  self->by_column = order == 'T';
  const size_t dimensions = read_shape(self, value_of(dictionary, "shape"));
  if (dimensions != 1 && dimensions != 2)
    return sl_fail(error, SL_INVALID, "%s has %zu dimensions; reshape it to one row for each run",
                   feed->name, dimensions);
  if (self->rows > SL_MOST_LINES || feed->grid.width > SL_MOST_COLUMNS)
    return sl_fail(error, SL_INVALID, "%s has %zu rows of %zu columns; the limits are %d and %d",
                   feed->name, self->rows, feed->grid.width, SL_MOST_LINES, SL_MOST_COLUMNS);
  const size_t end = self->start + self->rows * feed->grid.width * self->size;
  if (end != (size_t)about.st_size)
    return end > (size_t)about.st_size
               ? sl_feed_damaged(feed, "its numbers end early", error)
               : sl_fail(error, SL_INVALID, "%s goes on after its first array; save just one",
                         feed->name);
  self->feed.grid.headerless = true;
  job->step = write_rows;
  return end == self->start ? SL_DONE : SL_OK;
}

sl_feed *sl_npy_feed(sl_feed_input input, sl_error *error) {
  return sl_feed_new(sizeof(array_file), read_header, input, error);
}
