/* The main effects are orthogonal to what they leave, r. So with their exact variances V_i,

     V = sum of all V_i + Var r,    V T_G = sum of V_i in G + the total variance of G in r,

   and likewise S_G. Only r is sampled, which is a small part of most forests. Independent
   scramblings of Sobol' points give the intervals, and a group is sampled until its own are narrow.
 */
#include "core/indices/forest_indices.h"

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/base/vector.h"
#include "core/indices/forest_sample.h"
#include "core/models/forest/walk.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { REPLICATES = 16 };

typedef struct {
  sl_job job;
  sl_forest_indices_options options;
  sl_forest_sampler sampler;
  const sl_design *designs[REPLICATES];
  bool *open;
  size_t *sizes; /* of each group */
  double *main;  /* each group's sum of V_i */
  double all_main;
  size_t points, goal; /* in each replicate: so far, and at the next look at the intervals */
  size_t sum_count;
  double *sums; /* of each replicate, as sl_forest_sample lays them out */
  sl_forest_indices result;
} indices_job;

static size_t next_points(const indices_job *self) {
  const size_t rows = self->sampler.effects->forest->model.block_rows; /* for A and one C */
  return sl_min(rows / 2, self->goal - self->points);
}

static sl_status sample_replicate(void *context, size_t replicate, sl_pool *scratch,
                                  sl_error *error) {
  const indices_job *self = context;
  return sl_forest_sample(&self->sampler, self->designs[replicate], self->points, next_points(self),
                          &self->job, scratch, self->sums + replicate * self->sum_count, error);
}

static double mean_of(const indices_job *self, size_t replicate, size_t sum) {
  return self->sums[replicate * self->sum_count + sum] / (double)self->points;
}

static double clamp(double value, double low, double high) {
  return fmin(fmax(value, low), high);
}

/* (exact + weight * a sum's mean) / V, with Student's interval for the linearised ratio. */
static sl_forest_share share_of(const indices_job *self, double exact, double weight, size_t sum) {
  double parts[REPLICATES], wholes[REPLICATES];
  for (size_t replicate = 0; replicate < REPLICATES; replicate++) {
    parts[replicate] = exact + weight * mean_of(self, replicate, sum);
    wholes[replicate] = self->all_main + mean_of(self, replicate, 0);
  }
  const double whole = sl_vector_mean(REPLICATES, wholes);
  if (!(whole > 1e-26)) /* a constant, but for rounding in leaves of order 1 */
    return (sl_forest_share){0};
  const double value = sl_vector_mean(REPLICATES, parts) / whole;
  sl_vector_add_scaled(REPLICATES, -value, wholes, parts);
  const double half = gsl_cdf_tdist_Qinv((1 - self->options.level) / 2, REPLICATES - 1) *
                      sqrt(sl_vector_variance(REPLICATES, parts) / (REPLICATES - 1)) / whole;
  return (sl_forest_share){value, value - half, value + half};
}

static sl_forest_share bounded(sl_forest_share share, sl_forest_share least) {
  return (sl_forest_share){clamp(share.value, least.value, 1), clamp(share.low, least.low, 1),
                           clamp(share.high, least.value, 1)};
}

/* Updates the result. A group whose intervals are narrow enough keeps them from then on. */
static void estimate(indices_job *self) {
  sl_forest_indices *result = &self->result;
  const sl_forest *forest = self->sampler.effects->forest;
  double variance = self->all_main;
  for (size_t replicate = 0; replicate < REPLICATES; replicate++)
    variance += mean_of(self, replicate, 0) / REPLICATES;
  result->variance = variance * forest->scale * forest->scale;
  result->rows = REPLICATES * self->points;
  result->width = 0;
  self->sampler.closed_too = false;
  for (size_t group = 0; group < result->count; group++) {
    sl_forest_share *first = &result->first[group], *total = &result->total[group];
    const bool single = self->sizes[group] == 1;
    if (self->open[group] || single)
      *first = share_of(self, self->main[group], !single, 1 + result->count + group);
    if (self->open[group])
      *total = share_of(self, self->main[group], 1, 1 + group);
    const double width = fmax(first->high - first->low, total->high - total->low);
    result->width = fmax(result->width, width);
    self->open[group] &= width > self->options.tolerance || group == self->sampler.leader;
    self->sampler.closed_too |= self->open[group] && !single;
    *first = bounded(*first, (sl_forest_share){0});
    *total = bounded(*total, *first);
  }
}

static sl_status step(sl_job *job, sl_error *error) {
  indices_job *self = (indices_job *)job;
  if (sl_parallel(job, REPLICATES, sample_replicate, self, error) != SL_OK)
    return error->status;
  self->points += next_points(self);
  if (self->points < self->goal)
    return SL_OK;
  estimate(self);
  const double narrowed = self->options.tolerance / self->result.width;
  if (narrowed >= 1 || self->result.rows >= self->options.most_rows)
    return SL_DONE;
  const double spent = (double)self->result.rows / (double)self->options.most_rows;
  job->progress = fmax(job->progress, fmax(narrowed * narrowed, spent));
  /* Sobol' points are most even at powers of 2, and next at 3/2 of those. */
  self->goal += sl_max((size_t)1 << (62 - __builtin_clzll(self->goal)), SL_WALK_ROWS);
  return SL_OK;
}

/* The inputs that matter most get the first dimensions, which are the most even. */
static sl_status plan_designs(indices_job *self, sl_pool *pool, sl_error *error) {
  const sl_forest_effects *effects = self->sampler.effects;
  const size_t inputs = effects->forest->model.inputs->count;
  double *variances = SL_ALLOC(pool, double, inputs);
  uint32_t *order = SL_ALLOC(pool, uint32_t, inputs);
  size_t *dimensions = SL_ALLOC(pool, size_t, inputs);
  if (pool->failed)
    return sl_out_of_memory(error);
  for (size_t input = 0; input < inputs; input++) {
    const size_t group = self->sampler.groups.of_input[input];
    variances[input] = effects->of_input[input].variance;
    self->main[group] += variances[input];
    self->all_main += variances[input];
    if (self->main[group] > self->main[self->sampler.leader])
      self->sampler.leader = group;
    self->open[group] = true;
    self->sampler.closed_too |= ++self->sizes[group] > 1;
  }
  if (sl_order(inputs, variances, order, error) != SL_OK)
    return error->status;
  for (size_t rank = 0; rank < inputs; rank++)
    dimensions[order[rank]] = 2 * (inputs - 1 - rank);
  self->sampler.dimensions = dimensions;
  const sl_design_kind kind = 2 * inputs > SL_SOBOL_DIMENSIONS ? SL_RANDOM_DESIGN : SL_SOBOL_DESIGN;
  for (size_t replicate = 0; replicate < REPLICATES; replicate++)
    self->designs[replicate] =
        sl_pool_adopt(pool, sl_design_new(kind, 2 * inputs, 0,
                                          sl_subseed(self->options.seed, replicate), NULL, error));
  return pool->failed ? sl_out_of_memory(error) : SL_OK;
}

sl_job *sl_forest_indices_start(const sl_forest_effects *effects,
                                const sl_forest_indices_options *options, sl_error *error) {
  indices_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  const sl_forest *forest = effects->forest;
  const size_t count = options->groups.count, width = forest->layout.width;
  self->options = *options;
  self->open = SL_ALLOC(pool, bool, count);
  self->sampler = (sl_forest_sampler){
      .effects = sl_pool_hold(pool, effects),
      .groups = {count, sl_pool_copy(pool, options->groups.of_input, width - 1, sizeof(size_t))},
      .open = self->open};
  self->sizes = SL_ALLOC(pool, size_t, count);
  self->main = SL_ALLOC(pool, double, count);
  self->goal = SL_WALK_ROWS;

  self->sum_count = 1 + 2 * count;
  self->sums = SL_ALLOC(pool, double, REPLICATES * self->sum_count);
  self->result = (sl_forest_indices){.count = count,
                                     .mean = forest->offset + forest->scale * effects->mean,
                                     .first = SL_ALLOC(pool, sl_forest_share, count),
                                     .total = SL_ALLOC(pool, sl_forest_share, count)};
  if (plan_designs(self, pool, error) == SL_OK)
    return &self->job;
  sl_release(self);
  return NULL;
}

const sl_forest_indices *sl_forest_indices_result(const sl_job *job) {
  return &((const indices_job *)job)->result;
}
