/* A constant plus a few products of penalised splines, by alternating least squares. On the log
   scale it is one product, fitted as an additive model of log(y - constant). */
#ifndef SL_LOWRANK_H
#define SL_LOWRANK_H

#include "core/models/data.h"
#include "core/models/products/products.h"

typedef enum { SL_EITHER_SCALE, SL_LINEAR_SCALE, SL_LOG_SCALE } sl_lowrank_scale;

typedef struct {
  size_t max_rank;
  sl_lowrank_scale scale;
  uint64_t seed; /* chooses the rows of a large table */
} sl_lowrank_options;

sl_job *sl_lowrank_start(const sl_data *data, const sl_lowrank_options *options, sl_error *error);

/* The best model so far, and whether it was fitted on the log scale. */
sl_products *sl_lowrank_result(const sl_job *job, bool *logarithmic, sl_error *error);

#endif
