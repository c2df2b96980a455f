/* Sobol' indices of a forest's mean, under independent inputs. */
#ifndef SL_FOREST_INDICES_H
#define SL_FOREST_INDICES_H

#include "core/indices/forest_effects.h"

typedef struct {
  sl_groups groups;
  double tolerance; /* the full width that each interval should reach */
  double level;
  size_t most_rows; /* sampling stops here, whatever the widths */
  uint64_t seed;
} sl_forest_indices_options;

typedef struct {
  double value, low, high;
} sl_forest_share;

typedef struct {
  size_t count;
  size_t rows; /* sampled so far; the rest means nothing while this is 0 */
  double mean, variance;
  double width; /* of the widest interval */
  sl_forest_share *first, *total;
} sl_forest_indices;

sl_job *sl_forest_indices_start(const sl_forest_effects *effects,
                                const sl_forest_indices_options *options, sl_error *error);

/* The estimates so far, which belong to the job. */
const sl_forest_indices *sl_forest_indices_result(const sl_job *job);

#endif
