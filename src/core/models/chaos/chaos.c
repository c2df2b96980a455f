/* Each step of the search finds candidates, and adds and drops terms by their evidence. The best
   of these fits is the one with the least corrected leave-one-out error (Chapelle, Vapnik and
   Bengio, 2002; Blatman and Sudret, 2011). Inputs with long tails are tried on both scales, and
   the search goes on with more runs while there are any. */
#include "core/models/chaos/chaos.h"

#include "core/base/vector.h"
#include "core/models/chaos/candidates.h"
#include "core/models/chaos/model.h"
#include "core/models/chaos/stepwise.h"

#include <math.h>
#include <string.h>

enum { FIRST_ROWS = 2000, MOST_ROWS = 32000, USUAL_TERMS = 400, MOST_STEPS = 25, PATIENCE = 3 };
enum { FEW_CANDIDATES = 80, FEW_TERMS = 12 };

/* An error that ends the search, and the share of the error that a step must remove to count. */
static const double GOOD_ENOUGH = 1e-10, SMALL_GAIN = 0.005;
static const double MOST_LOO_WORK = 2e10; /* runs * terms^2 */

typedef struct {
  sl_job job;
  const sl_data *data;
  sl_chaos_options options;
  sl_runs runs;
  sl_chaos_space spaces[2], *space, *best_space; /* with curved scales, and without */
  sl_expansion fit, best;
  double best_cost;      /* of `best` */
  double own_best_cost;  /* in this search */
  size_t steps, stalled; /* likewise */
  size_t most_terms;
  double *residuals, *predictions;
  sl_chaos_result result;
} chaos_job;

static void copy_terms(const sl_expansion *from, sl_expansion *to) {
  to->count = from->count;
  memcpy(to->terms, from->terms, from->count * sizeof *from->terms);
}

static sl_status publish(chaos_job *self, double loo_error, sl_error *error) {
  const sl_products *model = sl_expansion_model(self->space, &self->fit, error);
  if (!model)
    return error->status;
  sl_release(self->result.model);
  copy_terms(&self->fit, &self->best);
  self->best_space = self->space;
  self->result = (sl_chaos_result){
      model, self->best.count, self->best.terms, self->space->curved, loo_error, NULL};
  return SL_OK;
}

/* mean squared leave-one-out residual * n / (n - terms) * (1 + trace of the inverse) */
static double corrected_error(const chaos_job *self) {
  const size_t rows = self->space->rows, count = self->fit.count;
  double squares = 0, weight = 0, trace = 0;
  for (size_t run = 0; run < rows; run++) {
    const double miss = self->runs.y[run] - self->predictions[run];
    squares += self->runs.weights[run] * miss * miss;
    weight += self->runs.weights[run];
  }
  for (size_t term = 0; term < count; term++)
    trace += self->fit.inverse[term * (count + 1)];
  return squares / weight * (double)rows / fmax((double)rows - (double)count, 0.5) * (1 + trace);
}

/* Solves for the best terms on the first `rows` runs. */
static sl_status solve_best(chaos_job *self, size_t rows, sl_error *error) {
  const size_t count = self->best.count;
  self->space = self->best_space;
  self->space->rows = rows;
  return sl_choose_terms(self->space, &(sl_stepwise){count, count, self->best.terms, NULL, count},
                         &self->fit, error);
}

static sl_status find_residuals(chaos_job *self, sl_error *error) {
  return sl_expansion_residuals(self->space, &self->fit, self->residuals, self->predictions, error);
}

static sl_status finish(sl_job *job, sl_error *error) {
  chaos_job *self = (chaos_job *)job;
  const double count = (double)self->best.count;
  const bool cheap = (double)self->runs.count * count * count <= MOST_LOO_WORK;
  if (solve_best(self, self->runs.count, error) != SL_OK ||
      (cheap && find_residuals(self, error) != SL_OK) ||
      publish(self, cheap ? corrected_error(self) : self->result.error, error) != SL_OK)
    return error->status;
  if (cheap)
    self->result.loo =
        sl_pool_adopt(&job->object.pool, sl_runs_to_rows(&self->runs, self->predictions, error));
  return job->object.pool.failed ? sl_out_of_memory(error) : SL_DONE;
}

/* Notes how good the fit is. A term was picked because it looked good, so it is charged more. */
static sl_status judge(chaos_job *self, sl_error *error) {
  if (find_residuals(self, error) != SL_OK)
    return error->status;
  const double loo_error = corrected_error(self);
  const double cost =
      (double)self->space->rows * log(fmax(loo_error, 1e-20)) + (double)self->fit.count;
  self->stalled =
      cost < self->own_best_cost - SMALL_GAIN * (double)self->space->rows ? 0 : self->stalled + 1;
  self->own_best_cost = fmin(self->own_best_cost, cost);
  if (!(cost < self->best_cost))
    return SL_OK;
  self->best_cost = cost;
  return publish(self, loo_error, error);
}

static sl_status begin_search(chaos_job *self, sl_error *error) {
  self->own_best_cost = INFINITY;
  self->steps = self->stalled = 0;
  return judge(self, error);
}

static sl_status begin_afresh(chaos_job *self, sl_chaos_space *space, sl_error *error) {
  self->space = space;
  space->rows = sl_min(self->runs.count, FIRST_ROWS);
  if (sl_choose_terms(space, &(sl_stepwise){1, 1, &(sl_chaos_term){0}, NULL, 1}, &self->fit,
                      error) != SL_OK)
    return error->status;
  return begin_search(self, error);
}

static sl_status end_search(chaos_job *self, sl_error *error) {
  const size_t rows = self->space->rows;
  const size_t most_rows = sl_min(self->runs.count, (size_t)(MOST_ROWS * self->options.effort));
  const bool exact = self->result.error < GOOD_ENOUGH;
  self->job.progress = (1 + self->job.progress) / 2;
  if (!exact && self->spaces[0].curved && !self->spaces[1].runs) {
    if (sl_chaos_space_of(&self->runs, self->options.degree, false, &self->job,
                          &self->job.object.pool, &self->spaces[1], error) != SL_OK)
      return error->status;
    return begin_afresh(self, &self->spaces[1], error);
  }
  if (exact || rows >= most_rows) {
    self->job.step = finish;
    return SL_OK;
  }
  self->best_cost = INFINITY;
  return solve_best(self, sl_min(4 * rows, most_rows), error) == SL_OK ? begin_search(self, error)
                                                                       : error->status;
}

static sl_status grow(chaos_job *self, sl_pool *scratch, sl_error *error) {
  const sl_chaos_space *space = self->space;
  const size_t starting = self->fit.count, rows = space->rows;
  size_t added = FEW_CANDIDATES + 3 * starting / 5;
  sl_chaos_term *terms = SL_ALLOC(scratch, sl_chaos_term, starting + added);
  double *bars = SL_ALLOC(scratch, double, starting + added);
  if (scratch->failed)
    return sl_out_of_memory(error);
  memcpy(terms, self->fit.terms, starting * sizeof *terms);
  const sl_quest quest = {self->residuals, self->options.degree, .far = self->stalled > 0};
  if (sl_find_candidates(space, &self->fit, quest, &added, terms + starting, error) != SL_OK ||
      sl_term_bars(space, &self->fit, starting + added, terms, bars, error) != SL_OK)
    return error->status;
  const size_t supported = sl_max(rows / 2, sl_min(rows, FEW_TERMS));
  const size_t most = sl_min(4 + 7 * starting / 5, sl_min(self->most_terms, supported));
  return sl_choose_terms(space, &(sl_stepwise){starting + added, starting, terms, bars, most},
                         &self->fit, error);
}

static sl_status search(sl_job *job, sl_error *error) {
  chaos_job *self = (chaos_job *)job;
  const double effort = sqrt(self->options.effort);
  if ((double)self->stalled >= fmax(PATIENCE * effort, 2) ||
      (double)self->steps++ >= MOST_STEPS * fmax(effort, 0.4) || self->result.error < GOOD_ENOUGH)
    return end_search(self, error);
  sl_pool scratch = {0};
  const sl_status status = grow(self, &scratch, error);
  sl_pool_free(&scratch);
  return status == SL_OK ? judge(self, error) : status;
}

static bool is_available(const sl_chaos_space *space, const sl_chaos_term *term) {
  for (const sl_power *power = term->powers; power < term->powers + term->length; power++)
    if (power->input >= space->width || !space->bases[power->input] ||
        power->degree > space->bases[power->input]->factor_count)
      return false;
  return true;
}

static size_t highest_degree(const sl_chaos_options *options) {
  size_t degree = options->known ? 1 : options->degree;
  for (size_t i = 0; i < options->known_count; i++)
    for (size_t k = 0; k < options->known[i].length; k++)
      degree = sl_max(degree, options->known[i].powers[k].degree);
  return degree;
}

static sl_status prepare(sl_job *job, sl_error *error) {
  chaos_job *self = (chaos_job *)job;
  const sl_chaos_options *options = &self->options;
  sl_pool *pool = &job->object.pool;
  if (sl_runs_of(self->data, options->seed, job, pool, &self->runs, error) != SL_OK)
    return error->status;
  sl_runs_split_full_grid(&self->runs, options->seed);
  if (sl_chaos_space_of(&self->runs, highest_degree(options), !options->known || options->curved,
                        job, pool, self->spaces, error) != SL_OK)
    return error->status;
  const size_t most = self->most_terms =
      options->known        ? options->known_count + 1
      : options->most_terms ? options->most_terms
                            : (size_t)(USUAL_TERMS * fmax(sqrt(options->effort), 0.1));
  self->fit = (sl_expansion){0, SL_ALLOC(pool, sl_chaos_term, most), SL_ALLOC(pool, double, most),
                             SL_ALLOC(pool, double, most *most)};
  self->best.terms = SL_ALLOC(pool, sl_chaos_term, most);
  self->residuals = SL_ALLOC(pool, double, self->runs.count);
  self->predictions = SL_ALLOC(pool, double, self->runs.count);
  if (pool->failed)
    return sl_out_of_memory(error);
  self->best_cost = INFINITY;
  if (!options->known) {
    job->step = search;
    return begin_afresh(self, self->spaces, error);
  }
  size_t count = 1;
  for (size_t i = 0; i < options->known_count; i++)
    if (is_available(self->spaces, &options->known[i]))
      self->best.terms[count++] = options->known[i];
  self->best.count = sl_sort_terms(count, self->best.terms);
  self->best_space = self->spaces;
  return finish(job, error);
}

static void release_model(void *result) {
  sl_release(((sl_chaos_result *)result)->model);
}

sl_job *sl_chaos_start(const sl_data *data, const sl_chaos_options *options, sl_error *error) {
  chaos_job *self = sl_job_new(sizeof *self, prepare, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  self->data = sl_pool_hold(pool, data);
  self->options = *options;
  if (options->known)
    self->options.known =
        sl_pool_copy(pool, options->known, options->known_count, sizeof *options->known);
  self->result.error = NAN;
  sl_pool_defer(pool, release_model, &self->result);
  return sl_object_checked(self, error);
}

sl_chaos_result sl_chaos_result_of(const sl_job *job) {
  return ((const chaos_job *)job)->result;
}
