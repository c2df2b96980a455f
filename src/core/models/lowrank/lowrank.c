#include "core/models/lowrank/lowrank.h"

#include "core/base/vector.h"
#include "core/models/lowrank/lowrank_state.h"

#include <math.h>

enum { MOST_ROWS = 20000, MOST_VALUES = 200000, MOST_ROUNDS = 12, SWEEPS_A_ROUND = 6 };

/* The fits that are tried, in this order. Each takes rounds until it stops improving. */
typedef enum { PREPARE, ON_LOG_SCALE, FROM_LOG_FIT, FROM_CONSTANTS, MORE_TERMS } attempt;

typedef struct {
  sl_job job;
  const sl_data *data;
  sl_lowrank_options options;
  double y_origin, y_scale;
  sl_lowrank_table table;
  sl_lowrank_state current, best, linear; /* `linear` is the best on the scale of y */
  attempt trying;
  size_t round;
} lowrank_job;

static void standardise(lowrank_job *self) {
  sl_lowrank_table *table = &self->table;
  const double *y = self->data->y, mean = sl_vector_mean(table->rows, y);
  const double sd = sqrt(sl_vector_variance(table->rows, y));
  double skew = 0, low = y[0], high = y[0];
  for (size_t row = 0; row < table->rows && sd > 0; row++) {
    skew += (y[row] - mean) / sd * fabs(y[row] - mean) / sd;
    low = fmin(low, y[row]);
    high = fmax(high, y[row]);
  }
  self->y_origin = skew >= 0 ? low : high;
  self->y_scale = skew >= 0 ? sd : -sd;
  double gap = 1;
  size_t ties = 0;
  for (size_t row = 0; row < table->rows && sd > 0; row++) {
    table->y[row] = (y[row] - self->y_origin) / self->y_scale;
    ties += table->y[row] == 0;
    gap = table->y[row] > 0 ? fmin(gap, table->y[row]) : gap;
  }
  /* The likelihood is unbounded as the constant nears the least output, most of all a tied one. */
  table->least_offset = fmax(ties > 1 ? gap : 1e-3 * gap, 1e-100);
}

static sl_status prepare(lowrank_job *self, sl_error *error) {
  sl_pool *pool = &self->job.object.pool;
  const sl_rows x = self->data->x;
  sl_lowrank_table *table = &self->table;
  *table = (sl_lowrank_table){.job = &self->job,
                              .rows = x.count,
                              .width = x.width,
                              .inputs = SL_ALLOC(pool, sl_spline_input, x.width),
                              .y = SL_ALLOC(pool, double, x.count),
                              .target = SL_ALLOC(pool, double, x.count),
                              .others = SL_ALLOC(pool, double, x.count),
                              .product = SL_ALLOC(pool, double, x.count),
                              .suffixes = SL_ALLOC(pool, double, (x.width + 1) * x.count)};
  for (size_t input = 0; input < x.width && !pool->failed; input++) {
    sl_spline_input *own = &table->inputs[input];
    if (sl_spline_input_of(x.count, x.columns[input], self->data->inputs->laws[input], pool, own,
                           error) != SL_OK)
      return error->status;
    table->largest_space = sl_max(table->largest_space, own->spaces[own->space_count - 1].size);
  }
  table->work = sl_spline_work_new(x.count, table->largest_space, pool);
  sl_lowrank_state_new(table, self->options.max_rank, pool, &self->current);
  sl_lowrank_state_new(table, self->options.max_rank, pool, &self->best);
  sl_lowrank_state_new(table, self->options.max_rank, pool, &self->linear);
  if (pool->failed)
    return sl_out_of_memory(error);
  standardise(self);
  self->trying = ON_LOG_SCALE;
  sl_lowrank_begin_log(table, &self->current);
  return self->y_scale == 0 ? SL_DONE : SL_OK;
}

/* Keeps the finished attempt if it is the best yet, and begins the next. */
static sl_status next_attempt(lowrank_job *self) {
  const sl_lowrank_table *table = &self->table;
  sl_lowrank_state *current = &self->current;
  const double margin = self->trying == MORE_TERMS ? 0.8 : 1;
  const bool better_linear = !current->logarithmic && current->score < margin * self->linear.score;
  if (better_linear)
    sl_lowrank_copy(table, current, &self->linear);
  if (current->score < self->best.score &&
      (current->logarithmic ? self->options.scale != SL_LINEAR_SCALE : better_linear))
    sl_lowrank_copy(table, current, &self->best);
  if (self->options.scale == SL_LOG_SCALE || self->best.score < 1e-9 * (double)table->rows ||
      (self->trying == MORE_TERMS && !better_linear))
    return SL_DONE;

  self->round = 0;
  self->trying = self->trying == MORE_TERMS ? MORE_TERMS : self->trying + 1;
  if (self->trying == FROM_LOG_FIT) {
    sl_lowrank_exponentiate(table, current);
    return SL_OK;
  }
  current->rank = 0;
  if (self->trying == MORE_TERMS)
    sl_lowrank_copy(table, &self->linear, current);
  if (current->rank == self->options.max_rank)
    return SL_DONE;
  sl_lowrank_add_term(table, current);
  return SL_OK;
}

static sl_status step(sl_job *job, sl_error *error) {
  lowrank_job *self = (lowrank_job *)job;
  if (self->trying == PREPARE)
    return prepare(self, error);
  const double before = self->current.score;
  for (size_t sweep = 0; sweep < SWEEPS_A_ROUND && !sl_job_cancelled(job); sweep++)
    sl_lowrank_sweep(&self->table, sweep == 0, &self->current);
  if (sl_job_cancelled(job))
    return sl_fail(error, SL_CANCELLED, "interrupted");
  const bool improving = self->round < 2 || self->current.score < 0.96 * before;
  job->progress = (double)(self->trying - ON_LOG_SCALE) / MORE_TERMS;
  return ++self->round < MOST_ROUNDS && improving && self->current.score > 1e-10
             ? SL_OK
             : next_attempt(self);
}

sl_job *sl_lowrank_start(const sl_data *data, const sl_lowrank_options *options, sl_error *error) {
  if (data->x.count < 4 || options->max_rank < 1 || options->max_rank > SL_HIGHEST_RANK) {
    sl_fail(error, SL_INVALID, "a low-rank fit needs at least 4 rows, and a rank from 1 to %d",
            SL_HIGHEST_RANK);
    return NULL;
  }
  lowrank_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  const size_t rows = sl_min(MOST_ROWS, sl_max(MOST_VALUES / data->x.width, 1000));
  self->options = *options;
  self->data =
      sl_pool_adopt(&self->job.object.pool, sl_data_subsample(data, rows, options->seed, error));
  return sl_object_checked(self, error);
}

/* On the log scale, Duan's smearing factor turns the median into the mean. */
static double coefficient(const lowrank_job *self, size_t term) {
  const sl_lowrank_state *best = &self->best;
  if (!best->logarithmic)
    return best->scales[term];
  double sum = 0;
  for (size_t row = 0; row < self->table.rows; row++)
    sum += exp(best->residuals[row]);
  return exp(best->scales[0]) * sum / (double)self->table.rows;
}

sl_products *sl_lowrank_result(const sl_job *job, bool *logarithmic, sl_error *error) {
  const lowrank_job *self = (const lowrank_job *)job;
  const sl_lowrank_state *best = &self->best;
  const size_t width = self->data->x.width, most = best->rank * width;
  sl_pool scratch = {0};
  const sl_basis **bases = SL_ALLOC(&scratch, const sl_basis *, most);
  size_t *input_of_basis = SL_ALLOC(&scratch, size_t, most), starts[SL_HIGHEST_RANK + 1] = {0};
  sl_factor *factors = SL_ALLOC(&scratch, sl_factor, most);
  double coefficients[SL_HIGHEST_RANK];
  sl_terms terms = {best->rank > 0 ? self->y_origin + self->y_scale * best->intercept
                                   : sl_vector_mean(self->data->x.count, self->data->y),
                    0,
                    bases,
                    input_of_basis,
                    best->rank,
                    coefficients,
                    starts,
                    factors};
  sl_out_of_memory(error); /* unless a basis fails for a cause of its own */
  for (size_t k = 0; k < most && !scratch.failed; k++) {
    if (best->splines[k].space > 0) {
      const size_t basis = terms.basis_count++;
      input_of_basis[basis] = k % width;
      factors[basis] = (sl_factor){(uint32_t)basis, 0};
      bases[basis] =
          sl_pool_adopt(&scratch, sl_spline_basis(&self->table.inputs[k % width], &best->splines[k],
                                                  best->logarithmic, error));
    }
    starts[k / width + 1] = terms.basis_count;
  }
  for (size_t term = 0; term < best->rank; term++)
    coefficients[term] = self->y_scale * coefficient(self, term);
  sl_products *model = scratch.failed ? NULL : sl_products_new(self->data->inputs, &terms, error);
  sl_pool_free(&scratch);
  *logarithmic = best->logarithmic;
  return model;
}
