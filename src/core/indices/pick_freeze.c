/* The work goes in rounds. A round draws the next few base rows of every batch, evaluates each slot
   on them, and adds the outputs to the tally. Rounds double in size up to what fits the cache, so
   that they end wherever the Sobol' points are balanced. */
#include "core/indices/pick_freeze.h"

#include "core/base/random.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 3, FIRST_ROUND = 8, ROUND_ROWS = 4096, ROUND_CELLS = 1 << 20 };
static const double ROUND_SECONDS = 0.2;

/* For each kind of run: the sample (A, B or C) of the other inputs, and that of the picked ones. */
static const struct {
  size_t rest, picked;
} sources[SL_RUN_KINDS] = {{0, 0}, {1, 1}, {0, 1}, {1, 0}, {0, 2}, {2, 1}};

typedef struct {
  sl_freeze_job base;
  const sl_inputs *inputs;
  const sl_model *model;
  sl_picks picks;
  size_t samples, evaluated_slots;
  const sl_design **designs;   /* one a batch */
  size_t most_each, done_each; /* base rows of a batch: in a round, and so far */
  size_t *starts, rows;        /* of this round */
  size_t supplied;             /* how many of its outputs have been asked for */
  double *x, *outputs, *guide_outputs;
  uint32_t *shuffles; /* for each pick, the row of A that each row of B has */
  size_t request_rows;
  double *request;
  const double **request_columns, **slot_columns;
} sampler;

static double *column_of(const sampler *self, size_t sample, size_t input) {
  return self->x + (sample * self->inputs->count + input) * self->rows;
}

/* Points `columns` at the inputs of a slot. Nothing is copied. */
static void point_at_slot(const sampler *self, size_t slot, const double **columns) {
  const sl_tally *tally = &self->base.tally;
  sl_run_kind kind = SL_RUN_KINDS - 1;
  while (!(tally->runs & SL_RUN(kind)) || tally->first_slot[kind] > slot)
    kind--;
  for (size_t input = 0; input < self->inputs->count; input++)
    columns[input] = column_of(self, sources[kind].rest, input);
  const size_t *range = self->picks.starts + slot - tally->first_slot[kind];
  for (size_t at = range[0]; at < range[1]; at++)
    columns[self->picks.members[at]] =
        column_of(self, sources[kind].picked, self->picks.members[at]);
}

static sl_status draw_batch(void *context, size_t batch, sl_pool *scratch, sl_error *error) {
  (void)scratch;
  sampler *self = context;
  const sl_freeze_options *options = &self->base.options;
  const size_t drawn = options->estimator->permutes ? 1 : self->samples;
  const size_t from = self->starts[batch], count = self->starts[batch + 1] - from;
  if (!self->designs[batch])
    self->designs[batch] = sl_design_new(options->design, drawn * self->inputs->count, 0,
                                         sl_subseed(options->seed, batch), NULL, error);
  if (!self->designs[batch])
    return error->status;
  for (size_t input = 0; input < self->inputs->count; input++)
    for (size_t sample = 0; sample < drawn; sample++) {
      if (sl_job_cancelled(&self->base.job))
        return sl_fail(error, SL_CANCELLED, "interrupted");
      double *values = column_of(self, sample, input) + from;
      sl_design_fill(self->designs[batch], input * drawn + sample, self->done_each, count, values);
      sl_dist_quantiles(self->inputs->laws[input], count, values);
    }
  return SL_OK;
}

/* Scramblings are shuffled apart, to stay independent. Random rows are shuffled all together: the
   estimate's bias is the chance that a row meets itself. */
static sl_status shuffle_pick(void *context, size_t pick, sl_pool *scratch, sl_error *error) {
  (void)scratch, (void)error;
  const sampler *self = context;
  const sl_freeze_options *options = &self->base.options;
  const size_t stride = options->design == SL_SOBOL_DESIGN ? 1 : options->batches;
  sl_random stream = sl_random_stream(~options->seed, pick);
  uint32_t *shuffle = self->shuffles + pick * self->rows;
  for (size_t batch = 0; batch < options->batches; batch += stride) {
    const size_t from = self->starts[batch], to = self->starts[batch + stride];
    sl_random_permutation(&stream, to - from, shuffle + from);
    for (size_t row = from; row < to; row++)
      shuffle[row] += (uint32_t)from;
  }
  for (size_t at = self->picks.starts[pick]; at < self->picks.starts[pick + 1]; at++) {
    const double *a = column_of(self, 0, self->picks.members[at]);
    double *b = column_of(self, 1, self->picks.members[at]);
    for (size_t row = 0; row < self->rows; row++)
      b[row] = a[shuffle[row]];
  }
  return SL_OK;
}

static sl_status unshuffle_pick(void *context, size_t pick, sl_pool *scratch, sl_error *error) {
  (void)scratch, (void)error;
  const sampler *self = context;
  const double *b = self->outputs + sl_tally_slot(&self->base.tally, SL_B, 0) * self->rows;
  double *d = self->outputs + sl_tally_slot(&self->base.tally, SL_BA, pick) * self->rows;
  for (size_t row = 0; row < self->rows; row++)
    d[self->shuffles[pick * self->rows + row]] = b[row];
  return SL_OK;
}

static sl_status begin_round(sampler *self, sl_error *error) {
  const sl_freeze_options *options = &self->base.options;
  const size_t wanted = self->shuffles ? self->most_each : sl_max(self->done_each, FIRST_ROUND);
  for (size_t batch = 0; batch < options->batches; batch++) {
    const size_t size =
        options->rows / options->batches + (batch < options->rows % options->batches);
    self->rows += sl_min(sl_min(wanted, self->most_each), size - self->done_each);
    self->starts[batch + 1] = self->rows;
  }
  const sl_status status = sl_parallel(&self->base.job, options->batches, draw_batch, self, error);
  if (status != SL_OK || !self->shuffles)
    return status;
  return sl_parallel(&self->base.job, self->picks.count, shuffle_pick, self, error);
}

typedef struct {
  const sampler *sampler;
  const sl_model *model;
  double *outputs;
} prediction;

static sl_status predict_slot(void *context, size_t slot, sl_pool *scratch, sl_error *error) {
  const prediction *all = context;
  const sampler *self = all->sampler;
  const double **columns = SL_ALLOC(scratch, const double *, self->inputs->count);
  if (!columns)
    return sl_out_of_memory(error);
  point_at_slot(self, slot, columns);
  return sl_model_predict(all->model, (sl_rows){self->rows, self->inputs->count, columns},
                          all->outputs + slot * self->rows, &self->base.job, error);
}

/* Asks for `count` of the round's outputs, from `first` on. */
static sl_status request(sampler *self, size_t first, size_t count) {
  for (size_t done = 0; done < count;) {
    const size_t row = (first + done) % self->rows, run = sl_min(count - done, self->rows - row);
    point_at_slot(self, (first + done) / self->rows, self->slot_columns);
    for (size_t input = 0; input < self->inputs->count; input++) {
      self->request_columns[input] = self->request + input * count;
      memcpy(self->request + input * count + done, self->slot_columns[input] + row,
             run * sizeof(double));
    }
    done += run;
  }
  self->base.job.wanted = (sl_rows){count, self->inputs->count, self->request_columns};
  self->base.job.outputs = self->outputs + first;
  return SL_NEEDS_OUTPUTS;
}

/* SL_OK once the round has all its outputs. */
static sl_status evaluate_round(sampler *self, sl_error *error) {
  const size_t runs = self->evaluated_slots * self->rows, first = self->supplied;
  if (first == runs)
    return SL_OK;
  if (!self->model) {
    self->supplied = sl_min(runs, first + self->request_rows);
    return request(self, first, self->supplied - first);
  }
  prediction all = {self, self->model, self->outputs};
  const sl_status status =
      sl_parallel(&self->base.job, self->evaluated_slots, predict_slot, &all, error);
  self->supplied = runs;
  if (status == SL_OK && !isfinite(sl_vector_dot(runs, self->outputs, self->outputs)))
    for (size_t run = 0; run < runs; run++)
      if (!isfinite(self->outputs[run]))
        return request(self, run, 1);
  return status;
}

/* The guide runs before either tally changes, so an interrupt leaves both on the same rows. */
static sl_status tally_round(sampler *self, sl_error *error) {
  sl_freeze_job *base = &self->base;
  prediction guided = {self, base->options.guide, self->guide_outputs};
  sl_status status = SL_OK;
  if (self->shuffles)
    status = sl_parallel(&base->job, self->picks.count, unshuffle_pick, self, error);
  if (status == SL_OK && guided.model)
    status = sl_parallel(&base->job, base->tally.slots, predict_slot, &guided, error);
  if (status == SL_OK)
    status = sl_tally_add(&base->tally, self->starts, self->outputs, error);
  if (status == SL_OK && guided.model)
    status = sl_tally_add(&base->guide_tally, self->starts, self->guide_outputs, error);
  return status;
}

static sl_status step_sampler(sl_job *job, sl_error *error) {
  sampler *self = (sampler *)job;
  sl_freeze_job *base = &self->base;
  sl_status status = self->rows == 0 ? begin_round(self, error) : SL_OK;
  if (status == SL_OK)
    status = evaluate_round(self, error);
  job->progress = (double)(base->runs_done + self->supplied) /
                  ((double)base->options.rows * (double)self->evaluated_slots);
  if (status == SL_OK)
    status = tally_round(self, error);
  if (status != SL_OK)
    return status;
  base->rows_done += self->rows;
  base->runs_done += self->supplied;
  self->done_each += self->starts[1];
  self->rows = self->supplied = 0;
  return base->rows_done == base->options.rows ? SL_DONE : SL_OK;
}

static void release_designs(void *job) {
  const sampler *self = job;
  for (size_t batch = 0; batch < self->base.options.batches; batch++)
    sl_release(self->designs[batch]);
}

/* A power of 2, unless one round must take all the rows. */
static size_t rows_of_a_batch_in_a_round(const sampler *self) {
  const sl_freeze_options *options = &self->base.options;
  const size_t all = sl_blocks(options->rows, options->batches);
  const double run_seconds = self->model ? self->model->row_seconds : 0;
  const size_t cells = sl_max(self->inputs->count, self->base.tally.pairs / 16);
  const double most =
      fmin(fmin(ROUND_ROWS, ROUND_CELLS / (double)cells),
           fmax(ROUND_SECONDS / (run_seconds * (double)self->evaluated_slots), 512));
  size_t each = 1;
  while (each < all && 2 * (double)(each * options->batches) <= most)
    each *= 2;
  return options->estimator->permutes ? all : each;
}

static void allocate_round(sampler *self, sl_pool *pool) {
  const sl_freeze_options *options = &self->base.options;
  const size_t width = self->inputs->count, rows = self->most_each * options->batches;
  self->designs = SL_ALLOC(pool, const sl_design *, options->batches);
  if (self->designs)
    sl_pool_defer(pool, release_designs, self);
  self->starts = SL_ALLOC(pool, size_t, options->batches + 1);
  self->x = sl_pool_alloc(pool, self->samples * width, rows * sizeof(double));
  self->outputs = sl_pool_alloc(pool, self->base.tally.slots, rows * sizeof(double));
  if (options->guide)
    self->guide_outputs = sl_pool_alloc(pool, self->base.tally.slots, rows * sizeof(double));
  if (options->estimator->permutes)
    self->shuffles = sl_pool_alloc(pool, self->picks.count, rows * sizeof(uint32_t));
  self->request_rows = self->model ? 1 : sl_min(4 * (size_t)ROUND_ROWS, ROUND_CELLS / width + 1);
  self->request = sl_pool_alloc(pool, width, self->request_rows * sizeof(double));
  self->request_columns = SL_ALLOC(pool, const double *, width);
  self->slot_columns = SL_ALLOC(pool, const double *, width);
}

sl_freeze_job *sl_freeze_start(const sl_inputs *inputs, const sl_model *model, sl_picks picks,
                               const sl_freeze_options *options, sl_error *error) {
  sampler *self = sl_job_new(sizeof *self, step_sampler, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->base.job.object.pool;
  sl_tally *tally = &self->base.tally;
  self->base.options = *options;
  self->inputs = sl_pool_hold(pool, inputs);
  self->model = model ? sl_pool_hold(pool, model) : NULL;
  self->picks =
      (sl_picks){picks.count, sl_pool_copy(pool, picks.starts, picks.count + 1, sizeof(size_t)),
                 sl_pool_copy(pool, picks.members, picks.starts[picks.count], sizeof(size_t))};
  if (options->guide) {
    sl_pool_hold(pool, options->guide);
    sl_tally_start(&self->base.guide_tally, options->estimator, picks.count, options->batches,
                   options->second, pool, error);
  }
  if (sl_tally_start(tally, options->estimator, picks.count, options->batches, options->second,
                     pool, error) == SL_OK) {
    self->samples = tally->runs & (SL_RUN(SL_AC) | SL_RUN(SL_CB)) ? SAMPLES : SAMPLES - 1;
    self->evaluated_slots = options->estimator->permutes ? 2 : tally->slots;
    self->most_each = rows_of_a_batch_in_a_round(self);
    allocate_round(self, pool);
    self->base.job.seconds = (double)options->rows * (double)tally->slots *
                             ((model ? model->row_seconds : 0) + (options->guide ? 2e-7 : 2e-8));
  }
  return sl_object_checked(self, error);
}
