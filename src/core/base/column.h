/* Columns of numbers or categories, and views of rows across several columns. */
#ifndef SL_COLUMN_H
#define SL_COLUMN_H

#include "core/base/object.h"

/* Immutable once its maker has filled it. NaN is a missing value. A categorical column has levels,
   and its values are their positions, from 0. */
typedef struct {
  sl_object object;
  size_t count;
  double *values;
  size_t level_count; /* 0 for a numeric column */
  const char *const *levels;
} sl_column;

/* `count` rows of `width` columns, borrowed. */
typedef struct {
  size_t count;
  size_t width;
  const double *const *columns;
} sl_rows;

/* A numeric column of zeros. */
sl_column *sl_column_new(size_t count, sl_error *error);

/* Makes a new column categorical, with a copy of `levels`. */
sl_status sl_column_set_levels(sl_column *column, size_t count, const char *const *levels,
                               sl_error *error);

/* Gives a new column the levels of `other`, if it has any. Its pool may fail. */
void sl_column_share_levels(sl_column *column, const sl_column *other);

static inline size_t sl_min(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t sl_max(size_t a, size_t b) {
  return a > b ? a : b;
}

/* How many blocks of `size` cover `count` items. */
static inline size_t sl_blocks(size_t count, size_t size) {
  return (count + size - 1) / size;
}

#endif
