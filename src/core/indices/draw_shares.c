#include "core/indices/draw_shares.h"

#include "core/base/kernel.h"
#include "core/base/random.h"
#include "core/base/vector.h"
#include "core/indices/swaps.h"
#include "core/inputs/design.h"

#include <math.h>

/* A quantile can take microseconds, so each input has a table of them. */
enum { QUANTILES = 4096, UNITS = 8 };

/* A draw's sums, for each swap. Swap 0 has those of its outputs and their squares instead. */
enum { FIRST, TOTAL, SPREAD, SUMS, OUTPUTS = FIRST, SQUARES = TOTAL };

typedef struct {
  sl_job job;
  const sl_draws *draws;
  sl_share_request request;
  size_t used_count, *used; /* the inputs that some draw depends on */
  size_t swap_count, *swap_of_input, *swap_of_group;
  const sl_swaps **swaps; /* of each source */
  const sl_design *design;
  double *quantiles, *origins; /* of each used input; and a typical value of each draw */
  size_t pairs, parts;         /* in a batch */
  double *sums;                /* of each part of each batch */
  sl_draw_shares found;
} share_job;

static void use_input(share_job *self, size_t input) {
  size_t *swap = &self->swap_of_group[self->request.groups.of_input[input]];
  if (*swap == 0)
    *swap = self->swap_count++;
  self->swap_of_input[input] = *swap;
  self->used[self->used_count++] = input;
}

/* Lists the inputs in use, and returns roughly what one pair of points takes. */
static double survey(share_job *self) {
  const sl_draws *draws = self->draws;
  double products = 0;
  self->swap_count = 1;
  for (size_t input = 0; input < draws->inputs->count; input++)
    if (draws->used[input])
      use_input(self, input);
  for (size_t k = 0; k < draws->source_count; k++) {
    const sl_products *model = draws->sources[k]->products;
    products += model ? model->model.row_seconds : 0;
  }
  return 3 * products + 2 * (double)self->swap_count * (draws->row_seconds - products + 2e-9);
}

static sl_status tabulate(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  (void)scratch, (void)error;
  const share_job *self = context;
  double *table = self->quantiles + unit * QUANTILES;
  for (size_t k = 0; k < QUANTILES; k++)
    table[k] = ((double)k + 0.5) / QUANTILES;
  sl_dist_quantiles(self->draws->inputs->laws[self->used[unit]], QUANTILES, table);
  return SL_OK;
}

/* Sorted uniform numbers, from exponential gaps: a resample has their quantiles. */
static void resample(sl_random stream, size_t size, double *sorted) {
  double sum = 0;
  for (size_t k = 0; k < size; k++)
    sorted[k] = sum -= log(sl_random_unit(&stream));
  sl_vector_affine(size, 0, 1 / (sum - log(sl_random_unit(&stream))), sorted, sorted);
}

static void fill_points(const share_job *self, size_t first, const double *resamples,
                        double *points) {
  const size_t size = self->request.resample_size;
  for (size_t k = 0; k < self->used_count; k++) {
    double *x = points + self->used[k] * SL_POINTS;
    const bool resampled = size > 0 && self->request.resampled[self->used[k]];
    sl_design_fill(self->design, 2 * k, first, SL_PAIRS, x);
    sl_design_fill(self->design, 2 * k + 1, first, SL_PAIRS, x + SL_PAIRS);
    for (size_t i = 0; i < SL_POINTS; i++) {
      const double u = resampled ? resamples[k * size + (size_t)(x[i] * (double)size)] : x[i];
      x[i] = self->quantiles[k * QUANTILES + sl_min((size_t)(u * QUANTILES), QUANTILES - 1)];
    }
  }
}

SL_KERNEL(add_sums, (size_t swaps, double origin, const double *values, double *sums),
          (swaps, origin, values, sums)) {
  const double *a = values, *b = values + SL_PAIRS;
  for (size_t i = 0; i < SL_POINTS; i++) {
    sums[OUTPUTS] += values[i] - origin;
    sums[SQUARES] += (values[i] - origin) * (values[i] - origin);
  }
  for (size_t swap = 1; swap < swaps; swap++) {
    const double *c = values + swap * SL_POINTS, *d = c + SL_PAIRS;
    double terms[SUMS][SL_PAIRS];
#pragma omp simd
    for (size_t i = 0; i < SL_PAIRS; i++) {
      terms[FIRST][i] = 2 * (c[i] - a[i]) * (b[i] - d[i]);
      terms[TOTAL][i] = (c[i] - a[i]) * (c[i] - a[i]) + (b[i] - d[i]) * (b[i] - d[i]);
      terms[SPREAD][i] = (a[i] - b[i]) * (a[i] - b[i]) + (c[i] - d[i]) * (c[i] - d[i]);
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < SUMS; k++) {
#pragma GCC unroll 4
      for (size_t half = SL_PAIRS / 2; half > 0; half /= 2)
#pragma GCC unroll 8
        for (size_t i = 0; i < half; i++)
          terms[k][i] += terms[k][i + half];
      sums[swap * SUMS + k] += terms[k][0];
    }
  }
}

static size_t sums_size(const share_job *self) {
  return self->draws->sums.count * self->swap_count * SUMS;
}

static sl_status run_part(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const share_job *self = context;
  const sl_draws *draws = self->draws;
  const size_t size = self->swap_count * SL_POINTS, resample_size = self->request.resample_size;
  size_t work_size = 0;
  for (size_t k = 0; k < draws->source_count; k++)
    work_size = sl_max(work_size, sl_swaps_work(self->swaps[k]));
  double *points = SL_ALLOC(scratch, double, draws->inputs->count *SL_POINTS);
  double *resamples = SL_ALLOC(scratch, double, self->used_count *resample_size);
  double *work = SL_ALLOC(scratch, double, work_size), *values = SL_ALLOC(scratch, double, size);
  double *of_paths = SL_ALLOC(scratch, double, draws->path_count *size);
  if (scratch->failed)
    return sl_out_of_memory(error);
  for (size_t k = 0; k < self->used_count && resample_size > 0; k++)
    resample(sl_random_stream(sl_subseed(~self->request.seed, unit / self->parts), k),
             resample_size, resamples + k * resample_size);
  const size_t pairs = self->pairs / self->parts;
  const size_t start = (resample_size > 0 ? unit % self->parts : unit) * pairs;
  for (size_t first = start; first < start + pairs; first += SL_PAIRS) {
    fill_points(self, first, resamples, points);
    for (size_t k = 0, path = 0; k < draws->source_count; path += draws->sources[k++]->count) {
      if (sl_job_cancelled(&self->job))
        return sl_fail(error, SL_CANCELLED, "interrupted");
      if (sl_swaps_evaluate(self->swaps[k], points, work, of_paths + path * size, error) != SL_OK)
        return error->status;
    }
    double *sums = self->sums + unit * sums_size(self);
    for (size_t draw = 0; draw < draws->sums.count; draw++, sums += self->swap_count * SUMS) {
      sl_draws_combine(draws, draw, size, of_paths, values);
      add_sums(self->swap_count, self->origins[draw], values, sums);
    }
  }
  return SL_OK;
}

/* The draws at the inputs' medians. Sums of squares about them keep their digits. */
static sl_status find_origins(share_job *self, sl_pool *pool, sl_error *error) {
  const size_t width = self->draws->inputs->count;
  const double **columns = SL_ALLOC(pool, const double *, width);
  if (!columns)
    return sl_out_of_memory(error);
  for (size_t k = 0; k < self->used_count; k++)
    columns[self->used[k]] = self->quantiles + k * QUANTILES + QUANTILES / 2;
  return sl_draws_predict(self->draws, (sl_rows){1, width, columns}, self->origins, error);
}

static sl_status prepare(share_job *self, sl_error *error) {
  sl_pool *pool = &self->job.object.pool;
  const sl_draws *draws = self->draws;
  const size_t dimensions = sl_max(2 * self->used_count, 1);
  self->design = sl_pool_adopt(
      pool, sl_design_new(dimensions < SL_SOBOL_DIMENSIONS ? SL_SOBOL_DESIGN : SL_RANDOM_DESIGN,
                          dimensions, 0, self->request.seed, &self->job, error));
  if (!self->design)
    return error->status;
  self->quantiles = SL_ALLOC(pool, double, self->used_count *QUANTILES);
  self->origins = SL_ALLOC(pool, double, draws->sums.count);
  self->sums = SL_ALLOC(pool, double, self->request.batches * self->parts * sums_size(self));
  self->swaps = SL_ALLOC(pool, const sl_swaps *, draws->source_count);
  for (size_t k = 0; k < draws->source_count && !pool->failed; k++)
    self->swaps[k] = sl_swaps_new(draws->sources[k], draws->positions[k], self->swap_of_input,
                                  self->swap_count, pool);
  if (pool->failed)
    return sl_out_of_memory(error);
  const sl_status status = sl_parallel(&self->job, self->used_count, tabulate, self, error);
  return status == SL_OK ? find_origins(self, pool, error) : status;
}

static void report(share_job *self, size_t batch) {
  const size_t count = self->draws->sums.count, size = sums_size(self);
  double *sums = self->sums + batch * self->parts * size;
  for (size_t part = 1; part < self->parts; part++)
    sl_vector_add_scaled(size, 1, sums + part * size, sums);
  for (size_t draw = 0; draw < count; draw++, sums += self->swap_count * SUMS) {
    const size_t at = batch * count + draw;
    const double points = 2 * (double)self->pairs, mean = sums[OUTPUTS] / points;
    self->found.variance->values[at] = fmax(sums[SQUARES] / points - mean * mean, 0);
    for (size_t group = 0; group < self->found.group_count; group++) {
      const double *own = sums + self->swap_of_group[group] * SUMS;
      if (own != sums) {
        self->found.first[group]->values[at] = own[FIRST] / (2 * points);
        self->found.total[group]->values[at] = own[TOTAL] / (2 * points);
        self->found.spread[group]->values[at] = own[SPREAD] / (2 * points);
      }
    }
  }
}

static sl_status step(sl_job *job, sl_error *error) {
  share_job *self = (share_job *)job;
  sl_status status = prepare(self, error);
  if (status == SL_OK)
    status = sl_parallel(job, self->request.batches * self->parts, run_part, self, error);
  for (size_t batch = 0; batch < self->request.batches && status == SL_OK; batch++)
    report(self, batch);
  return status == SL_OK ? SL_DONE : status;
}

/* From a forecast of the cost, and never from a clock, so that a seed repeats its result. */
static void plan(share_job *self, sl_error *error) {
  const sl_share_request *request = &self->request;
  const double seconds = survey(self) * (double)request->batches;
  self->pairs = request->least_pairs;
  while (self->pairs < request->most_pairs && 2 * (double)self->pairs * seconds < request->seconds)
    self->pairs *= 2;
  self->parts = request->batches > 1 ? 1 : sl_min(UNITS, self->pairs / SL_PAIRS);
  self->job.seconds = seconds * (double)self->pairs;
  sl_pool *pool = &self->job.object.pool;
  const size_t size = request->batches * self->draws->sums.count;
  self->found.variance = sl_pool_adopt(pool, sl_column_new(size, error));
  for (size_t group = 0; group < request->groups.count; group++)
    if (self->swap_of_group[group] > 0) {
      self->found.first[group] = sl_pool_adopt(pool, sl_column_new(size, error));
      self->found.total[group] = sl_pool_adopt(pool, sl_column_new(size, error));
      self->found.spread[group] = sl_pool_adopt(pool, sl_column_new(size, error));
    }
}

sl_job *sl_draw_shares_start(const sl_draws *draws, const sl_share_request *request,
                             sl_error *error) {
  share_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  const size_t groups = request->groups.count;
  self->draws = sl_pool_hold(pool, draws);
  self->request = *request;
  self->used = SL_ALLOC(pool, size_t, draws->inputs->count);
  self->swap_of_input = SL_ALLOC(pool, size_t, draws->inputs->count);
  self->swap_of_group = SL_ALLOC(pool, size_t, groups);
  self->found = (sl_draw_shares){groups, .first = SL_ALLOC(pool, sl_column *, groups),
                                 .total = SL_ALLOC(pool, sl_column *, groups),
                                 .spread = SL_ALLOC(pool, sl_column *, groups)};
  if (!pool->failed)
    plan(self, error);
  return sl_object_checked(self, error);
}

const sl_draw_shares *sl_draw_shares_found(const sl_job *job) {
  return &((const share_job *)job)->found;
}
