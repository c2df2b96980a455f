#include "core/models/network/network_fit.h"

#include "core/base/kernel.h"
#include "core/base/linalg.h"
#include "core/base/random.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

enum { BLOCK = SL_FEATURE_BLOCK, LAYERS = SL_NETWORK_LAYERS, UNITS = SL_LAYER_UNITS };
enum { MOST_ROWS = 65536, MOST_FEATURES = 400 };

static const double STEPS_A_ROOT = 40; /* of the number of rows */
static const double RATE = 0.04, RENEWAL = 0.01, FIRST_SIZE = 1.5, SPARSITY = 10;

typedef struct {
  sl_job job;
  const sl_data *data;
  sl_random stream;
  size_t features, size, steps, step;
  double y_mean, y_scale, noise;
  double *scaling, *z; /* z has the features of all rows, block after block */
  uint32_t *order;
  double *weights, *gradient, *momentum, *squares;
  double *values, *slopes, *pulls; /* of a batch; a pull is the slope of the cost in a value */
} network_job;

/* Fills in the features of some rows, and their standardised outputs. */
static void gather(network_job *self, const uint32_t *rows, size_t count, double *y) {
  for (size_t i = 0; i < count; i++) {
    const double *z = self->z + rows[i] / BLOCK * BLOCK * self->features + rows[i] % BLOCK;
    for (size_t k = 0; k < self->features; k++)
      self->values[k * BLOCK + i] = z[k * BLOCK];
    y[i] = self->y_scale > 0 ? (self->data->y[rows[i]] - self->y_mean) / self->y_scale : 0;
  }
}

SL_KERNEL(pull_units,
          (size_t count, const double *to_output, const double *errors, const double *slopes,
           double *pulls),
          (count, to_output, errors, slopes, pulls)) {
  for (size_t unit = 0; unit < UNITS; unit++, slopes += BLOCK, pulls += BLOCK)
#pragma omp simd
    for (size_t i = 0; i < count; i++)
      pulls[i] = (pulls[i] + to_output[unit] * errors[i]) * slopes[i];
}

/* The gradient of half the batch's mean squared error. */
static void propagate_back(network_job *self, size_t count, const double *errors) {
  const size_t features = self->features, last = sl_weights_before(features, LAYERS);
  const size_t width = sl_values_before(features, LAYERS);
  const double share = 1 / (double)count;
  sl_vector_fill(self->size, 0, self->gradient);
  sl_vector_fill((width - features) * BLOCK, 0, self->pulls + features * BLOCK);
  sl_add_matrix_vector(width, count, share, (sl_matrix){self->values, BLOCK, false}, errors,
                       self->gradient + last);
  for (size_t layer = LAYERS; layer-- > 0;) {
    const size_t before = sl_values_before(features, layer);
    const size_t first = sl_weights_before(features, layer);
    double *pulls = self->pulls + before * BLOCK;
    pull_units(count, self->weights + last + before, errors, self->slopes + before * BLOCK, pulls);
    sl_add_product(UNITS, before, count, share, (sl_matrix){pulls, BLOCK, false},
                   (sl_matrix){self->values, BLOCK, true}, self->gradient + first, before);
    sl_add_product(before - features, count, UNITS, 1,
                   (sl_matrix){self->weights + first + features, before, true},
                   (sl_matrix){pulls, BLOCK, false}, self->pulls + features * BLOCK, BLOCK);
  }
}

/* The prior's cost is half the sum of the weights' squares, plus the length of each feature's
   weights, so that those of an idle input go to 0 together. */
static void add_prior(network_job *self) {
  const size_t features = self->features, units = (size_t)LAYERS * UNITS;
  const double strength = self->noise / (double)self->data->x.count;
  sl_vector_add_scaled(self->size, strength, self->weights, self->gradient);
  double pull[MOST_FEATURES];
  sl_vector_fill(features, 1e-6, pull);
  for (size_t unit = 0, at = 0; unit < units; at += sl_values_before(features, unit++ / UNITS))
    for (size_t k = 1; k < features; k++)
      pull[k] += self->weights[at + k] * self->weights[at + k];
  for (size_t k = 1; k < features; k++)
    pull[k] = SPARSITY * strength / sqrt(pull[k]);
  for (size_t unit = 0, at = 0; unit < units; at += sl_values_before(features, unit++ / UNITS))
    for (size_t k = 1; k < features; k++)
      self->gradient[at + k] += pull[k] * self->weights[at + k];
}

SL_KERNEL(move, (network_job * self, double rate, double renewal), (self, rate, renewal)) {
  double *weights = self->weights, *momentum = self->momentum, *squares = self->squares;
  const double *gradient = self->gradient;
#pragma omp simd
  for (size_t k = 0; k < self->size; k++) {
    momentum[k] += 0.1 * (gradient[k] - momentum[k]);
    squares[k] += renewal * (gradient[k] * gradient[k] - squares[k]);
    weights[k] -= rate * momentum[k] / sqrt(squares[k] + 1e-20);
  }
}

/* One pass over the rows, in a new order. The rate rises briefly, and then falls to 0. */
static sl_status step(sl_job *job, sl_error *error) {
  (void)error;
  network_job *self = (network_job *)job;
  const size_t rows = self->data->x.count, count = sl_min(BLOCK, rows);
  sl_random_permutation(&self->stream, rows, self->order);
  for (size_t first = 0; first + count <= rows && self->step < self->steps; first += count) {
    double y[BLOCK], errors[BLOCK];
    gather(self, self->order + first, count, y);
    sl_network_block(self->features, self->weights, count, self->values, self->slopes, errors);
    sl_vector_add_scaled(count, -1, y, errors);
    const double renewal = fmax(1 / (double)++self->step, RENEWAL);
    self->noise += renewal * (sl_vector_dot(count, errors, errors) / (double)count - self->noise);
    propagate_back(self, count, errors);
    add_prior(self);
    job->progress = (double)self->step / (double)self->steps;
    move(self, RATE * fmin(20 * job->progress, 1 - job->progress), renewal);
  }
  return self->step < self->steps ? SL_OK : SL_DONE;
}

static void draw_weights(network_job *self) {
  double *weights = self->weights;
  for (size_t layer = 0; layer < LAYERS; layer++) {
    const size_t before = sl_values_before(self->features, layer);
    for (size_t k = 0; k < UNITS * before; k++)
      *weights++ = FIRST_SIZE * sl_random_normal(&self->stream) / sqrt((double)before);
  }
}

sl_job *sl_network_start(const sl_data *data, const sl_network_options *options, sl_error *error) {
  const size_t features = sl_feature_count(data->inputs), rows = sl_min(data->x.count, MOST_ROWS);
  if (rows <= features || features > MOST_FEATURES) {
    sl_fail(error, SL_INVALID,
            "a network needs more rows than inputs and levels, and under %d of those",
            MOST_FEATURES);
    return NULL;
  }
  network_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  self->data = sl_pool_adopt(pool, sl_data_subsample(data, rows, options->seed, error));
  self->stream = sl_random_stream(options->seed, 1);
  self->features = features;
  self->size = sl_network_size(features);
  self->steps = options->steps > 0 ? options->steps : (size_t)(STEPS_A_ROOT * sqrt((double)rows));
  self->scaling = SL_ALLOC(pool, double, SL_FEATURE_SCALING * data->x.width);
  self->z = SL_ALLOC(pool, double, BLOCK *sl_blocks(rows, BLOCK) * features);
  self->order = SL_ALLOC(pool, uint32_t, rows);
  double **of_weights[] = {&self->weights, &self->gradient, &self->momentum, &self->squares};
  for (size_t k = 0; k < sizeof of_weights / sizeof *of_weights; k++)
    *of_weights[k] = SL_ALLOC(pool, double, self->size);
  double **of_batch[] = {&self->values, &self->slopes, &self->pulls};
  for (size_t k = 0; k < sizeof of_batch / sizeof *of_batch; k++)
    *of_batch[k] = SL_ALLOC(pool, double, sl_values_before(features, LAYERS) * BLOCK);
  if (!sl_object_checked(self, error))
    return NULL;
  sl_choose_scaling(self->data->x, self->scaling);
  for (size_t first = 0; first < rows; first += BLOCK)
    sl_features(data->inputs, self->scaling, self->data->x, first, self->z + first * features);
  self->y_mean = sl_vector_mean(rows, self->data->y);
  self->y_scale = sqrt(sl_vector_variance(rows, self->data->y));
  draw_weights(self);
  return &self->job;
}

sl_network *sl_network_result(const sl_job *job, sl_error *error) {
  const network_job *self = (const network_job *)job;
  const size_t scaling = SL_FEATURE_SCALING * self->data->x.width;
  sl_pool scratch = {0};
  double *parameters = SL_ALLOC(&scratch, double, scaling + self->size);
  if (!parameters) {
    sl_out_of_memory(error);
    return NULL;
  }
  memcpy(parameters, self->scaling, scaling * sizeof *parameters);
  memcpy(parameters + scaling, self->weights, self->size * sizeof *parameters);
  double *to_output = parameters + scaling + sl_weights_before(self->features, LAYERS);
  sl_vector_affine(sl_values_before(self->features, LAYERS), 0, self->y_scale, to_output,
                   to_output);
  to_output[0] += self->y_mean;
  sl_network *model = sl_network_new(self->data->inputs, scaling + self->size, parameters, error);
  sl_pool_free(&scratch);
  return model;
}
