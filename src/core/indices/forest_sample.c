#include "core/indices/forest_sample.h"

#include "core/base/vector.h"

/* Up to this many groups, a prediction for each costs less than following their strays. */
enum { FEW_GROUPS = 10 };

enum { A, B };

typedef struct {
  const sl_forest_sampler *sampler;
  const sl_forest *forest;
  const sl_job *job;
  sl_pool *scratch;
  size_t count;
  const double **columns[2];
  double *residuals[2];
  double *at_a;    /* f(A) */
  double *changes; /* for each group, r(C) - r(A) */
} block;

/* Draws A or B. Takes E f and the main effects from its residuals, and theirs from the changes. */
static void draw_rows(const block *self, const sl_design *design, size_t first, size_t which,
                      double *values, double *heights) {
  const sl_forest_sampler *sampler = self->sampler;
  const sl_inputs *inputs = self->forest->model.inputs;
  const size_t count = self->count;
  sl_vector_fill(count, -sampler->effects->mean, self->residuals[which]);
  for (size_t input = 0; input < inputs->count; input++) {
    const size_t group = sampler->groups.of_input[input];
    double *column = values + input * count;
    self->columns[which][input] = column;
    if (which == B && !sampler->open[group] && !sampler->closed_too)
      continue;
    sl_design_fill(design, sampler->dimensions[input] + which, first, count, column);
    sl_dist_quantiles(inputs->laws[input], count, column);
    sl_steps_at(&sampler->effects->of_input[input], count, column, heights);
    sl_vector_add_scaled(count, -1, heights, self->residuals[which]);
    sl_vector_add_scaled(count, which == A ? 1 : -1, heights, self->changes + group * count);
  }
}

static sl_rows rows_of(const block *self, const double *const *columns) {
  return (sl_rows){self->count, self->forest->model.inputs->count, columns};
}

static sl_status predict(const block *self, const double *const *columns, double *outputs,
                         sl_error *error) {
  if (sl_job_cancelled(self->job))
    return sl_fail(error, SL_CANCELLED, "interrupted");
  return sl_forest_mean_leaves(self->forest, rows_of(self, columns), outputs, error);
}

/* Adds f(C) - f(A) to the changes of the open groups, by predicting at each C. */
static sl_status predict_changes(const block *self, double *outputs, sl_error *error) {
  const sl_groups groups = self->sampler->groups;
  const size_t inputs = self->forest->model.inputs->count;
  const double **mixed = SL_ALLOC(self->scratch, const double *, inputs);
  if (!mixed)
    return sl_out_of_memory(error);
  for (size_t group = 0; group < groups.count; group++) {
    if (!self->sampler->open[group])
      continue;
    for (size_t input = 0; input < inputs; input++)
      mixed[input] = self->columns[groups.of_input[input] == group ? B : A][input];
    if (predict(self, mixed, outputs, error) != SL_OK)
      return error->status;
    sl_vector_add_scaled(self->count, -1, self->at_a, outputs);
    sl_vector_add_scaled(self->count, 1, outputs, self->changes + group * self->count);
  }
  return SL_OK;
}

typedef struct {
  uint64_t *keys; /* of A, then B, for each pair */
  uint8_t *swap_of_column;
  double *changes_of_swap[SL_WALK_SWAPS];
  sl_walkers walkers, strays;
} swapping;

/* Gives the next open groups, from `*next` on, a swap each, and counts them. */
static size_t choose_swaps(const block *self, swapping *work, size_t *next) {
  const sl_groups groups = self->sampler->groups;
  const size_t width = self->forest->layout.width;
  size_t count = 0;
  memset(work->swap_of_column, SL_NO_SWAP, width);
  for (; *next < groups.count && count < SL_WALK_SWAPS; ++*next) {
    if (!self->sampler->open[*next])
      continue;
    for (size_t column = 1; column < width; column++)
      if (groups.of_input[column - 1] == *next)
        work->swap_of_column[column] = (uint8_t)count;
    work->changes_of_swap[count++] = self->changes + *next * self->count;
  }
  return count;
}

static void follow_strays(const block *self, swapping *work, const sl_tree *tree) {
  const size_t stride = 2 * self->forest->layout.width;
  const double per_key = 1 / (double)stride, per_tree = 1 / (double)self->forest->tree_count;
  sl_walkers *walkers = &work->walkers, *strays = &work->strays;
  for (size_t from = 0; from < self->count; from += SL_WALK_ROWS) {
    walkers->count = sl_min(SL_WALK_ROWS, self->count - from);
    sl_tree_walk_swaps(&self->forest->layout, tree, work->keys + from * stride,
                       work->swap_of_column, walkers, strays);
    for (size_t stray = 0; stray < strays->count; stray++) {
      const size_t row = (uint32_t)((strays->starts[stray] + 1) * per_key); /* start / stride */
      work->changes_of_swap[strays->swaps[stray]][from + row] +=
          per_tree *
          (sl_tree_value(tree, strays->nodes[stray]) - sl_tree_value(tree, walkers->nodes[row]));
    }
  }
}

/* Does what predict_changes does, but walks a tree again only from where C leaves the path of A. */
static sl_status trace_changes(const block *self, sl_error *error) {
  const sl_tree_layout *layout = &self->forest->layout;
  const size_t stride = 2 * layout->width;
  swapping work = {.keys = SL_ALLOC(self->scratch, uint64_t, stride * self->count),
                   .swap_of_column = SL_ALLOC(self->scratch, uint8_t, layout->width),
                   .walkers = sl_walkers_new(SL_WALK_ROWS, self->scratch),
                   .strays =
                       sl_walkers_new((size_t)SL_WALK_ROWS * SL_WALK_SWAPS + 1, self->scratch)};
  if (self->scratch->failed)
    return sl_out_of_memory(error);
  for (size_t row = 0; row < SL_WALK_ROWS; row++)
    work.walkers.starts[row] = (uint32_t)(row * stride);
  for (size_t which = A; which <= B; which++)
    sl_tree_keys(layout, rows_of(self, self->columns[which]), 0, self->count, stride,
                 work.keys + which * layout->width, NULL);
  for (size_t next = 0; choose_swaps(self, &work, &next) > 0;)
    for (size_t index = 0; index < self->forest->tree_count; index++) {
      if (sl_job_cancelled(self->job))
        return sl_fail(error, SL_CANCELLED, "interrupted");
      follow_strays(self, &work, self->forest->trees[index]);
    }
  return SL_OK;
}

static sl_status evaluate(const block *self, double *spare, sl_error *error) {
  if (predict(self, self->columns[A], self->at_a, error) != SL_OK)
    return error->status;
  sl_vector_add_scaled(self->count, 1, self->at_a, self->residuals[A]);
  if (self->sampler->closed_too) {
    if (predict(self, self->columns[B], spare, error) != SL_OK)
      return error->status;
    sl_vector_add_scaled(self->count, 1, spare, self->residuals[B]);
  }
  size_t open = 0;
  for (size_t group = 0; group < self->sampler->groups.count; group++)
    open += self->sampler->open[group];
  return open <= FEW_GROUPS ? predict_changes(self, spare, error) : trace_changes(self, error);
}

sl_status sl_forest_sample(const sl_forest_sampler *sampler, const sl_design *design, size_t first,
                           size_t count, const sl_job *job, sl_pool *scratch, double *sums,
                           sl_error *error) {
  const sl_forest *forest = sampler->effects->forest;
  const size_t inputs = forest->model.inputs->count, groups = sampler->groups.count;
  const block self = {
      .sampler = sampler,
      .forest = forest,
      .job = job,
      .scratch = scratch,
      .count = count,
      .columns = {SL_ALLOC(scratch, const double *, inputs),
                  SL_ALLOC(scratch, const double *, inputs)},
      .residuals = {SL_ALLOC(scratch, double, count), SL_ALLOC(scratch, double, count)},
      .at_a = SL_ALLOC(scratch, double, count),
      .changes = SL_ALLOC(scratch, double, count *groups)};
  double *values = SL_ALLOC(scratch, double, 2 * inputs * count);
  double *spare = SL_ALLOC(scratch, double, count);
  if (scratch->failed)
    return sl_out_of_memory(error);
  for (size_t which = A; which <= B; which++)
    draw_rows(&self, design, first, which, values + which * inputs * count, spare);
  if (evaluate(&self, spare, error) != SL_OK)
    return error->status;
  sums[0] += sl_vector_dot(count, self.residuals[A], self.residuals[A]);
  for (size_t group = 0; group < groups; group++) {
    const double *change = self.changes + group * count;
    if (sampler->open[group])
      sums[1 + group] += sl_vector_dot(count, change, change) / 2;
    if (sampler->open[group] && sampler->closed_too)
      sums[1 + groups + group] += sl_vector_dot(count, self.residuals[B], change);
  }
  return SL_OK;
}
