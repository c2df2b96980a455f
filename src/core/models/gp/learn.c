#include "core/models/gp/learn.h"

#include "core/base/random.h"
#include "core/base/vector.h"

enum { FEW_RUNS = 160, RUNS_AN_AXIS = 10, LEAST_STEPS = 5, MOST_SPLIT_AXES = 40 };

/* The most steps of each stage. Later stages start near their optimum, and their steps cost more.
 */
enum { COLD_STEPS = 25, WARM_STEPS = 12, GROWING_STEPS = 8, SPLIT_STEPS = 5, TOP_STEPS = 4 };

static const double SMALL_GAIN = 0.3; /* in log likelihood; it ends a stage */

/* A first start with a larger error is followed by a second, which must win by a margin. */
static const double POOR_ERROR = 0.2, RESTART_NOISE = 0.01, RESTART_MARGIN = 10;

/* An interaction is believed if it is above such a share of the product's own error. */
static const double SPLIT_LEVELS[] = {0.04, 0.25};
enum { SPLITS = sizeof SPLIT_LEVELS / sizeof *SPLIT_LEVELS };

size_t sl_learning_room(size_t axis_count) {
  return axis_count + sl_min(axis_count, MOST_SPLIT_AXES) / 2 + 4;
}

static sl_status begin_stage(sl_learning *self, size_t count, size_t steps, sl_error *error) {
  self->steps_left = (size_t)ceil((double)steps * sqrt(fmax(self->effort, 0.1)));
  self->progress = (1 + 3 * self->progress) / 4;
  return sl_condition_stably(self->search.process, count, INFINITY, self->search.fit, error);
}

sl_status sl_learning_begin(sl_gp_search search, double effort, bool warm, sl_pool *pool,
                            sl_learning *learning, sl_error *error) {
  const size_t axes = search.process->axis_count, room = sl_learning_room(axes);
  const size_t few = sl_max(FEW_RUNS, RUNS_AN_AXIS * axes);
  const size_t wanted = sl_max((size_t)(SL_MOST_SEARCHED * effort), 2 * few);
  const size_t top = sl_min(search.fit->runs->count, sl_min(wanted, SL_MOST_SEARCHED));
  *learning = (sl_learning){.search = search,
                            .effort = effort,
                            .top = top,
                            .middle = sl_min(top, sl_max(few, SL_MOST_SEARCHED / 2)),
                            .pool = pool,
                            .product.axes = SL_ALLOC(pool, sl_gp_axis, room),
                            .best.axes = SL_ALLOC(pool, sl_gp_axis, room)};
  if (pool->failed)
    return sl_out_of_memory(error);
  learning->search.steps = warm ? 2 : 0;
  learning->phase = warm ? SL_GROWING : SL_STARTING;
  sl_process_copy(search.process, &learning->product);
  const size_t half = learning->middle / 2;
  return begin_stage(learning, half >= few && !warm ? half : learning->middle,
                     warm ? WARM_STEPS : COLD_STEPS, error);
}

/* Keeps the search's process if it is the first, or the best so far, on these runs. */
static void keep_if_best(sl_learning *self, bool first) {
  const double cost = sl_gp_search_cost(&self->search);
  if (first || cost < self->best_cost) {
    self->best_cost = cost;
    sl_process_copy(self->search.process, &self->best);
  }
}

static sl_status measure_error(sl_learning *self, sl_error *error) {
  sl_posterior *fit = self->search.fit;
  double *misses = SL_ALLOC(self->pool, double, fit->count);
  if (!misses)
    return sl_out_of_memory(error);
  sl_posterior_leave_one_out(fit, misses);
  sl_vector_add_scaled(fit->count, -1, fit->runs->y, misses);
  self->product_error = sl_vector_dot(fit->count, misses, misses) / (double)fit->count;
  return SL_OK;
}

/* The first start takes much of the output for noise, and so can miss fast variation. A start
   with little noise and short scales finds that, but can mistake true noise for it. */
static sl_status restart(sl_learning *self, sl_error *error) {
  sl_process *process = self->search.process;
  sl_process_copy(&self->product, process);
  process->noise = log(RESTART_NOISE);
  for (size_t axis = 0; axis < process->axis_count; axis++)
    process->axes[axis].traits[SL_RATE] += 1;
  self->search.steps = 0;
  self->search.damping = 1;
  self->phase = SL_RESTARTING;
  self->best_cost -= RESTART_MARGIN;
  return begin_stage(self, self->search.fit->count, WARM_STEPS, error);
}

static sl_status end_start(sl_learning *self, sl_error *error) {
  keep_if_best(self, self->phase == SL_STARTING);
  if (self->phase == SL_STARTING && self->product.axis_count <= MOST_SPLIT_AXES) {
    if (measure_error(self, error) != SL_OK)
      return error->status;
    if (self->product_error > POOR_ERROR)
      return restart(self, error);
  }
  sl_process_copy(&self->best, self->search.process);
  self->phase = SL_GROWING;
  return begin_stage(self, self->middle, self->search.fit->count < self->middle ? GROWING_STEPS : 1,
                     error);
}

static sl_status measure_product(sl_learning *self, sl_error *error) {
  const sl_posterior *fit = self->search.fit;
  sl_process_copy(self->search.process, &self->product);
  if (measure_error(self, error) != SL_OK)
    return error->status;
  if (self->product.axis_count < 3 || self->product.axis_count > MOST_SPLIT_AXES)
    return SL_OK;
  return sl_find_interactions(&self->product, fit, self->pool, &self->graph, error);
}

static size_t digest_of(const sl_process *process) {
  size_t digest = 0;
  for (size_t i = 0; i < process->axis_count; i++)
    digest = sl_mix(digest + 1 + process->axes[i].part + SL_MOST_PARTS * process->axes[i].input);
  return digest;
}

static sl_status begin_next_split(sl_learning *self, sl_error *error) {
  sl_process *process = self->search.process;
  const size_t room = sl_learning_room(self->product.axis_count);
  while (self->graph.count > 0 && self->splits < SPLITS) {
    const double least = SPLIT_LEVELS[self->splits++] * self->product_error;
    if (sl_split_process(&self->product, &self->graph, least, room, process, error) != SL_OK)
      return error->status;
    if (process->part_count == 0 || digest_of(process) == self->last_split)
      continue;
    self->last_split = digest_of(process);
    self->phase = SL_SPLITTING;
    self->search.damping = 0.5;
    return begin_stage(self, self->middle, SPLIT_STEPS, error);
  }
  sl_process_copy(&self->best, process);
  self->phase = SL_POLISHING;
  return begin_stage(self, self->top, self->top > self->middle ? TOP_STEPS : GROWING_STEPS, error);
}

static sl_status end_stage(sl_learning *self, sl_error *error) {
  const sl_gp_search *search = &self->search;
  if (self->phase < SL_GROWING)
    return end_start(self, error);
  if (self->phase == SL_POLISHING) {
    self->phase = SL_LEARNT;
    return SL_OK;
  }
  if (search->fit->count != self->top &&
      sl_condition_stably(search->process, self->top, INFINITY, search->fit, error) != SL_OK)
    return error->status;
  keep_if_best(self, self->phase == SL_GROWING);
  if (self->phase == SL_GROWING && measure_product(self, error) != SL_OK)
    return error->status;
  return begin_next_split(self, error);
}

sl_status sl_learning_step(sl_learning *learning, sl_error *error) {
  sl_gp_search *search = &learning->search;
  const bool all_runs = search->fit->count == learning->top;
  double gain;
  if (sl_gp_search_step(search, all_runs, &gain, error) != SL_OK ||
      (!isfinite(search->fit->cost) && sl_condition_stably(search->process, search->fit->count,
                                                           INFINITY, search->fit, error) != SL_OK))
    return error->status;
  const bool settled = search->steps >= LEAST_STEPS && gain < SMALL_GAIN / learning->effort;
  return --learning->steps_left == 0 || settled ? end_stage(learning, error) : SL_OK;
}
