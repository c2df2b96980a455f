/* Training data as trees are grown from it: each input sorted once, for all trees. Splits are
   chosen from ranks alone, so they do not depend on an input's units or skew. */
#ifndef SL_RANKED_H
#define SL_RANKED_H

#include "core/base/job.h"
#include "core/models/data.h"

typedef struct {
  const sl_data *data;
  size_t rows, inputs;
  double offset, scale;
  double *y;          /* (the output - offset) / scale */
  uint32_t *order;    /* for each input, the rows from its least value to its greatest */
  int32_t *ranks;     /* for each row, every input's rank among its distinct values, or its level */
  uint32_t *distinct; /* how many values each input has; 0 for a categorical one */
} sl_ranked;

/* The arrays belong to `pool`. */
sl_status sl_rank_data(const sl_data *data, const sl_job *job, sl_pool *pool, sl_ranked *ranked,
                       sl_error *error);

#endif
