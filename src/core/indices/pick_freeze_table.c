#include "core/indices/pick_freeze.h"

#include <math.h>

typedef struct {
  sl_freeze_job base;
  const sl_column *outputs, *positions;
} table_job;

static void gather(table_job *self, size_t from_slot, double *out) {
  const size_t rows = self->base.options.rows;
  for (size_t row = 0; row < rows; row++) {
    const size_t at = from_slot * rows + row;
    const double position = at < self->positions->count ? self->positions->values[at] : NAN;
    const bool present = position >= 1 && position <= (double)self->outputs->count;
    out[row] = present ? self->outputs->values[(size_t)position - 1] : NAN;
    self->base.runs_done += isfinite(out[row]) ? 1 : 0;
  }
}

static sl_status step_table(sl_job *job, sl_error *error) {
  table_job *self = (table_job *)job;
  sl_tally *tally = &self->base.tally;
  const size_t rows = self->base.options.rows;
  size_t *starts = SL_ALLOC(&job->object.pool, size_t, tally->batches + 1);
  double *outputs = sl_pool_alloc(&job->object.pool, tally->slots, rows * sizeof(double));
  if (job->object.pool.failed)
    return sl_out_of_memory(error);
  for (size_t batch = 0; batch <= tally->batches; batch++)
    starts[batch] = batch * rows / tally->batches;
  for (sl_run_kind kind = 0; kind < SL_RUN_KINDS; kind++) {
    const size_t first = kind > SL_B ? SL_AB + (kind - SL_AB) * tally->picks : kind;
    const size_t count = !(tally->runs & SL_RUN(kind)) ? 0 : kind > SL_B ? tally->picks : 1;
    for (size_t pick = 0; pick < count; pick++)
      gather(self, first + pick, outputs + sl_tally_slot(tally, kind, pick) * rows);
  }
  const sl_status status = sl_tally_add(tally, starts, outputs, job, error);
  self->base.rows_done = status == SL_OK ? rows : 0;
  return status == SL_OK ? SL_DONE : status;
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
  return sl_object_checked(self, error);
}
