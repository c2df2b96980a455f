/* Units: sets of rows that are not independent of each other, such as repeats of one point. They
   are held out together, and count once in a standard error. */
#ifndef SL_UNITS_H
#define SL_UNITS_H

#include "core/base/column.h"

#include <stdint.h>

typedef struct {
  size_t count;
  const double *of_row; /* whole numbers from 1 to `count` */
} sl_units;

/* Numbers the distinct rows from 1, in order of first appearance. */
sl_status sl_number_rows(sl_rows rows, double *numbers, size_t *count, sl_error *error);

/* Numbers stars of consecutive rows: a base point, and those after it that differ from it in at
   most one column. Returns how many there are. */
size_t sl_number_stars(sl_rows rows, double *numbers);

/* Deals at most `most` units into `folds` folds of equal size, at random. Each row gets its unit's
   fold, from 1, or 0 if the unit was left over. */
sl_status sl_deal_folds(size_t rows, sl_units units, size_t folds, size_t most, uint64_t seed,
                        double *fold_of_row, sl_error *error);

/* Adds each row's value to its unit's sum. */
void sl_unit_sums(size_t rows, sl_units units, const double *values, double *sums);

/* Each unit's mean value, and its number of rows. Both start as zeros. The mean of equal values is
   exact. */
void sl_unit_means(size_t rows, sl_units units, const double *values, double *means, double *sizes);

#endif
