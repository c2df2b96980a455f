#include "core/indices/forest_sample.h"

#include "core/base/vector.h"
#include "core/models/forest/walk.h"

typedef struct {
  const sl_forest_sampler *sampler;
  const sl_forest *forest;
  size_t count;
  uint64_t *keys;       /* of A, then B, for each pair */
  double *residuals[2]; /* r(A) and r(B) */
  double *main_changes; /* for each group, its main effects at B less those at A */
  double *leaves;       /* the sum over the trees at A */
  double *changes;      /* for each swap, that at C less that at A */
  uint8_t *swap_of_column;
  sl_walkers walkers, strays;
} block;

/* Fills the keys of A or B, and starts its residuals at -(E f + the main effects). */
static void draw_rows(block *self, const sl_design *design, size_t first, size_t which,
                      double *const *columns, double *heights) {
  const sl_forest_sampler *sampler = self->sampler;
  const sl_inputs *inputs = self->forest->model.inputs;
  const size_t count = self->count, width = self->forest->layout.width;
  sl_vector_fill(count, -sampler->effects->mean, self->residuals[which]);
  for (size_t input = 0; input < inputs->count; input++) {
    sl_design_fill(design, sampler->dimensions[input] + which, first, count, columns[input]);
    sl_dist_quantiles(inputs->laws[input], count, columns[input]);
    const size_t group = sampler->groups.of_input[input];
    if (which == 1 && !sampler->open[group] && !sampler->closed_too)
      continue;
    sl_steps_at(&sampler->effects->of_input[input], count, columns[input], heights);
    sl_vector_add_scaled(count, -1, heights, self->residuals[which]);
    sl_vector_add_scaled(count, which ? 1 : -1, heights, self->main_changes + group * count);
  }
  const sl_rows rows = {count, inputs->count, (const double *const *)columns};
  sl_tree_keys(&self->forest->layout, rows, 0, count, 2 * width, self->keys + which * width, NULL);
}

/* Adds one tree to `leaves` and `changes`. */
static void walk_tree(block *self, const sl_tree *tree) {
  const size_t stride = 2 * self->forest->layout.width;
  const double per_key = 1 / (double)stride;
  sl_walkers *walkers = &self->walkers, *strays = &self->strays;
  double values[SL_WALK_ROWS];
  for (size_t from = 0; from < self->count; from += SL_WALK_ROWS) {
    walkers->count = sl_min(SL_WALK_ROWS, self->count - from);
    sl_tree_walk_swaps(&self->forest->layout, tree, self->keys + from * stride,
                       self->swap_of_column, walkers, strays);
    for (size_t row = 0; row < walkers->count; row++)
      self->leaves[from + row] += values[row] = sl_tree_value(tree, walkers->nodes[row]);
    for (size_t stray = 0; stray < strays->count; stray++) {
      const size_t row = (size_t)(int64_t)((strays->starts[stray] + 1) * per_key);
      self->changes[strays->swaps[stray] * self->count + from + row] +=
          sl_tree_value(tree, strays->nodes[stray]) - values[row];
    }
  }
}

static void add_tree_at_b(block *self, const sl_tree *tree) {
  const size_t width = self->forest->layout.width;
  for (size_t from = 0; from < self->count; from += SL_WALK_ROWS) {
    self->walkers.count = sl_min(SL_WALK_ROWS, self->count - from);
    sl_tree_walk(&self->forest->layout, tree, self->keys + (2 * from + 1) * width, &self->walkers);
    for (size_t row = 0; row < self->walkers.count; row++)
      self->residuals[1][from + row] +=
          sl_tree_value(tree, self->walkers.nodes[row]) / (double)self->forest->tree_count;
  }
}

/* Gives the next open groups, from `*next` on, a swap each, and counts them. */
static size_t choose_swaps(block *self, size_t *next, size_t *group_of_swap) {
  const sl_groups groups = self->sampler->groups;
  const size_t width = self->forest->layout.width;
  size_t count = 0;
  memset(self->swap_of_column, SL_NO_SWAP, width);
  for (; *next < groups.count && count < SL_WALK_SWAPS; ++*next) {
    if (!self->sampler->open[*next])
      continue;
    for (size_t column = 1; column < width; column++)
      if (groups.of_input[column - 1] == *next)
        self->swap_of_column[column] = (uint8_t)count;
    group_of_swap[count++] = *next;
  }
  return count;
}

static sl_status add_sums(block *self, const sl_job *job, double *sums, sl_error *error) {
  const size_t count = self->count, groups = self->sampler->groups.count;
  const double per_tree = 1 / (double)self->forest->tree_count;
  for (size_t next = 0; next < groups;) {
    const bool first_pass = next == 0;
    size_t group_of_swap[SL_WALK_SWAPS];
    const size_t swaps = choose_swaps(self, &next, group_of_swap);
    if (swaps == 0 && !first_pass)
      break;
    sl_vector_fill(count, 0, self->leaves);
    sl_vector_fill(swaps * count, 0, self->changes);
    for (size_t index = 0; index < self->forest->tree_count; index++) {
      if (sl_job_cancelled(job))
        return sl_fail(error, SL_CANCELLED, "interrupted");
      walk_tree(self, self->forest->trees[index]);
      if (first_pass && self->sampler->closed_too)
        add_tree_at_b(self, self->forest->trees[index]);
    }
    for (size_t swap = 0; swap < swaps; swap++) {
      const size_t group = group_of_swap[swap];
      double *change = self->changes + swap * count; /* becomes r(C) - r(A) */
      sl_vector_affine(count, 0, per_tree, change, change);
      sl_vector_add_scaled(count, -1, self->main_changes + group * count, change);
      sums[1 + group] += sl_vector_dot(count, change, change) / 2;
      if (self->sampler->closed_too)
        sums[1 + groups + group] += sl_vector_dot(count, self->residuals[1], change);
    }
  }
  sl_vector_add_scaled(count, per_tree, self->leaves, self->residuals[0]);
  sums[0] += sl_vector_dot(count, self->residuals[0], self->residuals[0]);
  return SL_OK;
}

sl_status sl_forest_sample(const sl_forest_sampler *sampler, const sl_design *design, size_t first,
                           size_t count, const sl_job *job, sl_pool *scratch, double *sums,
                           sl_error *error) {
  const sl_forest *forest = sampler->effects->forest;
  const size_t width = forest->layout.width, swaps = sl_min(sampler->groups.count, SL_WALK_SWAPS);
  block self = {.sampler = sampler,
                .forest = forest,
                .count = count,
                .keys = SL_ALLOC(scratch, uint64_t, 2 * width * count),
                .residuals = {SL_ALLOC(scratch, double, count), SL_ALLOC(scratch, double, count)},
                .main_changes = SL_ALLOC(scratch, double, count * sampler->groups.count),
                .leaves = SL_ALLOC(scratch, double, count),
                .changes = SL_ALLOC(scratch, double, count *swaps),
                .swap_of_column = SL_ALLOC(scratch, uint8_t, width),
                .walkers = sl_walkers_new(SL_WALK_ROWS, scratch),
                .strays = sl_walkers_new(SL_WALK_ROWS * swaps, scratch)};
  double **columns = SL_ALLOC(scratch, double *, width);
  double *values = SL_ALLOC(scratch, double, count *width);
  if (scratch->failed)
    return sl_out_of_memory(error);
  for (size_t column = 0; column < width; column++)
    columns[column] = values + column * count;
  for (size_t row = 0; row < SL_WALK_ROWS; row++)
    self.walkers.starts[row] = (uint32_t)(2 * width * row);
  for (size_t which = 0; which < 2; which++)
    draw_rows(&self, design, first, which, columns + 1, columns[0]);
  return add_sums(&self, job, sums, error);
}
