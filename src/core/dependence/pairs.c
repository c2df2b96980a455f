/* Two tests a pair. The correlation of normal scores is the most powerful against the usual kind of
   dependence. Neyman's smooth test sums the squared correlations between polynomials of the ranks,
   or indicators of the categories, and so also sees curves, funnels and rings. */
#include "core/dependence/pairs.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

enum { DEGREE = 4, MOST_CONTRASTS = 15, BLOCK = 16 };

static const double LINEAR_PART = 0.78; /* of the false alarms */

/* Each variable's features are its scores, and then those of the smooth test. */
typedef struct {
  const sl_sample *sample;
  size_t *starts;
  double *features;
  sl_pair *pairs;
} testing;

static size_t smooth_count(const sl_variable *variable) {
  return sl_min(variable->distinct - 1, variable->categorical ? MOST_CONTRASTS : DEGREE);
}

/* With more categories than contrasts, several share one. */
static void fill_indicator(const sl_variable *variable, size_t count, size_t contrast,
                           double *out) {
  sl_vector_fill(count, 0, out);
  const size_t classes = smooth_count(variable) + 1;
  for (size_t place = 0, level = 0; place < count; level++) {
    const double value = variable->sorted[place];
    for (size_t row = 0; level % classes == contrast && row < count; row++)
      out[row] += variable->values[row] == value;
    while (place < count && !(variable->sorted[place] > value))
      place++;
  }
}

static sl_status make_features(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  (void)scratch;
  (void)error;
  const testing *self = context;
  const size_t count = self->sample->count;
  const sl_variable *variable = &self->sample->variables[input];
  double *scores = self->features + self->starts[input] * count, *smooth = scores + count;
  if (!variable->categorical || variable->distinct == 2)
    memcpy(scores, variable->scores, count * sizeof *scores);
  for (size_t feature = 0; feature < smooth_count(variable); feature++) {
    double *column = smooth + feature * count;
    if (variable->categorical)
      fill_indicator(variable, count, feature, column);
    else if (feature == 0)
      memcpy(column, variable->ranks, count * sizeof *column);
    else
      sl_vector_multiply(count, smooth, column - count, column);
    sl_orthonormalise(count, feature, smooth, column);
  }
  return SL_OK;
}

/* For normal variables `spikes` is about 1 + 2 R^2. Far more means that a few rows, such as two
   rare events that met, make the fit: the evidence shrinks in proportion. */
double sl_regression_chance(size_t count, size_t regressors, double explained, double spikes) {
  if (count < regressors + 3 || 3 * spikes > (double)count)
    return 1;
  const double excess = fmax(spikes / (1.3 * (1 + 2 * explained)), 1);
  const double chance =
      gsl_cdf_beta_P(pow(fmax(1 - explained, 0.02), 1 / excess),
                     (double)(count - regressors - 1) / 2, (double)regressors / 2);
  return isnan(chance) ? 1 : chance;
}

/* The share of variance that all the smooth features of one variable explain in the ranks of the
   other, or in the best of its categories. */
static double most_explained(const double *correlations, size_t targets, size_t target_stride,
                             size_t features, size_t feature_stride, double count) {
  double most = 0;
  for (size_t i = 1; i <= targets; i++) {
    double share = 0;
    for (size_t j = 1; j < features; j++)
      share += pow(correlations[i * target_stride + j * feature_stride], 2);
    most = fmax(most, 1 - (1 - share) * count / fmax(count - (double)features + 1, 1));
  }
  return most;
}

/* With Joe and Kuo's numbers, n points in p dimensions have no correlation above 2.5 p / n, and
   none above 0.8 once n is 2 p. */
static bool is_excused(const sl_sample *sample, size_t a, size_t b, double correlation) {
  const double ratio = (double)sample->width / (double)sample->count;
  return sample->variables[a].in_sequence && sample->variables[b].in_sequence &&
         (ratio > 0.5 || fabs(correlation) <= fmin(4 * ratio, 0.85));
}

/* `correlations` holds those between the features of a, by rows of `stride`, and of b. */
static sl_pair test_pair(const testing *self, size_t a, size_t b, const double *correlations,
                         size_t stride) {
  const size_t count = self->sample->count;
  const size_t rows = self->starts[a + 1] - self->starts[a];
  const size_t columns = self->starts[b + 1] - self->starts[b];
  const double *of_a = self->features + self->starts[a] * count;
  const double *of_b = self->features + self->starts[b] * count;
  const double n = (double)count, freedom = (double)((rows - 1) * (columns - 1));
  const double linear = correlations[0] * correlations[0];
  double smooth = 0, chance = 1;
  for (size_t i = 1; i < rows; i++)
    for (size_t j = 1; j < columns; j++)
      smooth += correlations[i * stride + j] * correlations[i * stride + j];
  if (n * linear > 5)
    chance = sl_regression_chance(count, 1, linear, sl_mean_square_product(count, of_a, of_b)) /
             LINEAR_PART;
  if (n * smooth > freedom + 3 * sqrt(2 * freedom)) {
    double statistic = 0; /* each term over its own variance, where that is the larger */
    for (size_t i = 1; i < rows; i++)
      for (size_t j = 1; j < columns; j++)
        statistic += n * correlations[i * stride + j] * correlations[i * stride + j] /
                     fmax(sl_mean_square_product(count, of_a + i * count, of_b + j * count), 1);
    chance = fmin(chance, gsl_cdf_chisq_Q(statistic, freedom) / (1 - LINEAR_PART));
  }
  const sl_variable *variables = self->sample->variables;
  const size_t ranks_of_a = variables[a].categorical ? rows - 1 : sl_min(rows - 1, 1);
  const size_t ranks_of_b = variables[b].categorical ? columns - 1 : sl_min(columns - 1, 1);
  const double explained = fmax(most_explained(correlations, ranks_of_a, stride, columns, 1, n),
                                most_explained(correlations, ranks_of_b, 1, rows, stride, n));
  return (sl_pair){.closeness = (float)sqrt(fmin(fmax(linear, explained), 1)),
                   .chance = (float)fmin(chance, 1),
                   .strength = (float)sqrt(fmin(fmax(linear, smooth - freedom / n), 1)),
                   .correlation = (float)correlations[0],
                   .excused = is_excused(self->sample, a, b, correlations[0])};
}

static sl_status test_block(void *context, size_t block, sl_pool *scratch, sl_error *error) {
  const testing *self = context;
  const size_t count = self->sample->count, width = self->sample->width;
  const size_t from = block * BLOCK, to = sl_min(from + BLOCK, width), *starts = self->starts;
  const size_t rows = starts[to] - starts[from], columns = starts[to];
  double *correlations = SL_ALLOC(scratch, double, rows *columns);
  if (!correlations)
    return sl_out_of_memory(error);
  sl_add_product(rows, columns, count, 1 / (double)count,
                 (sl_matrix){self->features + starts[from] * count, count, false},
                 (sl_matrix){self->features, count, true}, correlations, columns);
  for (size_t a = from; a < to; a++)
    for (size_t b = 0; b < a; b++)
      self->pairs[a * width + b] = self->pairs[b * width + a] = test_pair(
          self, a, b, correlations + (starts[a] - starts[from]) * columns + starts[b], columns);
  return SL_OK;
}

sl_status sl_test_pairs(const sl_sample *sample, const sl_job *job, sl_pair *pairs,
                        sl_error *error) {
  sl_pool pool = {0};
  testing self = {sample, SL_ALLOC(&pool, size_t, sample->width + 1), NULL, pairs};
  for (size_t input = 0; self.starts && input < sample->width; input++)
    self.starts[input + 1] = self.starts[input] + 1 + smooth_count(&sample->variables[input]);
  if (self.starts)
    self.features = SL_ALLOC(&pool, double, self.starts[sample->width] * sample->count);
  sl_status status = pool.failed ? sl_out_of_memory(error)
                                 : sl_parallel(job, sample->width, make_features, &self, error);
  if (status == SL_OK)
    status = sl_parallel(job, sl_blocks(sample->width, BLOCK), test_block, &self, error);
  sl_pool_free(&pool);
  return status;
}
