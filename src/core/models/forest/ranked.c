#include "core/models/forest/ranked.h"

#include "core/base/sort.h"

#include <math.h>

/* The offset is the output nearest 0, and the scale a power of 2: neither costs digits. */
static void scale_outputs(sl_ranked *ranked) {
  const double *y = ranked->data->y;
  double offset = y[0], reach = 0;
  for (size_t row = 0; row < ranked->rows; row++)
    offset = fabs(y[row]) < fabs(offset) ? y[row] : offset;
  for (size_t row = 0; row < ranked->rows; row++)
    reach = fmax(reach, fabs(y[row] / 2 - offset / 2));
  ranked->offset = offset;
  ranked->scale = reach > 0 ? ldexp(1, ilogb(reach)) : 1;
  for (size_t row = 0; row < ranked->rows; row++)
    ranked->y[row] = reach > 0 ? y[row] / ranked->scale - offset / ranked->scale : 0;
}

static sl_status rank_input(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  (void)scratch;
  const sl_ranked *ranked = context;
  const double *x = ranked->data->x.columns[input];
  int32_t *ranks = ranked->ranks + input;
  if (ranked->data->inputs->laws[input]->level_count > 0) {
    for (size_t row = 0; row < ranked->rows; row++)
      ranks[row * ranked->inputs] = (int32_t)x[row];
    return SL_OK;
  }
  uint32_t *order = ranked->order + input * ranked->rows;
  const sl_status status = sl_order(ranked->rows, x, order, error);
  if (status != SL_OK)
    return status;
  int32_t rank = 0;
  for (size_t place = 1; place < ranked->rows; place++) {
    rank += x[order[place]] != x[order[place - 1]];
    ranks[order[place] * ranked->inputs] = rank;
  }
  ranked->distinct[input] = (uint32_t)rank + 1;
  return SL_OK;
}

sl_status sl_rank_data(const sl_data *data, const sl_job *job, sl_pool *pool, sl_ranked *ranked,
                       sl_error *error) {
  const size_t rows = data->x.count, inputs = data->x.width;
  *ranked = (sl_ranked){.data = data,
                        .rows = rows,
                        .inputs = inputs,
                        .y = SL_ALLOC(pool, double, rows),
                        .order = SL_ALLOC(pool, uint32_t, rows * inputs),
                        .ranks = SL_ALLOC(pool, int32_t, rows * inputs),
                        .distinct = SL_ALLOC(pool, uint32_t, inputs)};
  if (pool->failed)
    return sl_out_of_memory(error);
  scale_outputs(ranked);
  return sl_parallel(job, inputs, rank_input, ranked, error);
}
