/* The traits are learnt on a few runs, then on twice as many and so on, since a step costs the
   cube of their number. The final solution is exact, or else through inducing points. */
#include "core/models/gp/gp.h"

#include "core/models/gp/inducing.h"
#include "core/models/gp/screen.h"
#include "core/models/gp/search.h"
#include "core/models/gp/terms.h"

#include <string.h>

enum {
  FEW_SEARCHED = 160, /* runs */
  MOST_SEARCHED = 1000,
  MOST_EXACT = 2000,
  FEW_CENTRES = 400,
  MOST_CENTRES = 1500,
  RUNS_A_STEP = 8192,
  MOST_AXES = 400,
  MOST_RAISES = 40
};

#define MOST_ROUNDING 1e-5
static const double MOST_INDUCING_WORK = 2e11; /* runs * centres^2 */

typedef struct {
  sl_job job;
  const sl_data *data;
  sl_gp_options options;
  sl_runs runs;
  sl_process process;
  sl_posterior fit;
  sl_gp_search search;
  size_t searched;   /* the runs of the search's last stage */
  size_t steps_left; /* in this stage */
  double *sums;      /* of the inducing points' equations */
  size_t summed, to_sum;
  sl_gp_result result;
} gp_job;

static sl_status publish(gp_job *self, sl_status status, sl_error *error) {
  const sl_products *model = sl_posterior_model(&self->process, &self->fit, error);
  if (!model)
    return error->status;
  sl_release(self->result.model);
  self->result.model = model;
  return status;
}

static void note_noise(gp_job *self) {
  self->result.noise =
      self->runs.deviation * sqrt(self->fit.variance * sl_process_nugget(&self->process));
}

/* Conditions on `count` runs, with a larger nugget if they need one. */
static sl_status settle(gp_job *self, size_t count, double most_rounding, sl_error *error) {
  sl_posterior *fit = &self->fit;
  if (count != fit->count && sl_condition(&self->process, count, fit, error) != SL_OK)
    return error->status;
  for (size_t raises = 0; raises < MOST_RAISES; raises++) {
    const double excess =
        isfinite(fit->cost) ? sl_posterior_rounding(fit, fit->coefficients) / most_rounding : 100;
    if (excess <= 1 && isfinite(fit->cost))
      return SL_OK;
    if (sl_job_cancelled(&self->job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    self->process.least_nugget =
        sl_process_nugget(&self->process) * fmin(1.5 * pow(excess, 0.6), 100);
    sl_recondition(&self->process, fit);
  }
  return sl_fail(error, SL_NUMERIC, "the process's equations cannot be solved");
}

static sl_status solve_exactly(sl_job *job, sl_error *error) {
  gp_job *self = (gp_job *)job;
  double *predictions = SL_ALLOC(&job->object.pool, double, self->runs.count);
  if (!predictions)
    return sl_out_of_memory(error);
  if (settle(self, self->runs.count, MOST_ROUNDING, error) != SL_OK)
    return error->status;
  note_noise(self);
  sl_posterior_leave_one_out(&self->fit, predictions);
  self->result.loo =
      sl_pool_adopt(&job->object.pool, sl_runs_to_rows(&self->runs, predictions, error));
  return self->result.loo ? publish(self, SL_DONE, error) : sl_out_of_memory(error);
}

static sl_status sum_runs(sl_job *job, sl_error *error) {
  gp_job *self = (gp_job *)job;
  const size_t count = sl_min(RUNS_A_STEP, self->to_sum - self->summed);
  if (count == 0)
    return sl_inducing_solve(&self->process, &self->fit, self->sums, MOST_ROUNDING, error) == SL_OK
               ? publish(self, SL_DONE, error)
               : error->status;
  self->summed += count;
  job->progress = 0.5 + 0.5 * (double)self->summed / (double)self->to_sum;
  return sl_inducing_add(&self->process, &self->fit, self->summed - count, count, self->sums,
                         error);
}

/* A fit with few degrees of freedom needs few centres, and can then afford more runs. */
static sl_status choose_centres(sl_job *job, sl_error *error) {
  gp_job *self = (gp_job *)job;
  if (settle(self, self->searched, INFINITY, error) != SL_OK)
    return error->status;
  note_noise(self);
  const double wanted = 6 * sl_posterior_freedom(&self->process, &self->fit);
  const double centres = fmax(fmin(wanted, MOST_CENTRES * sqrt(self->options.effort)), FEW_CENTRES);
  if (sl_condition(&self->process, (size_t)centres, &self->fit, error) != SL_OK)
    return error->status;
  const double cost = centres * (centres + 15 * (double)self->process.axis_count);
  self->to_sum = (size_t)fmin((double)self->runs.count,
                              fmax(self->options.effort * MOST_INDUCING_WORK / cost, MOST_EXACT));
  self->sums = SL_ALLOC(&job->object.pool, double, sl_inducing_size(&self->fit));
  job->step = sum_runs;
  return self->sums ? SL_OK : sl_out_of_memory(error);
}

static sl_job_step *solver(const gp_job *self) {
  return self->runs.count <= MOST_EXACT ? solve_exactly : choose_centres;
}

/* Later stages start near their optimum, and their steps cost more. */
static sl_status begin_stage(gp_job *self, size_t count, sl_error *error) {
  const bool first = self->fit.count == 0 && !self->options.traits;
  const double steps = first ? 25 : count > MOST_SEARCHED / 2 ? 5 : 10;
  self->steps_left = (size_t)ceil(steps * sqrt(fmax(self->options.effort, 0.1)));
  return settle(self, count, INFINITY, error);
}

static sl_status search(sl_job *job, sl_error *error) {
  gp_job *self = (gp_job *)job;
  const size_t count = self->fit.count;
  double gain;
  if (sl_gp_search_step(&self->search, count == self->searched, &gain, error) != SL_OK ||
      settle(self, count, 1e9, error) != SL_OK)
    return error->status;
  const bool settled = self->search.steps > 4 && gain < 0.3 / self->options.effort;
  if (--self->steps_left == 0 || settled || self->process.axis_count == 0) {
    job->progress = 0.5 * (double)count / (double)self->searched;
    if (count == self->searched)
      job->step = solver(self);
    else if (begin_stage(self, 3 * count > self->searched ? self->searched : 2 * count, error) !=
             SL_OK)
      return error->status;
  }
  note_noise(self);
  return publish(self, SL_OK, error);
}

static void add_axis(gp_job *self, size_t input, const sl_screening *screening) {
  const sl_dist *law = self->data->inputs->laws[input];
  const sl_extent extent = self->runs.extents[input];
  const double *known = self->options.traits ? self->options.traits + input * SL_TRAITS : NULL;
  const bool left_out = known && isnan(known[SL_SHARE]);
  if (left_out && self->options.fixed)
    return;
  sl_gp_axis *axis = &self->process.axes[self->process.axis_count++];
  *axis = (sl_gp_axis){.input = input, .categorical = law->level_count > 0};
  axis->learnt = axis->categorical ? SL_RATE : SL_MATERN5;
  if (!axis->categorical)
    axis->scale = sl_scale_of(law, self->runs.count, extent.least, extent.most, true);
  sl_gp_axis_guess(axis, screening->explained[input], screening->count);
  if (left_out)
    axis->traits[SL_SHARE] = log(self->options.nugget / (double)screening->count) - 1;
  else if (known)
    memcpy(axis->traits, known, sizeof axis->traits);
}

static sl_status prepare(sl_job *job, sl_error *error) {
  gp_job *self = (gp_job *)job;
  sl_pool *pool = &job->object.pool;
  const sl_gp_options *options = &self->options;
  sl_screening screening;
  if (sl_runs_of(self->data, options->seed, job, pool, &self->runs, error) != SL_OK ||
      sl_screen(&self->runs, options->fixed ? self->data->x.width : MOST_AXES, job, pool,
                &screening, error) != SL_OK)
    return error->status;
  self->process = (sl_process){.axes = SL_ALLOC(pool, sl_gp_axis, screening.count),
                               .noise = log(options->traits ? options->nugget : 0.02),
                               .least_nugget = 1e-11};
  for (size_t i = 0; i < screening.count && !pool->failed; i++) {
    if (sl_job_cancelled(job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    add_axis(self, screening.inputs[i], &screening);
  }
  const size_t count = self->runs.count, axes = self->process.axis_count;
  self->fit =
      sl_posterior_room(&self->runs, count <= MOST_EXACT ? count : MOST_CENTRES, axes, job, pool);
  if (pool->failed)
    return sl_out_of_memory(error);
  self->search = (sl_gp_search){&self->process, &self->fit, screening.evident, .damping = 1};
  self->search.steps = options->traits ? 2 : 0;
  const size_t few = sl_max(FEW_SEARCHED, 10 * axes);
  self->searched = sl_min(
      count, sl_max((size_t)(MOST_SEARCHED * options->effort), sl_min(2 * few, MOST_SEARCHED)));
  size_t first = self->searched;
  while (first / 2 >= few && !(options->traits && first <= MOST_SEARCHED / 2))
    first /= 2;
  const bool known = options->fixed || axes == 0;
  job->step = known ? solver(self) : search;
  if (begin_stage(self, known ? sl_min(first, FEW_SEARCHED) : first, error) != SL_OK)
    return error->status;
  note_noise(self);
  return publish(self, SL_OK, error);
}

static void release_model(void *result) {
  sl_release(((sl_gp_result *)result)->model);
}

sl_job *sl_gp_start(const sl_data *data, const sl_gp_options *options, sl_error *error) {
  gp_job *self = sl_job_new(sizeof *self, prepare, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  self->data = sl_pool_hold(pool, data);
  self->options = *options;
  if (options->traits)
    self->options.traits =
        sl_pool_copy(pool, options->traits, data->x.width * SL_TRAITS, sizeof(double));
  self->result.process = &self->process;
  sl_pool_defer(pool, release_model, &self->result);
  return sl_object_checked(self, error);
}

sl_gp_result sl_gp_result_of(const sl_job *job) {
  return ((const gp_job *)job)->result;
}
