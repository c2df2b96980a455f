#include "core/models/forest/fit.h"

#include "core/base/vector.h"
#include "core/models/forest/walk.h"

#include <math.h>
#include <omp.h>

typedef struct {
  sl_job job;
  const sl_data *data;
  sl_forest_options options;
  sl_tree_layout layout;
  sl_ranked ranked;
  double tree_seconds;
  sl_tree **trees;
  size_t grown;

  /* A step grows a batch of trees, several to a unit of work if they are tiny. */
  size_t batch, unit_trees, block_rows;
  uint8_t *repeats; /* of each tree in the batch */

  /* Out of bag: the leaves of each row, added in the order of the trees. */
  double *sums;
  uint32_t *votes;
} forest_job;

static sl_status grow_unit(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const forest_job *self = context;
  sl_grower *grower = sl_grower_new(&self->ranked, &self->layout, &self->options, scratch);
  if (!grower)
    return sl_out_of_memory(error);
  const size_t first = unit * self->unit_trees, rows = self->ranked.rows;
  for (size_t member = first; member < sl_min(first + self->unit_trees, self->batch); member++) {
    const size_t index = self->grown + member;
    uint8_t *repeats = self->repeats + member * rows;
    sl_bootstrap(self->options.seed, index, rows, repeats);
    self->trees[index] = sl_grow(grower, index, repeats, &self->job, error);
    if (!self->trees[index])
      return error->status;
  }
  return SL_OK;
}

static sl_status vote_on_block(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const forest_job *self = context;
  const size_t width = self->layout.width, first = unit * self->block_rows;
  const size_t count = sl_min(self->block_rows, self->ranked.rows - first);
  uint64_t *keys = SL_ALLOC(scratch, uint64_t, count * width);
  uint32_t *rows = SL_ALLOC(scratch, uint32_t, count);
  sl_walkers walkers = sl_walkers_new(count, scratch);
  if (scratch->failed)
    return sl_out_of_memory(error);
  sl_tree_keys(&self->layout, self->data->x, first, count, width, keys);
  for (size_t member = 0; member < self->batch; member++) {
    const sl_tree *tree = self->trees[self->grown + member];
    const uint8_t *repeats = self->repeats + member * self->ranked.rows + first;
    size_t left_out = 0;
    for (size_t row = 0; row < count; row++) {
      rows[left_out] = (uint32_t)(first + row);
      walkers.starts[left_out] = (uint32_t)(row * width);
      left_out += repeats[row] == 0;
    }
    walkers.count = left_out;
    memset(walkers.nodes, 0, left_out * sizeof *walkers.nodes);
    sl_tree_walk(&self->layout, tree, keys, &walkers);
    for (size_t i = 0; i < left_out; i++) {
      self->sums[rows[i]] += sl_tree_value(tree, walkers.nodes[i]);
      self->votes[rows[i]]++;
    }
  }
  return SL_OK;
}

static sl_status step(sl_job *job, sl_error *error) {
  forest_job *self = (forest_job *)job;
  const size_t rows = self->data->x.count;
  sl_status status = SL_OK;
  if (self->grown == 0)
    status = sl_rank_data(self->data, job, &job->object.pool, &self->ranked, error);
  if (status != SL_OK)
    return status;

  /* About 25 ms a step, and several trees a thread, so that none waits long for another. */
  const size_t threads = omp_in_parallel() ? 1 : (size_t)omp_get_max_threads();
  const size_t share = (size_t)fmax(0.025 / self->tree_seconds, self->tree_seconds < 0.1 ? 4 : 2);
  self->batch = sl_min(threads * share, self->options.trees - self->grown);
  self->unit_trees = sl_blocks(self->batch, 16 * threads);
  sl_pool pool = {0};
  self->repeats = SL_ALLOC(&pool, uint8_t, self->batch * rows);
  status = pool.failed
               ? sl_out_of_memory(error)
               : sl_parallel(job, sl_blocks(self->batch, self->unit_trees), grow_unit, self, error);
  if (status == SL_OK) {
    /* Not cancelled, or some rows would have the votes of trees that the result lacks. */
    self->block_rows = sl_forest_block_rows(&self->layout, self->batch, rows / 4);
    status = sl_parallel(NULL, sl_blocks(rows, self->block_rows), vote_on_block, self, error);
  }
  sl_pool_free(&pool);
  if (status != SL_OK)
    return status;
  self->grown += self->batch;
  job->progress = (double)self->grown / (double)self->options.trees;
  return self->grown == self->options.trees ? SL_DONE : SL_OK;
}

static void release_trees(void *job) {
  const forest_job *self = job;
  for (size_t index = 0; self->trees && index < self->options.trees; index++)
    sl_release(self->trees[index]);
}

sl_job *sl_forest_start(const sl_data *data, sl_forest_options options, sl_error *error) {
  const size_t rows = data->x.count, inputs = data->x.width;
  if (rows == 0 || options.trees == 0 || options.mtry == 0 || options.mtry > inputs) {
    sl_fail(error, SL_INVALID, "a forest needs a row, a tree, and mtry from 1 to %zu", inputs);
    return NULL;
  }
  forest_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  if (sl_tree_layout_of(data->inputs, 2 * rows, pool, &self->layout, error) != SL_OK) {
    sl_release(self);
    return NULL;
  }
  self->data = sl_pool_hold(pool, data);
  self->options = options;
  self->trees = SL_ALLOC(pool, sl_tree *, options.trees);
  sl_pool_defer(pool, release_trees, self);
  self->sums = SL_ALLOC(pool, double, rows);
  self->votes = SL_ALLOC(pool, uint32_t, rows);
  self->tree_seconds = 1e-6 + 5e-10 * (double)(rows * (inputs + 15)) * log2((double)rows);
  self->job.seconds = self->tree_seconds * (double)options.trees;
  return sl_object_checked(self, error);
}

static sl_forest *constant_forest(const forest_job *self, sl_error *error) {
  sl_tree_node root = {0};
  sl_tree_draft draft = {.layout = &self->layout, .count = 1, .nodes = &root};
  const sl_tree *leaf = sl_tree_finish(&draft, error);
  const double mean = sl_vector_mean(self->data->x.count, self->data->y);
  sl_forest *forest = leaf ? sl_forest_new(self->data->inputs, mean, 1, 1, &leaf, error) : NULL;
  sl_release(leaf);
  return forest;
}

sl_forest *sl_forest_result(const sl_job *job, sl_error *error) {
  const forest_job *self = (const forest_job *)job;
  if (self->grown == 0)
    return constant_forest(self, error);
  return sl_forest_new(self->data->inputs, self->ranked.offset, self->ranked.scale, self->grown,
                       (const sl_tree *const *)self->trees, error);
}

sl_forest_score sl_forest_out_of_bag(const sl_job *job, double *predictions) {
  const forest_job *self = (const forest_job *)job;
  const sl_ranked *ranked = &self->ranked;
  double squares = 0, count = 0;
  sl_vector_fill(self->data->x.count, NAN, predictions);
  for (size_t row = 0; row < self->data->x.count; row++)
    if (self->votes[row] > 0) {
      const double mean = self->sums[row] / self->votes[row];
      predictions[row] = ranked->offset + ranked->scale * mean;
      squares += (mean - ranked->y[row]) * (mean - ranked->y[row]);
      count++;
    }
  if (count == 0)
    return (sl_forest_score){NAN, NAN};
  return (sl_forest_score){.mse = squares / count * ranked->scale * ranked->scale,
                           .q2 = 1 - squares / count / sl_vector_variance(ranked->rows, ranked->y)};
}

size_t sl_forest_rows(const sl_job *job) {
  return ((const forest_job *)job)->data->x.count;
}
