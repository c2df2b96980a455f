/* The process is learnt on a sample of the runs, and then solved on all of them: exactly, or else
   through inducing points. */
#include "core/models/gp/gp.h"

#include "core/models/gp/inducing.h"
#include "core/models/gp/learn.h"
#include "core/models/gp/screen.h"
#include "core/models/gp/terms.h"

#include <string.h>

enum {
  MOST_EXACT = 2000,
  FEW_CENTRES = 400,
  MOST_CENTRES = 1500,
  RUNS_A_STEP = 8192,
  MOST_AXES = 400
};

static const double MOST_ROUNDING = 8e-6, FIRST_NOISE = 0.3, LEAST_NUGGET = 1e-11;
static const double CENTRES_A_FREEDOM = 6;
static const double MOST_INDUCING_WORK = 2e11; /* runs * centres^2 */

typedef struct {
  sl_job job;
  const sl_data *data;
  sl_gp_options options;
  sl_runs runs;
  sl_process process;
  sl_posterior fit;
  sl_process earlier;
  sl_learning learning;
  double *sums; /* of the inducing points' equations */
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

/* The estimate is from the rows, which understate a term's variance in a long tail. */
static double most_rounding(const gp_job *self) {
  for (size_t i = 0; i < self->process.axis_count; i++)
    if (self->process.axes[i].scale.curved)
      return MOST_ROUNDING / 8;
  return MOST_ROUNDING;
}

static sl_status solve_exactly(sl_job *job, sl_error *error) {
  gp_job *self = (gp_job *)job;
  double *predictions = SL_ALLOC(&job->object.pool, double, self->runs.count);
  if (!predictions)
    return sl_out_of_memory(error);
  if (sl_condition_stably(&self->process, self->runs.count, most_rounding(self), &self->fit,
                          error) != SL_OK)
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
    return sl_inducing_solve(&self->process, &self->fit, self->sums, most_rounding(self), error) ==
                   SL_OK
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
  if (sl_condition_stably(&self->process, SL_MOST_SEARCHED, INFINITY, &self->fit, error) != SL_OK)
    return error->status;
  note_noise(self);
  const double wanted = CENTRES_A_FREEDOM * sl_posterior_freedom(&self->process, &self->fit);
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

static sl_status learn(sl_job *job, sl_error *error) {
  gp_job *self = (gp_job *)job;
  if (sl_learning_step(&self->learning, error) != SL_OK)
    return error->status;
  job->progress = self->learning.progress * (self->runs.count <= MOST_EXACT ? 1 : 0.5);
  if (self->learning.phase == SL_LEARNT)
    job->step = solver(self);
  note_noise(self);
  return publish(self, SL_OK, error);
}

static sl_gp_axis *add_axis(gp_job *self, size_t input) {
  const sl_dist *law = self->data->inputs->laws[input];
  const sl_extent extent = self->runs.extents[input];
  sl_gp_axis *axis = &self->process.axes[self->process.axis_count++];
  *axis = (sl_gp_axis){.input = input, .categorical = law->level_count > 0};
  /* Three values cannot show a length scale, so such an axis learns its share alone. */
  axis->learnt = axis->categorical || extent.distinct <= 3 ? SL_RATE : SL_MATERN5;
  if (!axis->categorical)
    axis->scale = sl_scale_of(law, self->runs.count, extent.least, extent.most, true);
  return axis;
}

static void keep_earlier(gp_job *self) {
  const sl_process *earlier = &self->earlier;
  memcpy(self->process.amplitudes, earlier->amplitudes, sizeof earlier->amplitudes);
  for (const sl_gp_axis *old = earlier->axes; old < earlier->axes + earlier->axis_count; old++)
    if (self->runs.extents[old->input].usable) {
      sl_gp_axis *axis = add_axis(self, old->input);
      axis->part = old->part;
      memcpy(axis->traits, old->traits, sizeof old->traits);
    }
}

/* An input takes the traits of its first axis in the earlier fit. One that had none starts faint.
 */
static void guess_axis(gp_job *self, size_t input, const sl_screening *screening) {
  sl_gp_axis *axis = add_axis(self, input);
  sl_gp_axis_guess(axis, screening->explained[input], screening->count);
  if (!self->options.earlier)
    return;
  axis->traits[SL_SHARE] = fmin(self->process.noise, 0) - log((double)screening->count) - 1;
  for (size_t i = self->earlier.axis_count; i-- > 0;)
    if (self->earlier.axes[i].input == input)
      memcpy(axis->traits, self->earlier.axes[i].traits, sizeof axis->traits);
}

static sl_status prepare(sl_job *job, sl_error *error) {
  gp_job *self = (gp_job *)job;
  sl_pool *pool = &job->object.pool;
  const sl_gp_options *options = &self->options;
  sl_screening screening = {0};
  if (sl_runs_of(self->data, options->seed, job, pool, &self->runs, error) != SL_OK ||
      (!options->fixed && sl_screen(&self->runs, MOST_AXES, job, pool, &screening, error) != SL_OK))
    return error->status;
  const size_t count = self->runs.count;
  const size_t room = options->fixed ? self->earlier.axis_count : sl_learning_room(screening.count);
  self->process = (sl_process){.axes = SL_ALLOC(pool, sl_gp_axis, room),
                               .noise = options->earlier ? self->earlier.noise : log(FIRST_NOISE),
                               .least_nugget = LEAST_NUGGET};
  self->fit =
      sl_posterior_room(&self->runs, count <= MOST_EXACT ? count : MOST_CENTRES, room, job, pool);
  if (pool->failed)
    return sl_out_of_memory(error);
  if (options->fixed)
    keep_earlier(self);
  for (size_t i = 0; i < screening.count; i++) {
    if (sl_job_cancelled(job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    guess_axis(self, screening.inputs[i], &screening);
  }
  sl_process_close_gaps(&self->process);
  job->step = screening.count > 0 ? learn : solver(self);
  const sl_gp_search search = {&self->process, &self->fit, screening.evident, .damping = 1};
  if (screening.count > 0 && sl_learning_begin(search, options->effort, options->earlier, pool,
                                               &self->learning, error) != SL_OK)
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
  if (options->earlier) {
    self->earlier = *options->earlier;
    self->earlier.axes =
        sl_pool_copy(pool, self->earlier.axes, self->earlier.axis_count, sizeof(sl_gp_axis));
    self->options.earlier = &self->earlier;
  }
  self->result.process = &self->process;
  sl_pool_defer(pool, release_model, &self->result);
  return sl_object_checked(self, error);
}

sl_gp_result sl_gp_result_of(const sl_job *job) {
  return ((const gp_job *)job)->result;
}
