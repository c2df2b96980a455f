#include "io/table/cell.h"

#include "io/table/decimal.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 128 };

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_BREAK_SPACES "\u00a0", "\u202f", "\u2009"

static const char *const missing_words[] = {"NA", "NaN", "nan", "<NA>", "N/A", "NaT", NULL};
static const char *const spreadsheet_errors[] = {
    "#N/A",     "#DIV/0!",  "#VALUE!", "#REF!", "#NAME?", "#NUM!",  "#NULL!",
    "#SPILL!",  "#CALC!",   "#ERROR!", "#NV",   "#WERT!", "#ZAHL!", "#BEZUG!",
    "#VALEUR!", "#NOMBRE!", "####",    "Err:5", NULL};
static const char *const blank_words[] = {
    "na",      "n/a",     "n.a.",   "nan",    "-nan", "+nan",    "-nan(ind)", "nan(ind)",
    "1.#QNAN", "-1.#IND", "null",   "none",   "nil",  "missing", "\\N",       "-",
    "--",      "---",     "\u2013", "\u2014", "?",    ".",       NULL};
static const char *const infinities[] = {"infinity", "inf", "1.#INF", "\u221e", NULL};
static const char *const minus_signs[] = {"-", "\u2212", "\u2013", NULL};
static const char *const spaces[] = {" ", NO_BREAK_SPACES, NULL};
static const char *const currencies[] = {"$", "\u20ac", "\u00a3", "\u00a5", NULL};
static const char *const group_marks[] = {",", ".", " ", "'", "\u2019", NO_BREAK_SPACES, NULL};

bool sl_cell_equals(sl_cell cell, const char *text) {
  return strlen(text) == cell.length && memcmp(cell.text, text, cell.length) == 0;
}

static void skip(sl_cell *cell, size_t count) {
  cell->text += count;
  cell->length -= count;
}

/* Removes one of `words` from the start of the cell, in any letter case. */
static bool take(sl_cell *cell, const char *const *words) {
  for (; *words && cell->length > 0; words++) {
    if ((**words | 0x20) != (*cell->text | 0x20))
      continue;
    const size_t length = strlen(*words);
    if (length <= cell->length && strncasecmp(cell->text, *words, length) == 0) {
      skip(cell, length);
      return true;
    }
  }
  return false;
}

static bool is_one_of(sl_cell cell, const char *const *words) {
  for (; *words; words++) {
    sl_cell rest = cell;
    if (take(&rest, LIST(*words)) && rest.length == 0)
      return true;
  }
  return false;
}

static size_t count_digits(sl_cell cell) {
  size_t count = 0;
  while (count < cell.length && cell.text[count] >= '0' && cell.text[count] <= '9')
    count++;
  return count;
}

/* Moves the digits before the decimal mark to `plain`, without the marks between groups of 3. */
static size_t take_whole_part(sl_cell *cell, char mark, char *plain) {
  size_t length = count_digits(*cell);
  memcpy(plain, cell->text, length);
  skip(cell, length);
  if (length == 0 || length > 3 || plain[0] == '0')
    return length;
  for (sl_cell rest = *cell;
       rest.length > 0 && *rest.text != mark && take(&rest, group_marks) && count_digits(rest) == 3;
       *cell = rest) {
    memcpy(plain + length, rest.text, 3);
    length += 3;
    skip(&rest, 3);
  }
  return length;
}

static bool take_size(sl_cell *cell, char mark, double *value) {
  if (take(cell, infinities)) {
    *value = INFINITY;
    return true;
  }
  char plain[LONGEST_NUMBER + SL_DECIMAL_ROOM] = "";
  const size_t whole = take_whole_part(cell, mark, plain);
  memcpy(plain + whole, cell->text, cell->length);
  const char *end = *plain == '-' || *plain == '+' ? NULL : sl_decimal_read(plain, mark, value);
  if (!end)
    return false;
  const size_t length = (size_t)(end - plain);
  skip(cell, length - whole);
  sl_cell rest = *cell;
  take(&rest, spaces);
  if (take(&rest, LIST("%"))) {
    memcpy(plain + length, "e-2", 4);
    *cell = rest;
    return !*sl_decimal_read(plain, mark, value);
  }
  /* Fortran drops the letter from an exponent of three digits: 1.234-105. */
  rest = *cell;
  if (whole <= 1 && length > 2 && take(&rest, LIST("-", "+")) && count_digits(rest) == 3) {
    plain[length] = 'e';
    memcpy(plain + length + 1, cell->text, cell->length);
    skip(cell, 4);
    sl_decimal_read(plain, mark, value);
  }
  return true;
}

static bool read_number(sl_cell cell, char mark, double *value) {
  if (cell.length > LONGEST_NUMBER)
    return false;
  take(&cell, spaces);
  const bool bracketed = take(&cell, LIST("("));
  bool negative = take(&cell, minus_signs);
  if (!negative)
    take(&cell, LIST("+"));
  if (take(&cell, currencies)) {
    take(&cell, spaces);
    negative = negative || take(&cell, minus_signs);
  }
  if (!take_size(&cell, mark, value))
    return false;
  negative = negative || take(&cell, minus_signs);
  take(&cell, spaces);
  take(&cell, currencies);
  *value = negative || bracketed ? -*value : *value;
  return (!bracketed || (!negative && take(&cell, LIST(")")))) && cell.length == 0;
}

sl_cell_kind sl_cell_read(sl_cell cell, char mark, double *value) {
  const int letter = cell.length > 0 ? *cell.text | 0x20 : 0;
  const bool is_plain_word = letter >= 'a' && letter <= 'z' && !strchr("eimn", letter);
  if (!is_plain_word && cell.length > 0 && read_number(cell, mark, value))
    return SL_CELL_NUMBER;
  *value = NAN;
  if (is_plain_word) /* it starts unlike all the words above */
    return SL_CELL_WORD;
  sl_cell rest = cell;
  if (cell.length == 0 || take(&rest, spreadsheet_errors))
    return SL_CELL_MISSING;
  for (const char *const *word = missing_words; *word && !cell.quoted; word++)
    if (sl_cell_equals(cell, *word))
      return SL_CELL_MISSING;
  const bool overflowed = cell.length > 3 && memcmp(cell.text, "****", 4) == 0;
  return overflowed || is_one_of(cell, blank_words) ? SL_CELL_BLANK : SL_CELL_WORD;
}

bool sl_cell_needs_guard(sl_cell cell) {
  while (cell.length > 0 && *cell.text == '\'')
    skip(&cell, 1);
  double value;
  cell.quoted = false;
  return (cell.length > 0 && *cell.text && strchr("=+-@ \t\r\n", *cell.text)) ||
         sl_cell_read(cell, '.', &value) <= SL_CELL_MISSING;
}

sl_cell sl_cell_unguarded(sl_cell cell) {
  if (cell.length > 0 && *cell.text == '\'' && sl_cell_needs_guard(cell))
    skip(&cell, 1);
  return cell;
}
