/* The exact main effects of a forest under independent inputs. Each is a step function. */
#ifndef SL_FOREST_EFFECTS_H
#define SL_FOREST_EFFECTS_H

#include "core/models/forest/forest.h"

/* heights[k] holds past k of the ascending cuts, up to and including the next. */
typedef struct {
  size_t count;
  double *cuts, *heights;
  double variance;
} sl_steps;

/* In the units of the leaves: multiply by the forest's scale. Immutable. */
typedef struct {
  sl_object object;
  const sl_forest *forest;
  double mean;
  sl_steps *of_input; /* E[f | x_i] - E f */
} sl_forest_effects;

/* `job` is polled for cancelling. */
sl_forest_effects *sl_forest_effects_new(const sl_forest *forest, const sl_job *job,
                                         sl_error *error);

/* The height at each x, or NaN for NaN. */
void sl_steps_at(const sl_steps *steps, size_t count, const double *x, double *heights);

#endif
