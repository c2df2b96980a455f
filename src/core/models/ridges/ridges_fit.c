#include "core/models/ridges/ridges_fit.h"

#include "core/base/linalg.h"
#include "core/base/random.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

enum { BLOCK = SL_FEATURE_BLOCK, MOST_ROWS = 8192, MOST_WEIGHTS = 2000, UPDATE_PERIOD = 4 };

typedef struct {
  sl_job job;
  const sl_data *data;
  size_t rows, features, units, size, iterations, iteration;
  double y_mean, y_scale;
  double *scaling, *z, *y; /* z and y are standardised, in whole blocks padded with zeros */
  double *weights, *trial, *gradient, *precision;
  double *gram, *factor, *jacobian;
  double *feature_precision; /* of each component of the units' directions */
  double noise, damping, squares;
} ridges_job;

static size_t unit_start(const ridges_job *self, size_t unit) {
  return self->features + unit * (self->features + 2);
}

/* The sum of squared residuals; when `linearise`, also J'J and J'r. */
static double residual_squares(ridges_job *self, const double *weights, bool linearise) {
  double squares = 0, residuals[BLOCK];
  if (linearise) {
    sl_vector_fill(self->size * self->size, 0, self->gram);
    sl_vector_fill(self->size, 0, self->gradient);
  }
  for (size_t first = 0; first < self->rows; first += BLOCK) {
    const size_t count = sl_min(BLOCK, self->rows - first);
    sl_ridge_block(self->features, self->units, weights, self->z + first * self->features,
                   residuals, linearise ? self->jacobian : NULL);
    sl_vector_affine(count, 0, -1, residuals, residuals);
    sl_vector_add_scaled(count, 1, self->y + first, residuals);
    squares += sl_vector_dot(count, residuals, residuals);
    if (!linearise)
      continue;
    sl_add_row_products(self->size, count, 1, self->jacobian, BLOCK, self->gram, self->size);
    sl_add_matrix_vector(self->size, count, 1, (sl_matrix){self->jacobian, BLOCK, false}, residuals,
                         self->gradient);
  }
  return squares;
}

static double penalty(const ridges_job *self, const double *weights) {
  double sum = 0;
  for (size_t k = 0; k < self->size; k++)
    sum += self->precision[k] * weights[k] * weights[k];
  return self->noise * sum;
}

/* Damping is relative to each weight's prior, so that idle inputs stay idle. */
static bool factorise(ridges_job *self, double damping) {
  memcpy(self->factor, self->gram, self->size * self->size * sizeof *self->gram);
  for (size_t k = 0; k < self->size; k++)
    self->factor[k * self->size + k] += (self->noise + damping) * self->precision[k] + 1e-11;
  return sl_cholesky(self->size, self->factor, self->size);
}

static void descend(ridges_job *self) {
  const double before = self->squares + penalty(self, self->weights);
  for (int attempt = 0; attempt < 12; attempt++, self->damping *= 4) {
    if (!factorise(self, self->damping))
      continue;
    for (size_t k = 0; k < self->size; k++)
      self->trial[k] = self->gradient[k] - self->noise * self->precision[k] * self->weights[k];
    sl_cholesky_solve(self->size, self->factor, self->size, 1, self->trial);
    sl_vector_add_scaled(self->size, 1, self->weights, self->trial);
    if (residual_squares(self, self->trial, false) + penalty(self, self->trial) < before) {
      memcpy(self->weights, self->trial, self->size * sizeof *self->trial);
      self->damping = fmax(self->damping / (attempt == 0 ? 3 : 1), 1e-3 * self->noise);
      return;
    }
  }
  self->damping = self->noise;
}

/* MacKay's update of a prior shared by `count` weights, `stride` apart: the factor that makes their
   squares, in units of the prior, add up to the number of them that the data determine. */
static double evidence_ratio(const ridges_job *self, const double *determined, size_t first,
                             size_t count, size_t stride) {
  double wanted = 0.3, found = 0.3; /* a weak pull towards no change */
  for (size_t k = first; count-- > 0; k += stride) {
    wanted += determined[k];
    found += self->precision[k] * self->weights[k] * self->weights[k];
  }
  return fmin(fmax(wanted / found, 0.25), 4);
}

static void spread_priors(ridges_job *self) {
  for (size_t unit = 0; unit < self->units; unit++)
    for (size_t k = 0; k < self->features; k++)
      self->precision[unit_start(self, unit) + k] = self->feature_precision[k];
}

static void update_priors(ridges_job *self) {
  if (!factorise(self, 0))
    return;
  sl_invert_lower(self->size, self->factor, self->size);
  double *determined = self->trial, total = 0;
  sl_vector_fill(self->size, 0, determined);
  for (size_t row = 0; row < self->size; row++)
    for (size_t k = 0; k <= row; k++)
      determined[k] += self->factor[row * self->size + k] * self->factor[row * self->size + k];
  for (size_t k = 0; k < self->size; k++)
    total += determined[k] = fmax(1 - self->noise * self->precision[k] * determined[k], 0);

  const size_t features = self->features, stride = features + 2;
  for (size_t k = 0; k < features; k++) {
    self->feature_precision[k] *=
        evidence_ratio(self, determined, features + k, self->units, stride);
    if (k > 0)
      self->precision[k] *= evidence_ratio(self, determined, k, 1, 1);
  }
  const double bends = evidence_ratio(self, determined, 2 * features, self->units, stride);
  const double steps = evidence_ratio(self, determined, 2 * features + 1, self->units, stride);
  spread_priors(self);
  for (size_t unit = 0; unit < self->units; unit++) {
    self->precision[unit_start(self, unit) + features] *= bends;
    self->precision[unit_start(self, unit) + features + 1] *= steps;
  }
  const double freedom = fmax((double)self->rows - total, 0.1 * (double)self->rows);
  self->noise = fmax(self->squares / freedom, 1e-10);
}

static sl_status step(sl_job *job, sl_error *error) {
  (void)error;
  ridges_job *self = (ridges_job *)job;
  self->squares = residual_squares(self, self->weights, true);
  if (self->iteration >= 2 * (size_t)UPDATE_PERIOD && self->iteration % UPDATE_PERIOD == 0)
    update_priors(self);
  descend(self);
  job->progress = (double)++self->iteration / (double)self->iterations;
  /* With more features than rows any fit is soon exact, long before the priors have settled. */
  const bool exact = self->squares < 1e-9 * (double)self->rows && self->features < self->rows;
  return exact || self->iteration >= self->iterations ? SL_DONE : SL_OK;
}

static void standardise(ridges_job *self) {
  const sl_data *data = self->data;
  for (size_t first = 0; first < self->rows; first += BLOCK)
    sl_features(data->inputs, self->scaling, data->x, first, self->z + first * self->features);
  self->y_mean = sl_vector_mean(self->rows, data->y);
  self->y_scale = sqrt(sl_vector_variance(self->rows, data->y));
  for (size_t row = 0; row < self->rows && self->y_scale > 0; row++)
    self->y[row] = (data->y[row] - self->y_mean) / self->y_scale;
}

static void draw_weights(ridges_job *self, uint64_t seed) {
  sl_random stream = sl_random_stream(seed, 1);
  sl_vector_fill(self->size, 1, self->precision);
  sl_vector_fill(self->features, (double)self->features, self->feature_precision);
  self->feature_precision[0] = 1;
  spread_priors(self);
  for (size_t unit = 0; unit < self->units; unit++)
    for (size_t k = unit_start(self, unit); k < unit_start(self, unit) + self->features; k++)
      self->weights[k] = sl_random_normal(&stream) / sqrt(self->precision[k]);
  self->noise = 0.01;
  self->damping = 10;
}

/* Makes the weights give offset + scale * f. */
static void rescale_output(const ridges_job *self, double offset, double scale, double *weights) {
  sl_vector_affine(self->features, 0, scale, weights, weights);
  weights[0] += offset;
  for (size_t unit = 0; unit < self->units; unit++) {
    double *heights = weights + unit_start(self, unit) + self->features;
    sl_vector_affine(2, 0, scale, heights, heights);
  }
}

/* Takes over a fit's weights, with priors as wide as they are. */
static void resume(ridges_job *self, const double *weights) {
  memcpy(self->weights, weights, self->size * sizeof *weights);
  rescale_output(self, -self->y_mean, 1, self->weights);
  rescale_output(self, 0, self->y_scale > 0 ? 1 / self->y_scale : 0, self->weights);
  for (size_t k = 0; k < self->features; k++) {
    double squares = 1e-6;
    for (size_t unit = 0; unit < self->units; unit++)
      squares += pow(self->weights[unit_start(self, unit) + k], 2);
    self->feature_precision[k] = (double)self->units / squares;
  }
  spread_priors(self);
  self->noise = fmax(residual_squares(self, self->weights, false) / (double)self->rows, 1e-10);
  self->damping = 100 * self->noise;
}

sl_job *sl_ridges_start(const sl_data *data, const sl_ridges_options *options, sl_error *error) {
  const size_t features = sl_feature_count(data->inputs);
  const size_t rows = sl_min(data->x.count, MOST_ROWS);
  const size_t usual_size = (size_t)fmin(9 * sqrt((double)rows), 320);
  const size_t scaling = SL_FEATURE_SCALING * data->x.width;
  const sl_ridges *start = options->start;
  if (start && (start->model.inputs->count != data->x.width ||
                sl_feature_count(start->model.inputs) != features))
    start = NULL;
  size_t units = options->units > 0 ? options->units : sl_max(usual_size / (features + 2), 3);
  if (start)
    units = (start->parameter_count - scaling - features) / (features + 2);
  const size_t size = features + units * (features + 2), padded = BLOCK * sl_blocks(rows, BLOCK);
  if (rows < 2) {
    sl_fail(error, SL_INVALID, "ridges need at least 2 rows");
    return NULL;
  }
  if (size > MOST_WEIGHTS) {
    sl_fail(error, SL_INVALID, "%zu ridges on %zu inputs need %zu weights, and the limit is %d",
            units, data->x.width, size, MOST_WEIGHTS);
    return NULL;
  }
  ridges_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  self->data = sl_pool_adopt(pool, sl_data_subsample(data, rows, options->seed, error));
  self->rows = rows;
  self->features = features;
  self->units = units;
  self->size = size;
  self->iterations = options->iterations;
  self->scaling = SL_ALLOC(pool, double, scaling);
  self->z = SL_ALLOC(pool, double, padded *features);
  self->y = SL_ALLOC(pool, double, padded);
  self->weights = SL_ALLOC(pool, double, size);
  self->trial = SL_ALLOC(pool, double, size);
  self->gradient = SL_ALLOC(pool, double, size);
  self->precision = SL_ALLOC(pool, double, size);
  self->gram = SL_ALLOC(pool, double, size *size);
  self->factor = SL_ALLOC(pool, double, size *size);
  self->jacobian = SL_ALLOC(pool, double, size *BLOCK);
  self->feature_precision = SL_ALLOC(pool, double, features);
  if (!sl_object_checked(self, error))
    return NULL;
  if (start)
    memcpy(self->scaling, start->parameters, scaling * sizeof *self->scaling);
  else
    sl_choose_scaling(self->data->x, self->scaling);
  standardise(self);
  draw_weights(self, options->seed);
  if (start)
    resume(self, start->parameters + scaling);
  return &self->job;
}

sl_ridges *sl_ridges_result(const sl_job *job, size_t *units, sl_error *error) {
  const ridges_job *self = (const ridges_job *)job;
  const size_t scaling = SL_FEATURE_SCALING * self->data->x.width;
  sl_pool scratch = {0};
  double *parameters = SL_ALLOC(&scratch, double, scaling + self->size);
  if (!parameters) {
    sl_out_of_memory(error);
    return NULL;
  }
  double *weights = parameters + scaling;
  memcpy(parameters, self->scaling, scaling * sizeof *parameters);
  memcpy(weights, self->weights, self->size * sizeof *weights);
  rescale_output(self, self->y_mean, self->y_scale, weights);
  sl_ridges *model = sl_ridges_new(self->data->inputs, scaling + self->size, parameters, error);
  sl_pool_free(&scratch);
  *units = self->units;
  return model;
}
