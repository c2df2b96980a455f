#include "core/models/posterior/likelihood.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/models/gp/pair.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

enum { LANES = 4, WORK_ROWS = 5, GIBBS_SWEEPS = 3 };

/* Shares of the prior's variance. Without the second, a censored row could hardly move. */
static const double JITTER = 1e-10, CENSORED_NOISE = 0.01;

static const double LARGEST_ODDS = 1e6, SMALLEST_ODDS = 1e-9, FASTEST_RATE = 3.5;

sl_conditioned sl_conditioned_room(const sl_evidence *evidence, sl_pool *pool) {
  const size_t count = evidence->data->x.count, stride = LANES * sl_blocks(count, LANES);
  const size_t width = evidence->prior.width;
  return (sl_conditioned){.evidence = evidence,
                          .count = count,
                          .stride = stride,
                          .kernels = SL_ALLOC(pool, sl_input_kernel, width),
                          .excess = SL_ALLOC(pool, double, count),
                          .z = SL_ALLOC(pool, double, count),
                          .alpha = SL_ALLOC(pool, double, count),
                          .matrix = SL_ALLOC(pool, double, count *stride),
                          .product = SL_ALLOC(pool, double, count *stride),
                          .places = SL_ALLOC(pool, double, width *SL_PLACE_ROWS *stride),
                          .work = SL_ALLOC(pool, double, WORK_ROWS *stride)};
}

static sl_input_kernel kernel_at(sl_gp_axis axis, const double *theta, const double *own) {
  double *traits = axis.traits;
  traits[SL_RATE] = fmin(own[SL_OWN_RATE], FASTEST_RATE);
  for (size_t k = 0; k <= SL_MATERN1 - SL_MATERN5; k++)
    traits[SL_MATERN5 + k] = theta[SL_ALL_MATERN5 + k] + own[SL_OWN_ROUGHNESS];
  memcpy(traits + SL_FIRST_BEND, own + SL_OWN_BEND, SL_OWN_BENDS * sizeof *own);
  traits[SL_SHARE] = SL_NO_CONSTANT;
  sl_input_kernel kernel = {.axis = axis, .mixture = sl_gp_axis_mixture(&axis)};
  kernel.joined = 1 / (1 + exp(-own[SL_OWN_JOINING]));
  kernel.reach = axis.categorical ? 1 : 1 / (1 + 9 * exp(-2 * traits[SL_RATE]));
  const double size = exp(own[SL_OWN_RELEVANCE]) / kernel.reach;
  const double odds =
      fmin(fmax(size * kernel.joined * exp(-theta[SL_ALL_AMPLITUDE]), SMALLEST_ODDS), LARGEST_ODDS);
  kernel.weight = odds / (1 + odds);
  kernel.alone = size * (1 - kernel.joined);
  kernel.axis.traits[SL_SHARE] = log(odds * kernel.mixture.smooth);
  return kernel;
}

static sl_places places_of(const sl_conditioned *fit, size_t k) {
  return (sl_places){fit->places + k * SL_PLACE_ROWS * fit->stride, fit->stride};
}

/* The loops over pairs take whole vectors, up to the diagonal or a little past it. */
static inline size_t row_length(size_t row) {
  return LANES * (row / LANES + 1);
}

SL_KERNEL(add_input,
          (const sl_input_kernel *kernel, size_t count, sl_places places, double *product,
           double *sum),
          (kernel, count, places, product, sum)) {
  const sl_mixture mix = kernel->mixture;
  const double weight = kernel->weight, alone = kernel->alone;
  for (size_t i = 0; i < count; i++, product += places.stride, sum += places.stride) {
    double room[SL_PLACE_ROWS];
    const sl_places own = sl_single_place(places, i, room);
    const size_t length = row_length(i);
    if (kernel->axis.categorical) {
      for (size_t j = 0; j < length; j++) {
        product[j] *= room[SL_WARPED] == places.values[j] ? 1 : 1 - weight;
        sum[j] += room[SL_WARPED] == places.values[j] ? alone : 0;
      }
      continue;
    }
#pragma omp simd
    for (size_t j = 0; j < length; j++) {
      const double c = sl_compare(mix, own, 0, places, j).value;
      product[j] *= 1 - weight + weight * c;
      sum[j] += alone * c;
    }
  }
}

double sl_row_noise(const sl_conditioned *fit, size_t row) {
  return fit->noise + fit->jitter + (fit->evidence->warp.beyond[row] ? CENSORED_NOISE : 0);
}

static void fill_covariance(sl_conditioned *fit, const double *theta) {
  const sl_evidence *evidence = fit->evidence;
  const size_t count = fit->count, stride = fit->stride;
  fit->amplitude = exp(theta[SL_ALL_AMPLITUDE]);
  fit->noise = exp(theta[SL_ALL_NOISE]);
  fit->cluster = evidence->clusters ? exp(theta[SL_ALL_CLUSTER]) : 0;
  sl_vector_fill(count * stride, fit->amplitude, fit->product);
  sl_vector_fill(count * stride, SL_MEAN_VARIANCE, fit->matrix);
  for (size_t k = 0; k < evidence->prior.width; k++) {
    const sl_gp_axis *axis = &evidence->axes[k];
    const sl_places places = places_of(fit, k);
    fit->kernels[k] = kernel_at(*axis, theta, theta + SL_ALL_SIZE + k * SL_OWN_SIZE);
    memcpy(places.values, evidence->data->x.columns[axis->input], count * sizeof(double));
    sl_gp_axis_place(&fit->kernels[k].axis, count, places);
    add_input(&fit->kernels[k], count, places, fit->product, fit->matrix);
  }
  sl_vector_add_scaled(count * stride, 1, fit->product, fit->matrix);
  fit->jitter = JITTER * fit->matrix[0];
  for (size_t i = 0; i < count; i++) {
    fit->matrix[i * stride + i] += sl_row_noise(fit, i);
    for (size_t j = 0; evidence->clusters && j <= i; j++)
      fit->matrix[i * stride + j] +=
          evidence->clusters[i] == evidence->clusters[j] ? fit->cluster : 0;
  }
}

static double latent_values(const sl_conditioned *fit, const double *settings, double *z) {
  const double log_jacobian = sl_warp_values(&fit->evidence->warp, settings, z, fit->work);
  sl_vector_add_scaled(fit->count, 1, fit->excess, z);
  return log_jacobian;
}

double sl_condition_at(sl_conditioned *fit, const double *theta) {
  const size_t count = fit->count;
  fill_covariance(fit, theta);
  if (sl_job_cancelled(fit->evidence->job) || !sl_cholesky(count, fit->matrix, fit->stride))
    return INFINITY;
  fit->log_jacobian = latent_values(fit, theta + SL_ALL_WARP, fit->z);
  memcpy(fit->alpha, fit->z, count * sizeof(double));
  sl_cholesky_solve(count, fit->matrix, fit->stride, 1, fit->alpha);
  const double cost = sl_vector_dot(count, fit->z, fit->alpha) / 2 +
                      sl_cholesky_log_det(count, fit->matrix, fit->stride) / 2 - fit->log_jacobian;
  return isfinite(cost) ? cost : INFINITY;
}

void sl_conditioned_invert(sl_conditioned *fit) {
  sl_cholesky_invert(fit->count, fit->matrix, fit->stride);
  sl_mirror_lower(fit->count, fit->matrix, fit->stride);
}

/* Given the others, a latent value is normal, cut at its threshold. The first sweep draws it anew.
   The rest move it to the opposite quantile, which mixes faster (Neal, 1998). */
void sl_redraw_censored(sl_conditioned *fit, sl_random *stream) {
  const signed char *beyond = fit->evidence->warp.beyond;
  for (size_t sweep = 0; sweep < GIBBS_SWEEPS; sweep++)
    for (size_t row = 0; row < fit->count; row++) {
      if (!beyond[row])
        continue;
      const double *precisions = fit->matrix + row * fit->stride, side = beyond[row];
      const double sd = 1 / sqrt(precisions[row]), now = side * fit->alpha[row] * sd;
      const double cut = now - side * fit->excess[row] / sd, mass = gsl_cdf_ugaussian_Q(cut);
      const double tail =
          sweep == 0 ? mass * sl_random_unit(stream) : mass - gsl_cdf_ugaussian_Q(now);
      if (!(tail > 1e-12 * mass && tail < 1))
        continue;
      const double moved = side * sd * (fmax(gsl_cdf_ugaussian_Qinv(tail), cut) - now);
      fit->excess[row] += moved;
      fit->z[row] += moved;
      sl_vector_add_scaled(fit->count, moved, precisions, fit->alpha);
    }
}

/* Sums over the pairs of W dK, in which one thing changes: w and a; then c by itself, by each rough
   part, and by the rate and the bends. */
enum { BY_WEIGHT, BY_ALONE, BY_VALUE, BY_MATERN, BY_RATE = BY_MATERN + 3, BY_BEND };
enum { SLOPES = BY_BEND + SL_OWN_BENDS };

/* A row takes two loops, since one would wait on two divisions in turn. */
SL_KERNEL(sum_slopes, (const sl_conditioned *fit, size_t k, double *out), (fit, k, out)) {
  const sl_mixture mix = fit->kernels[k].mixture;
  const double w = fit->kernels[k].weight, a = fit->kernels[k].alone;
  const sl_places places = places_of(fit, k);
  const size_t stride = fit->stride;
  double *values = fit->work, *slopes = values + stride, *rough = slopes + stride;
  sl_quad sums[SLOPES] = {{0}};
  for (size_t i = 0; i < fit->count; i++) {
    double room[SL_PLACE_ROWS];
    const sl_places own = sl_single_place(places, i, room);
    const size_t length = row_length(i);
#pragma omp simd
    for (size_t j = 0; j < length; j++) {
      const sl_kernel_pair c = sl_compare(mix, own, 0, places, j);
      values[j] = c.value;
      slopes[j] = c.slope;
      rough[j] = c.matern5;
      rough[stride + j] = c.matern3;
      rough[2 * stride + j] = c.matern1;
    }
#define AT(row) (*(const sl_quad *)((row) + j))
    for (size_t j = 0; j < length; j += LANES) {
      const sl_quad c = AT(values), weights = AT(fit->matrix + i * stride);
      const sl_quad others = AT(fit->product + i * stride) / (1 - w + w * c);
      const sl_quad by_c = w * others + a * weights, slope = by_c * AT(slopes);
      sums[BY_WEIGHT] += others * (c - 1);
      sums[BY_ALONE] += weights * c;
      sums[BY_VALUE] += by_c * c;
#pragma GCC unroll 4
      for (size_t part = 0; part < 3; part++)
        sums[BY_MATERN + part] += by_c * AT(rough + part * stride);
      sums[BY_RATE] += slope * (room[SL_WARPED] - AT(places.values));
#pragma GCC unroll 4
      for (size_t row = SL_FIRST_SHAPE; row < SL_FIRST_SHAPE + SL_OWN_BENDS; row++)
        sums[BY_BEND + row - SL_FIRST_SHAPE] += slope * (room[row] - AT(sl_place_row(places, row)));
    }
  }
#pragma GCC unroll 16
  for (size_t sum = 0; sum < SLOPES; sum++)
    out[sum] = (sums[sum][0] + sums[sum][1]) + (sums[sum][2] + sums[sum][3]);
}

static void sum_level_slopes(const sl_conditioned *fit, size_t k, double *out) {
  const double *levels = places_of(fit, k).values, w = fit->kernels[k].weight;
  for (size_t i = 0; i < fit->count; i++)
    for (size_t j = 0; j <= i; j++)
      if (levels[i] == levels[j])
        out[BY_ALONE] += fit->matrix[i * fit->stride + j];
      else
        out[BY_WEIGHT] -= fit->product[i * fit->stride + j] / (1 - w);
}

/* The chain rule through kernel_at. */
static void add_input_gradient(const sl_conditioned *fit, size_t k, double *gradient) {
  const sl_input_kernel *kernel = &fit->kernels[k];
  double by[SLOPES] = {0}, *own = gradient + SL_ALL_SIZE + k * SL_OWN_SIZE;
  if (kernel->axis.categorical)
    sum_level_slopes(fit, k, by);
  else
    sum_slopes(fit, k, by);
  const bool held = kernel->weight <= SMALLEST_ODDS;
  const double by_odds = held ? 0 : by[BY_WEIGHT] * kernel->weight * (1 - kernel->weight);
  const double by_alone = by[BY_ALONE] * kernel->alone;
  gradient[SL_ALL_AMPLITUDE] -= by_odds;
  own[SL_OWN_RELEVANCE] = by_odds + by_alone;
  own[SL_OWN_JOINING] = by_odds * (1 - kernel->joined) - by_alone * kernel->joined;
  if (kernel->axis.traits[SL_RATE] < FASTEST_RATE)
    own[SL_OWN_RATE] = by[BY_RATE] - 2 * (1 - kernel->reach) * own[SL_OWN_RELEVANCE];
  const double shares[] = {kernel->mixture.matern5, kernel->mixture.matern3,
                           kernel->mixture.matern1};
  for (size_t part = 0; part < 3; part++) {
    const double slope = by[BY_MATERN + part] - shares[part] * by[BY_VALUE];
    gradient[SL_ALL_MATERN5 + part] += slope;
    own[SL_OWN_ROUGHNESS] += slope;
  }
  memcpy(own + SL_OWN_BEND, by + BY_BEND, SL_OWN_BENDS * sizeof *by);
}

/* By differences, which cost little beside the rest. */
static void add_warp_gradient(const sl_conditioned *fit, const double *theta, double *gradient) {
  const double step = 1e-4;
  double settings[SL_WARP_SIZE], *z = fit->work + fit->count;
  for (size_t k = 0; k < SL_WARP_SIZE && !fit->evidence->warp.straight; k++)
    for (int side = -1; side <= 1; side += 2) {
      memcpy(settings, theta + SL_ALL_WARP, sizeof settings);
      settings[k] += side * step;
      const double log_jacobian = latent_values(fit, settings, z);
      gradient[SL_ALL_WARP + k] +=
          (sl_vector_dot(fit->count, fit->alpha, z) - log_jacobian) / (2 * side * step);
    }
}

/* The cost changes by the sum of W dK over the lower triangle, where W = K^-1 - alpha alpha', with
   its diagonal halved. */
void sl_likelihood_gradient(sl_conditioned *fit, const double *theta, double *gradient) {
  const sl_evidence *evidence = fit->evidence;
  sl_vector_fill(sl_prior_size(&evidence->prior), 0, gradient);
  for (size_t i = 0; i < fit->count; i++) {
    double *weights = fit->matrix + i * fit->stride, *product = fit->product + i * fit->stride;
    sl_vector_add_scaled(i + 1, -fit->alpha[i], fit->alpha, weights);
    weights[i] /= 2;
    sl_vector_fill(row_length(i) - i - 1, 0, weights + i + 1);
    gradient[SL_ALL_AMPLITUDE] += sl_vector_dot(i + 1, weights, product);
    gradient[SL_ALL_NOISE] += fit->noise * weights[i];
    for (size_t j = 0; evidence->clusters && j <= i; j++)
      gradient[SL_ALL_CLUSTER] +=
          evidence->clusters[i] == evidence->clusters[j] ? fit->cluster * weights[j] : 0;
    sl_vector_multiply(row_length(i), weights, product, product);
  }
  for (size_t k = 0; k < evidence->prior.width; k++)
    add_input_gradient(fit, k, gradient);
  add_warp_gradient(fit, theta, gradient);
}
