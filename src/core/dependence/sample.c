#include "core/dependence/sample.h"

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/base/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { MOST_FOLLOWED = 8192, MOST_PARTNERS = 24 }; /* rows and columns, in looking for a sequence */

sl_status sl_pick_rows(size_t count, sl_units units, size_t most, uint64_t seed, sl_pool *pool,
                       sl_picked *picked, sl_error *error) {
  sl_pool scratch = {0};
  uint32_t *order = SL_ALLOC(&scratch, uint32_t, count);
  uint32_t *leader_after = SL_ALLOC(&scratch, uint32_t, units.count + 1);
  *picked = (sl_picked){.count = sl_min(count, most)};
  picked->rows = SL_ALLOC(pool, uint32_t, picked->count);
  picked->leader_of = SL_ALLOC(pool, uint32_t, picked->count);
  if (scratch.failed || pool->failed) {
    sl_pool_free(&scratch);
    return sl_out_of_memory(error);
  }
  sl_random stream = sl_random_stream(seed, 0);
  sl_random_permutation(&stream, count, order);
  for (size_t drawn = 0, last = picked->count; drawn < picked->count; drawn++) {
    uint32_t *after = &leader_after[(size_t)units.of_row[order[drawn]]];
    const size_t place = *after ? --last : picked->leaders++;
    *after = *after ? *after : (uint32_t)picked->leaders;
    picked->rows[place] = order[drawn];
    picked->leader_of[place] = *after - 1;
  }
  sl_pool_free(&scratch);
  return SL_OK;
}

bool sl_orthonormalise(size_t count, size_t earlier, const double *basis, double *column) {
  sl_vector_affine(count, -sl_vector_mean(count, column), 1, column, column);
  const double before = sl_vector_dot(count, column, column);
  for (const double *other = basis; other < basis + earlier * count; other += count)
    sl_vector_add_scaled(count, -sl_vector_dot(count, other, column) / (double)count, other,
                         column);
  const double after = sl_vector_dot(count, column, column);
  const bool left = after > 1e-9 * before && isfinite(after);
  if (left)
    sl_vector_affine(count, 0, sqrt((double)count / after), column, column);
  else
    sl_vector_fill(count, 0, column);
  return left;
}

double sl_mean_square_product(size_t count, const double *a, const double *b) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++)
    sum += a[i] * a[i] * b[i] * b[i];
  return sum / (double)count;
}

typedef struct {
  sl_rows x;
  const uint32_t *rows;
  const double *quantiles; /* of every rank and half rank */
  sl_sample *sample;
} ranking;

/* Until there are many more rows than pairs, some pairs of Sobol' coordinates are far from even. */
static bool may_be_short_sequence(const sl_sample *sample, sl_rows x, size_t input) {
  return 2 * sample->variables[input].distinct > sample->count && x.count < 16 * x.width * x.width;
}

/* A Sobol' coordinate never stays on one side of its median for three rows; a random one does so a
   quarter of the time. */
static bool in_short_sequence(const sl_sample *sample, sl_rows x, size_t input) {
  const sl_variable *variable = &sample->variables[input];
  const double median = variable->sorted[(sample->count - 1) / 2], *column = x.columns[input];
  const size_t count = sl_min(x.count, MOST_FOLLOWED);
  size_t stays = 0;
  for (size_t row = 2; row < count; row++)
    stays += (column[row] > median) == (column[row - 1] > median) &&
             (column[row] > median) == (column[row - 2] > median);
  return stays <= 2 + count / 25 && may_be_short_sequence(sample, x, input);
}

/* The mean, over some other columns, of min(z^2, 1), where z compares how often the two lie on the
   same side of their medians with how often on different sides. By chance it is 0.52, with an sd
   of 0.4 for one pair. */
static double imbalance(const sl_sample *sample, size_t input, size_t partners) {
  const double *own = sample->variables[input].ranks;
  double sum = 0;
  for (size_t step = 1; step <= partners; step++) {
    const double *other = sample->variables[(input + step) % sample->width].ranks;
    double excess = 0;
    for (size_t row = 0; row < sample->count; row++)
      excess += (own[row] > 0.5) == (other[row] > 0.5) ? 1 : -1;
    sum += fmin(excess * excess / (double)sample->count, 1);
  }
  return sum / (double)partners;
}

/* Sorted rows no longer show their sequence, but most of its pairs still split them evenly. */
static void mark_sorted_sequence(sl_sample *sample, sl_rows x) {
  const size_t partners = sl_min(sample->width - 1, MOST_PARTNERS);
  if (partners == 0 || sample->count < x.count || x.count > MOST_FOLLOWED)
    return;
  const size_t judged = sl_min(sample->width, MOST_PARTNERS);
  double mean = 0;
  for (size_t input = 0; input < judged; input++)
    mean += imbalance(sample, input, partners) / (double)judged;
  if (mean > fmin(0.52 - 3.5 * 0.4 / sqrt((double)(judged * partners) / 2), 0.4))
    return;
  for (size_t input = 0; input < sample->width; input++)
    sample->variables[input].in_sequence |=
        may_be_short_sequence(sample, x, input) && imbalance(sample, input, partners) < 0.52;
}

static sl_status rank_variable(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  const ranking *self = context;
  const size_t count = self->sample->count;
  sl_variable *variable = &self->sample->variables[input];
  uint32_t *order = SL_ALLOC(scratch, uint32_t, count);
  if (!order)
    return sl_out_of_memory(error);
  for (size_t row = 0; row < count; row++)
    variable->values[row] = self->x.columns[input][self->rows ? self->rows[row] : row];
  const sl_status status = sl_order(count, variable->values, order, error);
  if (status != SL_OK)
    return status;
  for (size_t place = 0; place < count; place++)
    variable->sorted[place] = variable->values[order[place]];
  for (size_t from = 0, to = 1; from < count; from = to++, variable->distinct++) {
    while (to < count && variable->sorted[to] == variable->sorted[from])
      to++;
    for (size_t place = from; place < to; place++) {
      variable->ranks[order[place]] = (double)(from + to) / (double)(2 * count);
      variable->scores[order[place]] = self->quantiles[from + to];
    }
  }
  sl_orthonormalise(count, 0, variable->scores, variable->scores);
  variable->in_sequence = in_short_sequence(self->sample, self->x, input);
  return SL_OK;
}

sl_status sl_take_sample(sl_rows x, const bool *categorical, size_t count, const uint32_t *rows,
                         const sl_job *job, sl_pool *pool, sl_sample *sample, sl_error *error) {
  *sample = (sl_sample){count, x.width, SL_ALLOC(pool, sl_variable, x.width)};
  double *quantiles = SL_ALLOC(pool, double, 2 * count);
  double *space = SL_ALLOC(pool, double, 4 * count * x.width);
  if (pool->failed)
    return sl_out_of_memory(error);
  for (size_t half = 1; half < count; half++) {
    quantiles[half] = gsl_cdf_ugaussian_Pinv((double)half / (double)(2 * count));
    quantiles[2 * count - half] = -quantiles[half];
  }
  for (size_t input = 0; input < x.width; input++, space += 4 * count)
    sample->variables[input] = (sl_variable){.values = space,
                                             .sorted = space + count,
                                             .ranks = space + 2 * count,
                                             .scores = space + 3 * count,
                                             .categorical = categorical && categorical[input]};
  const sl_status status =
      sl_parallel(job, x.width, rank_variable, &(ranking){x, rows, quantiles, sample}, error);
  if (status == SL_OK)
    mark_sorted_sequence(sample, x);
  return status;
}
