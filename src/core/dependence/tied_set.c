#include "core/dependence/tied_set.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

enum { GRID = 8192, MOST_CANDIDATES = 2048, MOST_TESTED = 4096, FEW_VALUES = 12 };

static const double REACH = 5; /* of the grid, in scores */
static const double RIDGE = 1e-6;

/* Fills the standardised columns and their correlations. Returns the log of the determinant. */
static double correlate(const sl_sample *sample, bool raw, double *columns, double *correlation,
                        double *factor) {
  const size_t count = sample->count, width = sample->width;
  for (size_t member = 0; member < width; member++) {
    const sl_variable *variable = &sample->variables[member];
    double *column = columns + member * count;
    sl_vector_affine(count, 0, !variable->categorical, raw ? variable->values : variable->scores,
                     column);
    sl_orthonormalise(count, 0, column, column);
  }
  sl_vector_fill(width * width, 0, correlation);
  sl_add_row_products(width, count, 1 / (double)count, columns, count, correlation, width);
  sl_mirror_lower(width, correlation, width);
  for (size_t member = 0; member < width; member++)
    correlation[member * (width + 1)] = 1 + RIDGE;
  memcpy(factor, correlation, width * width * sizeof *factor);
  return sl_cholesky(width, factor, width) ? sl_cholesky_log_det(width, factor, width) : -HUGE_VAL;
}

/* Each point of the grid gets the value whose score is nearest. `scores` is scratch. */
static void tabulate(const sl_variable *variable, size_t count, double *scores, double *values) {
  for (size_t row = 0; row < count; row++)
    scores[row] = NAN;
  for (size_t row = 0; row < count; row++)
    scores[(size_t)(variable->ranks[row] * (double)count)] = variable->scores[row];
  size_t point = 0, last = count;
  for (size_t place = 0; place < count; place++) {
    if (isnan(scores[place]))
      continue;
    while (last < count && point < GRID &&
           REACH * ((double)(2 * point + 1) / GRID - 1) < (scores[last] + scores[place]) / 2)
      values[point++] = variable->sorted[last];
    last = place;
  }
  sl_vector_fill(GRID - point, variable->sorted[count - 1], values + point);
}

/* Normal scores suit any Gaussian copula, but only the values keep a fixed sum. Theirs is the scale
   if they are clearly the more tightly related. */
static sl_status choose_scales(sl_tied_set *set, sl_pool *pool, sl_pool *scratch, sl_error *error) {
  const size_t count = set->sample.count, width = set->sample.width;
  double *columns = SL_ALLOC(pool, double, width *count);
  double *space = SL_ALLOC(scratch, double, sl_max(width * width, count));
  set->correlation = SL_ALLOC(pool, double, width *width);
  set->scales = SL_ALLOC(pool, sl_linear_scale, width);
  if (pool->failed || scratch->failed)
    return sl_out_of_memory(error);
  const double of_values = correlate(&set->sample, true, columns, set->correlation, space);
  const bool raw = of_values + 1 < correlate(&set->sample, false, columns, set->correlation, space);
  if (raw)
    correlate(&set->sample, true, columns, set->correlation, space);
  for (size_t member = 0; member < width; member++) {
    const sl_variable *variable = &set->sample.variables[member];
    set->scales[member] =
        (sl_linear_scale){columns + member * count, sl_vector_mean(count, variable->values),
                          sqrt(sl_vector_variance(count, variable->values)),
                          raw ? NULL : SL_ALLOC(pool, double, GRID)};
    if (set->scales[member].values)
      tabulate(variable, count, space, set->scales[member].values);
  }
  return pool->failed ? sl_out_of_memory(error) : SL_OK;
}

/* Whether any dependence is left once each variable is freed of its regression on those before. */
static sl_status test_remainders(const sl_tied_set *set, const sl_job *job, sl_pool *scratch,
                                 bool *left, sl_error *error) {
  const size_t count = sl_min(set->picked->leaders, MOST_TESTED), width = set->sample.width;
  double *remainders = SL_ALLOC(scratch, double, width *count);
  const double **columns = SL_ALLOC(scratch, const double *, width);
  sl_pair *pairs = SL_ALLOC(scratch, sl_pair, width * width);
  if (scratch->failed)
    return sl_out_of_memory(error);
  for (size_t member = 0; member < width; member++) {
    double *column = remainders + member * count;
    columns[member] = memcpy(column, set->scales[member].coordinates, count * sizeof *column);
    sl_orthonormalise(count, member, remainders, column);
  }
  sl_sample sample;
  sl_status status = sl_take_sample((sl_rows){count, width, columns}, NULL, count, NULL, job,
                                    scratch, &sample, error);
  status = status == SL_OK ? sl_test_pairs(&sample, job, pairs, error) : status;
  for (size_t a = 0; a < width; a++)
    for (size_t b = 0; b < a; b++)
      *left |= pairs[a * width + b].chance * (double)(width * (width - 1)) < 0.02;
  return status;
}

static sl_status place_candidates(sl_tied_set *set, const sl_job *job, sl_pool *pool,
                                  sl_error *error) {
  const size_t width = set->sample.width;
  set->candidates = sl_min(set->picked->leaders, MOST_CANDIDATES);
  set->places = SL_ALLOC(pool, float, width * set->candidates);
  set->pairs = SL_ALLOC(pool, sl_pair, width * width);
  if (pool->failed)
    return sl_out_of_memory(error);
  for (size_t member = 0; member < width; member++) {
    const sl_variable *variable = &set->sample.variables[member];
    for (size_t row = 0; row < set->candidates; row++)
      set->places[member * set->candidates + row] =
          (float)(variable->categorical ? variable->values : variable->scores)[row];
  }
  return sl_test_pairs(&set->sample, job, set->pairs, error);
}

sl_status sl_tied_set_learn(sl_tied_set *set, bool local, const sl_job *job, sl_pool *pool,
                            sl_error *error) {
  sl_pool scratch = {0};
  for (size_t member = 0; member < set->sample.width; member++)
    local |= set->sample.variables[member].categorical ||
             set->sample.variables[member].distinct <= FEW_VALUES;
  sl_status status = choose_scales(set, pool, &scratch, error);
  if (status == SL_OK && !local)
    status = test_remainders(set, job, &scratch, &local, error);
  sl_pool_free(&scratch);
  return status == SL_OK && local ? place_candidates(set, job, pool, error) : status;
}

double sl_tied_set_seconds(const sl_tied_set *set) {
  const double width = (double)set->sample.width;
  return SL_DONORS * width * (3e-9 + (set->scales ? 5e-11 * width : 0)) +
         (double)set->candidates * (8e-10 + 5e-11 * width);
}

void sl_scale_to_values(const sl_tied_set *set, size_t member, size_t count, double *coordinates) {
  const sl_linear_scale *scale = &set->scales[member];
  const double *sorted = set->sample.variables[member].sorted;
  const double low = scale->values ? 0 : sorted[0];
  const double high = scale->values ? GRID - 1 : sorted[set->sample.count - 1];
  sl_vector_affine(count, scale->values ? GRID / 2.0 : scale->mean,
                   scale->values ? GRID / (2 * REACH) : scale->sd, coordinates, coordinates);
  for (size_t i = 0; i < count; i++) {
    const double inside = coordinates[i] > high  ? high
                          : coordinates[i] > low ? coordinates[i]
                                                 : low;
    coordinates[i] = scale->values ? scale->values[(int)inside] : inside;
  }
}
