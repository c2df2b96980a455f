#include "core/indices/forest_sample.h"

#include "core/base/vector.h"

/* Up to this many groups, a prediction for each costs less than following their strays. */
enum { FEW_GROUPS = 24 };

enum { A, B };

typedef struct {
  const sl_forest_sampler *sampler;
  const sl_forest *forest;
  const sl_job *job;
  sl_pool *scratch;
  size_t count;
  const double **columns[2];
  double *residuals[2];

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

/* Adds f to the residuals, and f(C) - f(A) to the changes of the first `swapped` open groups. All
   go in one prediction, which reads the trees once. */
static sl_status predict_rows(const block *self, size_t swapped, sl_error *error) {
  const sl_forest_sampler *sampler = self->sampler;
  const size_t inputs = self->forest->model.inputs->count, count = self->count;
  const size_t parts = 1 + swapped + sampler->closed_too; /* A, each C, then B */
  size_t *groups = SL_ALLOC(self->scratch, size_t, parts);
  const double **columns = SL_ALLOC(self->scratch, const double *, inputs);
  double *values = SL_ALLOC(self->scratch, double, inputs *parts *count);
  double *outputs = SL_ALLOC(self->scratch, double, parts *count);
  if (self->scratch->failed)
    return sl_out_of_memory(error);
  for (size_t group = 0, part = 1; part <= swapped; group++)
    if (sampler->open[group])
      groups[part++] = group;
  for (size_t input = 0; input < inputs; input++) {
    columns[input] = values + input * parts * count;
    for (size_t part = 0; part < parts; part++) {
      const bool from_b =
          part > swapped || (part > 0 && groups[part] == sampler->groups.of_input[input]);
      memcpy(values + (input * parts + part) * count, self->columns[from_b ? B : A][input],
             count * sizeof *values);
    }
  }
  const sl_rows rows = {parts * count, inputs, columns};
  if (sl_forest_mean_leaves(self->forest, rows, outputs, self->job, error) != SL_OK)
    return error->status;
  sl_vector_add_scaled(count, 1, outputs, self->residuals[A]);
  if (sampler->closed_too)
    sl_vector_add_scaled(count, 1, outputs + (parts - 1) * count, self->residuals[B]);
  for (size_t part = 1; part <= swapped; part++) {
    sl_vector_add_scaled(count, -1, outputs, outputs + part * count);
    sl_vector_add_scaled(count, 1, outputs + part * count, self->changes + groups[part] * count);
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

/* Adds f(C) - f(A) to the changes of the open groups, walking only where C leaves the path of A. */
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
    sl_tree_keys(layout, (sl_rows){self->count, layout->width - 1, self->columns[which]}, 0,
                 self->count, stride, work.keys + which * layout->width);
  for (size_t next = 0; choose_swaps(self, &work, &next) > 0;)
    for (size_t index = 0; index < self->forest->tree_count; index++) {
      if (sl_job_cancelled(self->job))
        return sl_fail(error, SL_CANCELLED, "interrupted");
      follow_strays(self, &work, self->forest->trees[index]);
    }
  return SL_OK;
}

static sl_status evaluate(const block *self, sl_error *error) {
  size_t open = 0;
  for (size_t group = 0; group < self->sampler->groups.count; group++)
    open += self->sampler->open[group];
  if (open <= FEW_GROUPS)
    return predict_rows(self, open, error);
  return predict_rows(self, 0, error) == SL_OK ? trace_changes(self, error) : error->status;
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

      .changes = SL_ALLOC(scratch, double, count *groups)};
  double *values = SL_ALLOC(scratch, double, 2 * inputs * count);
  double *spare = SL_ALLOC(scratch, double, count);
  if (scratch->failed)
    return sl_out_of_memory(error);
  for (size_t which = A; which <= B; which++)
    draw_rows(&self, design, first, which, values + which * inputs * count, spare);
  if (evaluate(&self, error) != SL_OK)
    return error->status;
  double *residuals = self.residuals[A];
  sums[0] += sl_vector_dot(count, residuals, residuals) / 2;
  sl_vector_add_scaled(count, 1, self.changes + sampler->leader * count, residuals);
  sums[0] += sl_vector_dot(count, residuals, residuals) / 2;
  for (size_t group = 0; group < groups; group++) {
    const double *change = self.changes + group * count;
    if (sampler->open[group])
      sums[1 + group] += sl_vector_dot(count, change, change) / 2;
    if (sampler->open[group] && sampler->closed_too)
      sums[1 + groups + group] += sl_vector_dot(count, self.residuals[B], change);
  }
  return SL_OK;
}
