#include "core/models/oblique/oblique_fit.h"

#include "core/base/linalg.h"
#include "core/base/random.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

enum { BLOCK = SL_FEATURE_BLOCK, MOST_ROWS = 512, MOST_FEATURES = 400, STEPS = 60 };

/* The hyperparameters are the log rates, the directions, and then these two logarithms. */
enum { AMPLITUDE, NOISE, VARIANCES };

typedef struct {
  double centre, scale;
} normal;

static const normal RATE_PRIOR = {-2.5, 2}, PRIORS[VARIANCES] = {{1, 2}, {-8, 5}};
static const double STEP_SIZE = 0.15, JITTER = 1e-8;

typedef struct {
  sl_job job;
  const sl_data *data;
  size_t rows, features, map_size, step;
  double y_mean, y_scale, amplitude;
  double *scaling, *z, *y; /* z has each feature of all the rows */
  double *theta, *gradient, *momentum, *squares;
  double *map, *places, *alpha; /* as of the last step; alpha is K^-1 y */
  double *values, *slopes, *matrix, *pulls;
} oblique_job;

/* K = 1 + amplitude k + noise I. Leaves its inverse in `matrix`. */
static bool condition(oblique_job *self) {
  const size_t rows = self->rows, features = self->features;
  const double *variances = self->theta + self->map_size;
  memcpy(self->map, self->theta, self->map_size * sizeof *self->map);
  sl_vector_exp(features, self->map, self->map);
  sl_oblique_places(features, self->map, rows, rows, self->z, self->places);
  self->amplitude = exp(variances[AMPLITUDE]);
  for (size_t i = 0; i < rows; i++) {
    double *values = self->values + i * rows;
    sl_oblique_compare(features + SL_DIRECTIONS, i + 1, rows, self->places, rows, self->places + i,
                       values, self->slopes + i * rows);
    sl_vector_affine(i + 1, 1, self->amplitude, values, self->matrix + i * rows);
    self->matrix[i * rows + i] += exp(variances[NOISE]) + JITTER * self->amplitude;
  }
  if (!sl_cholesky(rows, self->matrix, rows))
    return false;
  memcpy(self->alpha, self->y, rows * sizeof *self->y);
  sl_cholesky_solve(rows, self->matrix, rows, 1, self->alpha);
  sl_cholesky_invert(rows, self->matrix, rows);
  return true;
}

/* With W = K^-1 - alpha alpha', minus the log likelihood changes by half the sum of W dK. So with
   H = amplitude W k', its slope in place i is 2 sum of H_ij (e_i - e_j). */
static void likelihood_gradient(oblique_job *self) {
  const size_t rows = self->rows, features = self->features, width = features + SL_DIRECTIONS;
  double *by_variance = self->gradient + self->map_size, *h = self->matrix;
  sl_vector_fill(self->map_size + VARIANCES, 0, self->gradient);
  for (size_t i = 0; i < rows; i++) {
    double *row = h + i * rows;
    sl_vector_add_scaled(i + 1, -self->alpha[i], self->alpha, row);
    by_variance[AMPLITUDE] += sl_vector_dot(i, row, self->values + i * rows) + row[i] / 2;
    by_variance[NOISE] += row[i] / 2;
    sl_vector_multiply(i, row, self->slopes + i * rows, row);
    row[i] = 0;
  }
  by_variance[AMPLITUDE] *= self->amplitude;
  by_variance[NOISE] *= exp(self->theta[self->map_size + NOISE]);
  sl_mirror_lower(rows, h, rows);
  for (size_t i = 0; i < rows; i++)
    h[i * rows + i] = -(double)rows * sl_vector_mean(rows, h + i * rows);
  sl_vector_fill(width * rows, 0, self->pulls);
  sl_add_product(width, rows, rows, -2 * self->amplitude, (sl_matrix){self->places, rows, false},
                 (sl_matrix){h, rows, false}, self->pulls, rows);
  for (size_t k = 0; k < features; k++)
    self->gradient[k] = sl_vector_dot(rows, self->pulls + k * rows, self->places + k * rows);
  sl_add_product(SL_DIRECTIONS, features, rows, 1,
                 (sl_matrix){self->pulls + features * rows, rows, false},
                 (sl_matrix){self->z, rows, true}, self->gradient + features, features);
}

static double normal_slope(normal prior, double value) {
  return (value - prior.centre) / (prior.scale * prior.scale);
}

/* The directions cost the root of the number of features, times the sum of each feature's length.
 */
static void add_prior(oblique_job *self) {
  const size_t features = self->features;
  for (size_t k = 0; k < features; k++) {
    self->gradient[k] += normal_slope(RATE_PRIOR, self->theta[k]);
    double square = 1e-4;
    for (size_t at = features + k; at < self->map_size; at += features)
      square += self->theta[at] * self->theta[at];
    for (size_t at = features + k; at < self->map_size; at += features)
      self->gradient[at] += self->theta[at] * sqrt((double)(features - 1) / square);
  }
  for (size_t k = 0; k < VARIANCES; k++)
    self->gradient[self->map_size + k] += normal_slope(PRIORS[k], self->theta[self->map_size + k]);
}

static void move(oblique_job *self) {
  const double count = (double)self->step, size = STEP_SIZE * fmin(1, 2 - 2 * count / STEPS);
  const double renewal = fmax(1 / count, 0.3), slow_renewal = fmax(1 / count, 0.1);
  for (size_t k = 0; k < self->map_size + VARIANCES; k++) {
    const bool is_direction = k >= self->features && k < self->map_size;
    const double slope = self->gradient[k];
    const double scale = is_direction ? 1 / sqrt((double)(self->features - 1)) : 1.5;
    self->momentum[k] += renewal * (slope - self->momentum[k]);
    self->squares[k] += slow_renewal * (slope * slope - self->squares[k]);
    self->theta[k] -= size * scale * self->momentum[k] / (sqrt(self->squares[k]) + 1e-3);
  }
}

static sl_status step(sl_job *job, sl_error *error) {
  oblique_job *self = (oblique_job *)job;
  if (!condition(self))
    return sl_fail(error, SL_NUMERIC, "the oblique process has a singular covariance");
  job->progress = (double)++self->step / STEPS;
  if (self->step == STEPS)
    return SL_DONE;
  likelihood_gradient(self);
  add_prior(self);
  move(self);
  return SL_OK;
}

static void standardise(oblique_job *self) {
  const sl_data *data = self->data;
  sl_choose_scaling(data->x, self->scaling);
  for (size_t first = 0; first < self->rows; first += BLOCK) {
    sl_features(data->inputs, self->scaling, data->x, first, self->pulls);
    for (size_t k = 0; k < self->features; k++)
      memcpy(self->z + k * self->rows + first, self->pulls + k * BLOCK,
             sl_min(BLOCK, self->rows - first) * sizeof *self->z);
  }
  self->y_mean = sl_vector_mean(self->rows, data->y);
  self->y_scale = sqrt(sl_vector_variance(self->rows, data->y));
  for (size_t row = 0; row < self->rows && self->y_scale > 0; row++)
    self->y[row] = (data->y[row] - self->y_mean) / self->y_scale;
}

/* The first direction starts near the slope of the output. */
static void choose_start(oblique_job *self, uint64_t seed) {
  const size_t features = self->features;
  const double each = 1 / sqrt((double)(features - 1));
  sl_random stream = sl_random_stream(seed, 1);
  double *directions = self->theta + features;
  sl_vector_fill(features, log(0.7 * each), self->theta);
  sl_add_matrix_vector(features, self->rows, 1, (sl_matrix){self->z, self->rows, false}, self->y,
                       directions);
  const double length = sqrt(sl_vector_dot(features, directions, directions));
  sl_vector_affine(features, 0, 0.5 / (length + 1e-9), directions, directions);
  for (size_t k = 0; k < SL_DIRECTIONS * features; k++)
    directions[k] += 0.3 * each * sl_random_normal(&stream);
  self->theta[self->map_size + AMPLITUDE] = 0.5;
  self->theta[self->map_size + NOISE] = -3;
}

sl_job *sl_oblique_start(const sl_data *data, uint64_t seed, sl_error *error) {
  const size_t features = sl_feature_count(data->inputs), rows = sl_min(data->x.count, MOST_ROWS);
  if (rows < 2 || features > MOST_FEATURES) {
    sl_fail(error, SL_INVALID, "an oblique process needs 2 rows, and under %d inputs and levels",
            MOST_FEATURES);
    return NULL;
  }
  oblique_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  const size_t width = features + SL_DIRECTIONS;
  self->data = sl_pool_adopt(pool, sl_data_subsample(data, rows, seed, error));
  self->rows = rows;
  self->features = features;
  self->map_size = (1 + SL_DIRECTIONS) * features;
  self->scaling = SL_ALLOC(pool, double, SL_FEATURE_SCALING * data->x.width);
  self->y = SL_ALLOC(pool, double, rows);
  self->alpha = SL_ALLOC(pool, double, rows);
  double **of_theta[] = {&self->theta, &self->gradient, &self->momentum, &self->squares,
                         &self->map};
  for (size_t k = 0; k < sizeof of_theta / sizeof *of_theta; k++)
    *of_theta[k] = SL_ALLOC(pool, double, self->map_size + VARIANCES);
  double **of_rows[] = {&self->z, &self->places, &self->pulls};
  for (size_t k = 0; k < sizeof of_rows / sizeof *of_rows; k++)
    *of_rows[k] = SL_ALLOC(pool, double, sl_max(rows, BLOCK) * width);
  double **of_pairs[] = {&self->values, &self->slopes, &self->matrix};
  for (size_t k = 0; k < sizeof of_pairs / sizeof *of_pairs; k++)
    *of_pairs[k] = SL_ALLOC(pool, double, rows *rows);
  if (!sl_object_checked(self, error))
    return NULL;
  standardise(self);
  choose_start(self, seed);
  return &self->job;
}

sl_oblique *sl_oblique_result(const sl_job *job, sl_error *error) {
  const oblique_job *self = (const oblique_job *)job;
  const size_t scaling = SL_FEATURE_SCALING * self->data->x.width, rows = self->rows;
  const size_t fixed = scaling + self->map_size + 1,
               places = (self->features + SL_DIRECTIONS) * rows;
  sl_pool scratch = {0};
  double *parameters = SL_ALLOC(&scratch, double, fixed + rows + places);
  if (!parameters) {
    sl_out_of_memory(error);
    return NULL;
  }
  memcpy(parameters, self->scaling, scaling * sizeof *parameters);
  memcpy(parameters + scaling, self->map, self->map_size * sizeof *parameters);
  parameters[fixed - 1] =
      self->y_mean + self->y_scale * (double)rows * sl_vector_mean(rows, self->alpha);
  sl_vector_affine(rows, 0, self->y_scale * self->amplitude, self->alpha, parameters + fixed);
  memcpy(parameters + fixed + rows, self->places, places * sizeof *parameters);
  sl_oblique *model = sl_oblique_new(self->data->inputs, fixed + rows + places, parameters, error);
  sl_pool_free(&scratch);
  return model;
}
