#include "core/indices/pick_freeze.h"

#include <math.h>

enum { ROUND_CELLS = 4096 }; /* of one batch */

typedef struct {
  sl_freeze_job base;
  const sl_column *outputs, *positions;
  size_t each, round; /* a round takes `each` base rows of every batch */
  size_t *starts;
  double *gathered;
} table_job;

/* The base row at which a batch's share of a round starts. */
static size_t round_start(const table_job *self, size_t batch, size_t round) {
  const sl_freeze_options *options = &self->base.options;
  const size_t start = batch * options->rows / options->batches;
  return sl_min(start + round * self->each, (batch + 1) * options->rows / options->batches);
}

static void gather(table_job *self, size_t section, double *out) {
  for (size_t batch = 0; batch < self->base.options.batches; batch++) {
    const size_t end = round_start(self, batch, self->round + 1);
    for (size_t row = round_start(self, batch, self->round); row < end; row++, out++) {
      const size_t at = section * self->base.options.rows + row;
      const double position = at < self->positions->count ? self->positions->values[at] : NAN;
      const bool present = position >= 1 && position <= (double)self->outputs->count;
      *out = present ? self->outputs->values[(size_t)position - 1] : NAN;
      self->base.runs_done += isfinite(*out) ? 1 : 0;
    }
  }
}

static sl_status step_table(sl_job *job, sl_error *error) {
  table_job *self = (table_job *)job;
  sl_tally *tally = &self->base.tally;
  for (size_t batch = 0; batch < tally->batches; batch++)
    self->starts[batch + 1] = self->starts[batch] + round_start(self, batch, self->round + 1) -
                              round_start(self, batch, self->round);
  const size_t rows = self->starts[tally->batches];
  for (sl_run_kind kind = 0; kind < SL_RUN_KINDS; kind++) {
    const size_t first = kind > SL_B ? SL_AB + (kind - SL_AB) * tally->picks : kind;
    const size_t count = !(tally->runs & SL_RUN(kind)) ? 0 : kind > SL_B ? tally->picks : 1;
    for (size_t pick = 0; pick < count; pick++)
      gather(self, first + pick, self->gathered + sl_tally_slot(tally, kind, pick) * rows);
  }
  const sl_status status = sl_tally_add(tally, self->starts, self->gathered, error);
  self->round++;
  self->base.rows_done += rows;
  job->progress = (double)self->base.rows_done / (double)self->base.options.rows;
  return status == SL_OK && self->base.rows_done == self->base.options.rows ? SL_DONE : status;
}

sl_freeze_job *sl_freeze_table_start(const sl_column *outputs, const sl_column *positions,
                                     size_t picks, const sl_freeze_options *options,
                                     sl_error *error) {
  table_job *self = sl_job_new(sizeof *self, step_table, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->base.job.object.pool;
  self->base.options = *options;
  self->outputs = sl_pool_hold(pool, outputs);
  self->positions = sl_pool_hold(pool, positions);
  sl_tally_start(&self->base.tally, options->estimator, picks, options->batches, options->second,
                 pool, error);
  self->each = ROUND_CELLS / (picks + 16) + 1;
  self->starts = SL_ALLOC(pool, size_t, options->batches + 1);
  self->gathered =
      sl_pool_alloc(pool, self->base.tally.slots * self->each, options->batches * sizeof(double));
  return sl_object_checked(self, error);
}
