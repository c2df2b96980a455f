#include "core/models/runs.h"

#include "core/base/random.h"
#include "core/base/units.h"
#include "core/base/vector.h"

#include <math.h>

static sl_status measure_input(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  (void)scratch, (void)error;
  const sl_runs *runs = context;
  const double *x = runs->data->x.columns[input];
  sl_extent extent = {.least = x[0], .most = x[0]};
  double seen[SL_MANY_VALUES];
  for (size_t row = 0; row < runs->data->x.count; row++) {
    extent.least = x[row] < extent.least ? x[row] : extent.least;
    extent.most = x[row] > extent.most ? x[row] : extent.most;
    if (extent.distinct == SL_MANY_VALUES)
      continue;
    size_t place = 0;
    for (seen[extent.distinct] = x[row]; seen[place] != x[row];)
      place++;
    extent.distinct += place == extent.distinct;
  }
  extent.usable = extent.distinct > 1 && runs->deviation > 0 &&
                  runs->data->inputs->laws[input]->level_count <= SL_MOST_LEVELS;
  runs->extents[input] = extent;
  return SL_OK;
}

/* Dividing by the largest offset first keeps the squares in range. */
static void standardise(sl_runs *runs, double *y) {
  const size_t count = runs->data->x.count;
  runs->mean = sl_vector_mean(count, runs->data->y);
  double largest = 0;
  for (size_t row = 0; row < count; row++) {
    y[row] = runs->data->y[row] - runs->mean;
    largest = fabs(y[row]) > largest ? fabs(y[row]) : largest;
  }
  if (!isnormal(largest))
    return;
  sl_vector_affine(count, 0, 1 / largest, y, y);
  const double deviation = sqrt(sl_vector_variance(count, y));
  runs->deviation = largest * deviation;
  sl_vector_affine(count, 0, deviation > 0 ? 1 / deviation : 0, y, y);
}

/* Runs are numbered as they first appear in a random order of the rows. */
static sl_status merge_repeats(sl_runs *runs, const double *y, uint64_t seed, sl_pool *scratch,
                               sl_error *error) {
  const size_t count = runs->data->x.count;
  uint32_t *order = SL_ALLOC(scratch, uint32_t, count);
  uint32_t *run_after = SL_ALLOC(scratch, uint32_t, count + 1); /* of each point, from 1 */
  double *numbers = SL_ALLOC(scratch, double, count);
  bool *varies = SL_ALLOC(scratch, bool, count);
  size_t points = 0;
  if (scratch->failed)
    return sl_out_of_memory(error);
  if (sl_number_rows(runs->data->x, numbers, &points, error) != SL_OK)
    return error->status;
  sl_random stream = sl_random_stream(seed, 0);
  sl_random_permutation(&stream, count, order);
  for (size_t i = 0; i < count; i++) {
    const uint32_t row = order[i];
    uint32_t *after = &run_after[(size_t)numbers[row]];
    if (!*after) {
      runs->rows[runs->count] = row;
      *after = (uint32_t)++runs->count;
    }
    const uint32_t run = runs->run_of_row[row] = *after - 1;
    numbers[row] = *after;
    varies[run] |= y[row] != y[runs->rows[run]];
  }
  sl_unit_means(count, (sl_units){points, numbers}, y, runs->y, runs->weights);
  for (size_t run = 0; run < runs->count; run++)
    runs->weights[run] = varies[run] ? runs->weights[run] : 1;
  return SL_OK;
}

static sl_status fill_runs(sl_runs *runs, uint64_t seed, const sl_job *job, sl_pool *scratch,
                           sl_error *error) {
  double *y = SL_ALLOC(scratch, double, runs->data->x.count);
  if (!y)
    return sl_out_of_memory(error);
  standardise(runs, y);
  if (sl_parallel(job, runs->data->x.width, measure_input, runs, error) != SL_OK)
    return error->status;
  return merge_repeats(runs, y, seed, scratch, error);
}

sl_status sl_runs_of(const sl_data *data, uint64_t seed, const sl_job *job, sl_pool *pool,
                     sl_runs *runs, sl_error *error) {
  const size_t count = data->x.count;
  if (count == 0)
    return sl_fail(error, SL_INVALID, "there are no rows to fit");
  *runs = (sl_runs){.data = data,
                    .rows = SL_ALLOC(pool, uint32_t, count),
                    .run_of_row = SL_ALLOC(pool, uint32_t, count),
                    .y = SL_ALLOC(pool, double, count),
                    .weights = SL_ALLOC(pool, double, count),
                    .extents = SL_ALLOC(pool, sl_extent, data->x.width)};
  if (pool->failed)
    return sl_out_of_memory(error);
  sl_pool scratch = {0};
  const sl_status status = fill_runs(runs, seed, job, &scratch, error);
  sl_pool_free(&scratch);
  return status;
}

/* Whether the inputs take few values, and the runs hold every combination of them. */
static bool fills_grid(const sl_runs *runs) {
  double cells = 1;
  for (size_t input = 0; input < runs->data->x.width; input++)
    cells *= (double)runs->data->inputs->laws[input]->atom_count;
  return cells == (double)runs->count;
}

void sl_runs_split_full_grid(sl_runs *runs, uint64_t seed) {
  if (!fills_grid(runs) || !(runs->deviation > 0))
    return;
  runs->count = runs->data->x.count;
  sl_random stream = sl_random_stream(seed, 0);
  sl_random_permutation(&stream, runs->count, runs->rows);
  for (uint32_t run = 0; run < runs->count; run++) {
    runs->run_of_row[runs->rows[run]] = run;
    runs->y[run] = (runs->data->y[runs->rows[run]] - runs->mean) / runs->deviation;
    runs->weights[run] = 1;
  }
}

void sl_runs_gather(const sl_runs *runs, size_t input, size_t first, size_t count, double *out) {
  const double *x = runs->data->x.columns[input];
  for (size_t i = 0; i < count; i++)
    out[i] = x[runs->rows[first + i]];
}

sl_column *sl_runs_to_rows(const sl_runs *runs, const double *predictions, sl_error *error) {
  sl_column *column = sl_column_new(runs->data->x.count, error);
  for (size_t row = 0; column && row < column->count; row++)
    column->values[row] = runs->mean + runs->deviation * predictions[runs->run_of_row[row]];
  return column;
}
