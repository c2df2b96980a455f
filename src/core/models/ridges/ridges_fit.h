/* Fitting a sum of ridges: Levenberg-Marquardt steps, with the noise and the weights' priors set by
   MacKay's evidence updates. Each input has its own prior, so idle ones fade. */
#ifndef SL_RIDGES_FIT_H
#define SL_RIDGES_FIT_H

#include "core/models/data.h"
#include "core/models/ridges/ridges.h"

typedef struct {
  size_t units; /* 0 chooses by the table's size */
  size_t iterations;
  uint64_t seed;
  const sl_ridges *start; /* a fit on the same inputs to go on from, or NULL */
} sl_ridges_options;

sl_job *sl_ridges_start(const sl_data *data, const sl_ridges_options *options, sl_error *error);

/* The model so far, and its number of units. */
sl_ridges *sl_ridges_result(const sl_job *job, size_t *units, sl_error *error);

#endif
