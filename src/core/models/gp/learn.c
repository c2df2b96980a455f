#include "core/models/gp/learn.h"

#include "core/base/random.h"
#include "core/base/vector.h"

enum { FEW_RUNS = 160, RUNS_AN_AXIS = 10, LEAST_STEPS = 5, MOST_SPLIT_AXES = 40 };

size_t sl_learning_room(size_t axis_count) {
  return axis_count + sl_min(axis_count, MOST_SPLIT_AXES) / 2 + 4;
}

static sl_status begin_stage(sl_learning *self, size_t count, double steps, sl_error *error) {
  self->steps_left = (size_t)ceil(steps * sqrt(fmax(self->effort, 0.1)));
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
  const size_t half = learning->middle / 2;
  return begin_stage(learning, half >= few && !warm ? half : learning->middle, warm ? 12 : 25,
                     error);
}

/* Keeps the search's process if it is the best so far on the most runs. */
static sl_status compare_with_best(sl_learning *self, sl_error *error) {
  const sl_gp_search *search = &self->search;
  if (search->fit->count != self->top &&
      sl_condition_stably(search->process, self->top, INFINITY, search->fit, error) != SL_OK)
    return error->status;
  const double cost = sl_gp_search_cost(search);
  if (self->phase == SL_GROWING || cost < self->best_cost) {
    self->best_cost = cost;
    sl_process_copy(search->process, &self->best);
  }
  return SL_OK;
}

static sl_status measure_product(sl_learning *self, sl_error *error) {
  sl_posterior *fit = self->search.fit;
  sl_process_copy(self->search.process, &self->product);
  double *misses = SL_ALLOC(self->pool, double, fit->count);
  if (!misses)
    return sl_out_of_memory(error);
  sl_posterior_leave_one_out(fit, misses);
  sl_vector_add_scaled(fit->count, -1, fit->runs->y, misses);
  self->product_error = sl_vector_dot(fit->count, misses, misses) / (double)fit->count;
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

/* An interaction is believed if it stands out against the product's own error. */
static sl_status begin_next_split(sl_learning *self, sl_error *error) {
  const double levels[] = {0.04, 0.25};
  sl_process *process = self->search.process;
  const size_t room = sl_learning_room(self->product.axis_count);
  while (self->graph.count > 0 && self->splits < 2) {
    const double least = levels[self->splits++] * self->product_error;
    if (sl_split_process(&self->product, &self->graph, least, room, process, error) != SL_OK)
      return error->status;
    if (process->part_count == 0 || digest_of(process) == self->last_split)
      continue;
    self->last_split = digest_of(process);
    self->phase = SL_SPLITTING;
    self->search.damping = 0.5;
    return begin_stage(self, self->middle, 5, error);
  }
  sl_process_copy(&self->best, process);
  self->phase = SL_POLISHING;
  return begin_stage(self, self->top, self->top > self->middle ? 4 : 10, error);
}

static sl_status end_stage(sl_learning *self, sl_error *error) {
  if (self->phase == SL_POLISHING || self->search.process->axis_count == 0) {
    self->phase = SL_LEARNT;
    return SL_OK;
  }
  if (self->search.fit->count < self->middle)
    return begin_stage(self, self->middle, 8, error);
  if (compare_with_best(self, error) != SL_OK ||
      (self->phase == SL_GROWING && measure_product(self, error) != SL_OK))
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
  const bool settled = search->steps >= LEAST_STEPS && gain < 0.3 / learning->effort;
  return --learning->steps_left == 0 || settled ? end_stage(learning, error) : SL_OK;
}
