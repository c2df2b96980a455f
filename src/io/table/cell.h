/* What one cell of a table means, and how to write text so that it means itself. */
#ifndef SL_CELL_H
#define SL_CELL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *text; /* not terminated */
  size_t length;
  bool quoted;
} sl_cell;

typedef enum {
  SL_CELL_NUMBER,
  SL_CELL_MISSING, /* in any column: nothing, NA, a spreadsheet's error */
  SL_CELL_BLANK,   /* missing among numbers, but a word among words: None, a dash */
  SL_CELL_WORD
} sl_cell_kind;

/* Besides plain numbers, reads thousands separators, percentages, currency signs, a minus written
   as a dash or as brackets, and infinities. `value` is NaN unless the cell is a number. */
sl_cell_kind sl_cell_read(sl_cell cell, char mark, double *value);

bool sl_cell_equals(sl_cell cell, const char *text);

/* Whether text must be written behind an apostrophe, a spreadsheet's own sign for text, so that it
   is not taken for a formula, a number or a missing value. */
bool sl_cell_needs_guard(sl_cell cell);

/* The text without such an apostrophe. */
sl_cell sl_cell_unguarded(sl_cell cell);

#endif
