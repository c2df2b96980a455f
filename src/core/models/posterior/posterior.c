#include "core/models/posterior/posterior.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/models/posterior/chain.h"
#include "core/models/posterior/functions.h"

#include <math.h>
#include <string.h>

/* What one state says of the rows when their folds are held out, on the output's scale. */
typedef struct {
  double *means, *variances;
  double latent_sd;
  sl_paths *paths;
} forecast;

typedef struct {
  sl_job job;
  sl_posterior_request request;
  sl_evidence evidence;
  sl_chain_state *states; /* chain after chain */
  forecast *forecasts;
  size_t stage;
  sl_posterior_result found;
} posterior_job;

static sl_status run_chain(void *context, size_t chain, sl_pool *scratch, sl_error *error) {
  const posterior_job *self = context;
  const sl_posterior_request *request = &self->request;
  return sl_run_chain(&self->evidence, chain % 2 == 0, request->steps,
                      sl_random_stream(request->seed, chain), request->states,
                      self->states + chain * request->states, scratch, error);
}

static double mean_cost(const posterior_job *self, size_t chain) {
  const size_t count = self->request.states;
  double sum = 0;
  for (size_t k = 0; k < count; k++)
    sum += self->states[chain * count + k].cost;
  return sum / (double)count;
}

/* A chain that is stuck far below the best gives way to it. At equilibrium the cost of d numbers
   has the standard deviation sqrt(d / 2). */
static void replace_stuck_chains(posterior_job *self) {
  const size_t count = self->request.states;
  size_t best = 0;
  for (size_t chain = 1; chain < self->request.chains; chain++)
    best = mean_cost(self, chain) < mean_cost(self, best) ? chain : best;
  const double limit =
      mean_cost(self, best) + 1.5 * sqrt((double)sl_prior_size(&self->evidence.prior) / 2);
  for (size_t chain = 0; chain < self->request.chains; chain++)
    if (mean_cost(self, chain) > limit)
      memcpy(self->states + chain * count, self->states + best * count,
             count * sizeof *self->states);
}

static const sl_chain_state *state_of(const posterior_job *self, size_t turn) {
  const size_t chains = self->request.chains;
  return &self->states[turn % chains * self->request.states + turn / chains];
}

static sl_status restore(const posterior_job *self, size_t turn, sl_pool *pool, sl_conditioned *fit,
                         sl_link *link, sl_error *error) {
  const sl_chain_state *state = state_of(self, turn);
  *fit = sl_conditioned_room(&self->evidence, pool);
  *link = sl_warp_link(&self->evidence.warp, state->theta + SL_ALL_WARP, pool);
  if (pool->failed)
    return sl_out_of_memory(error);
  memcpy(fit->excess, state->excess, fit->count * sizeof(double));
  return isfinite(sl_condition_at(fit, state->theta)) ? SL_OK
                                                      : sl_fail(error, SL_CANCELLED, "interrupted");
}

/* With M the fold's block of K^-1, its residuals are M^-1 alpha and their covariance is M^-1. */
static void hold_out(const sl_conditioned *fit, const sl_link *link, sl_units folds, size_t fold,
                     size_t *rows, forecast *out) {
  size_t size = 0;
  for (size_t row = 0; row < fit->count; row++)
    if (folds.of_row[row] == (double)fold)
      rows[size++] = row;
  double *block = fit->product, *residuals = fit->work;
  for (size_t i = 0; i < size; i++) {
    residuals[i] = fit->alpha[rows[i]];
    for (size_t j = 0; j <= i; j++)
      block[i * size + j] = fit->matrix[rows[i] * fit->stride + rows[j]];
  }
  if (!sl_cholesky(size, block, size))
    return;
  sl_cholesky_solve(size, block, size, 1, residuals);
  sl_cholesky_invert(size, block, size);
  for (size_t i = 0; i < size; i++) {
    const double sd = sqrt(block[i * size + i]);
    sl_link_moments(link, fit->z[rows[i]] - residuals[i], sd, &out->means[rows[i]],
                    &out->variances[rows[i]]);
    out->latent_sd += sd / (double)fit->count;
  }
}

static double output_noise(const sl_conditioned *fit, const sl_link *link) {
  double sum = 0, mean, variance;
  for (size_t row = 0; row < fit->count; row++) {
    const double fitted = fit->z[row] - sl_row_noise(fit, row) * fit->alpha[row];
    sl_link_moments(link, fitted, sqrt(fit->noise + fit->cluster), &mean, &variance);
    sum += variance;
  }
  return sum / (double)fit->count;
}

static sl_status use_state(void *context, size_t turn, sl_pool *scratch, sl_error *error) {
  const posterior_job *self = context;
  sl_conditioned fit;
  sl_link link;
  if (restore(self, turn, scratch, &fit, &link, error) != SL_OK)
    return error->status;
  const sl_link smeared = sl_link_smeared(&link, sqrt(fit.noise + fit.cluster), scratch);
  size_t *rows = SL_ALLOC(scratch, size_t, fit.count);
  if (scratch->failed)
    return sl_out_of_memory(error);
  forecast *own = &self->forecasts[turn];
  sl_random stream = sl_random_stream(~self->request.seed, turn);
  own->paths = sl_draw_paths(&fit, &smeared, &stream, error);
  if (!own->paths)
    return error->status;
  self->found.states[turn] =
      (sl_posterior_state){.paths = own->paths, .noise = output_noise(&fit, &link)};
  sl_conditioned_invert(&fit);
  for (size_t fold = 1; fold <= self->request.folds.count; fold++)
    hold_out(&fit, &link, self->request.folds, fold, rows, own);
  return SL_OK;
}

/* The hyperparameters have seen the held-out row. To first order, taking it from them too would
   grow its residual by the variance between the states' predictions, over that within a state.
   Returns the state that is nearest to the mean of all. */
static size_t pool_forecasts(posterior_job *self, double *distances) {
  const size_t count = self->found.count;
  const sl_data *data = self->evidence.data;
  for (size_t row = 0; row < data->x.count; row++) {
    double mean = 0, between = 0, within = 0;
    for (size_t k = 0; k < count; k++)
      mean += self->forecasts[k].means[row] / (double)count;
    for (size_t k = 0; k < count; k++) {
      const double square = pow(self->forecasts[k].means[row] - mean, 2);
      distances[k] += square;
      between += square;
      within += self->forecasts[k].variances[row];
    }
    const double growth = between < within ? 1 + between / within : 2;
    self->found.residuals->values[row] = growth * (data->y[row] - mean);
  }
  size_t nearest = 0;
  for (size_t k = 0; k < count; k++) {
    nearest = distances[k] < distances[nearest] ? k : nearest;
  }
  return nearest;
}

static sl_status conclude(posterior_job *self, sl_error *error) {
  sl_pool *pool = &self->job.object.pool;
  double *distances = SL_ALLOC(pool, double, self->found.count);
  if (pool->failed)
    return sl_out_of_memory(error);
  const size_t nearest = pool_forecasts(self, distances);
  sl_conditioned fit;
  if (restore(self, nearest, pool, &fit, &self->found.link, error) != SL_OK)
    return error->status;
  const sl_products *mean = sl_pool_adopt(pool, sl_latent_mean(&fit, error));
  const sl_link link = sl_link_smeared(&self->found.link, self->forecasts[nearest].latent_sd, pool);
  if (pool->failed)
    return mean ? sl_out_of_memory(error) : error->status;
  self->found.model = sl_pool_adopt(pool, sl_linked_new(&mean->model, &link, error));
  return pool->failed ? sl_out_of_memory(error) : SL_DONE;
}

static sl_status step(sl_job *job, sl_error *error) {
  posterior_job *self = (posterior_job *)job;
  if (self->stage++ == 0) {
    const sl_status status = sl_parallel(job, self->request.chains, run_chain, self, error);
    replace_stuck_chains(self);
    job->progress = 0.8;
    return status;
  }
  const sl_status status = sl_parallel(job, self->found.count, use_state, self, error);
  for (size_t k = 0; k < self->found.count; k++)
    if (self->forecasts[k].paths)
      sl_pool_adopt(&job->object.pool, self->forecasts[k].paths);
  return status == SL_OK ? conclude(self, error) : status;
}

static void choose_axes(sl_evidence *evidence, sl_pool *pool) {
  const sl_rows x = evidence->data->x;
  sl_gp_axis *axes = SL_ALLOC(pool, sl_gp_axis, x.width);
  evidence->axes = axes;
  for (size_t input = 0; axes && input < x.width; input++) {
    const sl_dist *law = evidence->data->inputs->laws[input];
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < x.count; row++) {
      least = fmin(least, x.columns[input][row]);
      most = fmax(most, x.columns[input][row]);
    }
    if (least == most)
      continue;
    sl_gp_axis *axis = &axes[evidence->prior.width++];
    *axis = (sl_gp_axis){.input = input, .categorical = law->level_count > 0};
    if (!axis->categorical)
      axis->scale = sl_scale_of(law, x.count, least, most, true);
  }
}

static sl_status prepare(posterior_job *self, sl_error *error) {
  sl_pool *pool = &self->job.object.pool;
  sl_evidence *evidence = &self->evidence;
  const size_t rows = evidence->data->x.count, count = self->found.count;
  evidence->prior.noise = self->request.noise / sl_vector_variance(rows, evidence->data->y);
  evidence->clusters = self->request.clusters.count < rows ? self->request.clusters.of_row : NULL;
  choose_axes(evidence, pool);
  self->states = SL_ALLOC(pool, sl_chain_state, count);
  self->forecasts = SL_ALLOC(pool, forecast, count);
  self->found.states = SL_ALLOC(pool, sl_posterior_state, count);
  self->found.residuals = sl_pool_adopt(pool, sl_column_new(rows, error));
  for (size_t k = 0; k < count && !pool->failed; k++) {
    self->states[k].theta = SL_ALLOC(pool, double, sl_prior_size(&evidence->prior));
    self->states[k].excess = SL_ALLOC(pool, double, rows);
    self->forecasts[k].means = SL_ALLOC(pool, double, rows);
    self->forecasts[k].variances = SL_ALLOC(pool, double, rows);
  }
  if (pool->failed)
    return sl_out_of_memory(error);
  if (evidence->prior.width == 0 || count == 0)
    return sl_fail(error, SL_INVALID, "a posterior needs a state, and an input that varies");
  return sl_warp_of(rows, evidence->data->y, pool, &evidence->warp, error);
}

sl_job *sl_posterior_start(const sl_data *data, const sl_posterior_request *request,
                           sl_error *error) {
  posterior_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  self->request = *request;
  self->evidence = (sl_evidence){.job = &self->job, .data = data};
  sl_pool_hold(&self->job.object.pool, data);
  self->found.count = request->chains * request->states;
  if (prepare(self, error) == SL_OK)
    return &self->job;
  sl_release(self);
  return NULL;
}

const sl_posterior_result *sl_posterior_found(const sl_job *job) {
  return &((const posterior_job *)job)->found;
}
