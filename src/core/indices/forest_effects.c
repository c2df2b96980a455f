/* Let m(node) be a tree's mean over a node's box. Then E[tree | x_i] - E tree is the sum, over the
   nodes that split on input i and whose box admits x_i, of

     P(the other inputs lie in the box) * (m(the child that admits x_i) - m(node)).

   So a split adds steps at its own cut and at the two that bound it, and one pass over the nodes
   gives the effects of all inputs. */
#include "core/indices/forest_effects.h"

#include "core/base/sort.h"

#include <math.h>

/* One end of a box in a numeric input. */
typedef struct {
  double cut, below; /* below is P(x <= cut) */
  double *jump;      /* what the effect gains on passing it */
} bound;

/* A box in one input. */
typedef struct {
  bound low, high;
  uint32_t *barred; /* for categories: how many splits on the path exclude each level */
  double *by_level; /* and the tree's effect */
  double mass;
} side;

/* A product of masses that can lose a factor again, even a zero. */
typedef struct {
  double product;
  size_t zeros;
} chance;

/* A split on the path from the root. */
typedef struct {
  uint32_t node;
  bool on_right;
  side before;
  bound middle;
  chance others;
  double left_mass, left_mean;
} frame;

typedef struct {
  sl_forest_effects *effects;
  size_t *offsets; /* for each tree and input, where its cuts and jumps go */
  double *starts;  /* likewise, its effect below all cuts */
  double *means;
  const sl_job *job;
} gathering;

typedef struct {
  const sl_forest *forest;
  const sl_tree *tree;
  const sl_steps *steps;
  size_t *next; /* for each input */
  side *sides;
  chance reach;
} traversal;

static chance times(chance of, double mass) {
  return mass > 0 ? (chance){of.product * mass, of.zeros} : (chance){of.product, of.zeros + 1};
}

static chance over(chance of, double mass) {
  return mass > 0 ? (chance){of.product / mass, of.zeros} : (chance){of.product, of.zeros - 1};
}

static size_t input_of(const traversal *at, uint32_t node) {
  return (size_t)sl_link_column(&at->forest->layout, at->tree->nodes[node].link) - 1;
}

/* Narrows the box to one child of the split, and returns that child. */
static uint32_t enter_child(traversal *at, const frame *split) {
  const size_t input = input_of(at, split->node);
  const sl_dist *law = at->forest->model.inputs->laws[input];
  side *own = &at->sides[input];
  *own = split->before;
  *(split->on_right ? &own->low : &own->high) = split->middle;
  own->mass = fmax(own->high.below - own->low.below, 0);
  for (size_t level = 0; level < law->level_count; level++) {
    const bool right = sl_set_has(at->tree->sets + at->tree->nodes[split->node].cut, level);
    own->barred[level] += split->on_right ? (right ? UINT32_MAX : 1) : right; /* modulo 2^32 */
  }
  for (size_t atom = 0; law->level_count > 0 && atom < law->atom_count; atom++)
    own->mass += own->barred[(size_t)law->atoms[atom]] ? 0 : sl_dist_atom_weight(law, atom);
  at->reach = times(split->others, own->mass);
  return sl_link_left(&at->forest->layout, at->tree->nodes[split->node].link) + split->on_right;
}

static void open_split(traversal *at, uint32_t node, frame *split) {
  const size_t input = input_of(at, node);
  const side *own = &at->sides[input];
  *split = (frame){.node = node, .before = *own, .others = over(at->reach, own->mass)};
  if (own->barred)
    return;
  const size_t place = at->next[input]++;
  const double cut = at->steps[input].cuts[place] = sl_tree_cut(at->tree, node);
  if (cut <= own->low.cut || cut >= own->high.cut) /* no grown tree has such a split */
    split->middle = cut <= own->low.cut ? own->low : own->high;
  else
    split->middle = (bound){cut, sl_dist_cdf(at->forest->model.inputs->laws[input], cut),
                            &at->steps[input].heights[place + 1]};
}

/* Adds the split's steps, widens the box again, and returns the node's mean. */
static double close_split(traversal *at, const frame *split, double right_mean) {
  const size_t input = input_of(at, split->node);
  side *own = &at->sides[input];
  const double mass = split->left_mass + own->mass, gap = right_mean - split->left_mean;
  const double right_share = mass > 0 ? own->mass / mass : 0.5;
  const double others = split->others.zeros > 0 ? 0 : split->others.product;
  const double left = -others * right_share * gap, right = left + others * gap;
  *own = split->before;
  if (!own->barred) {
    *own->low.jump += left;
    *split->middle.jump += right - left;
    *own->high.jump -= right;
  }
  for (size_t level = 0; level < sl_tree_levels(&at->forest->layout, input + 1); level++) {
    const bool in_set = sl_set_has(at->tree->sets + at->tree->nodes[split->node].cut, level);
    own->barred[level] -= !in_set;
    own->by_level[level] += own->barred[level] ? 0 : in_set ? right : left;
  }
  return split->left_mean + right_share * gap;
}

/* Returns the tree's mean, or NaN once the job is cancelled. A tree can be as deep as it has rows,
   so this does not recurse. */
static double traverse(traversal *at, frame *path, const sl_job *job) {
  size_t depth = 0;
  for (uint32_t node = 0;; node = enter_child(at, &path[depth - 1])) {
    if (sl_link_column(&at->forest->layout, at->tree->nodes[node].link) != 0) {
      open_split(at, node, &path[depth++]);
      continue;
    }
    if (sl_job_cancelled(job))
      return NAN;
    double mean = sl_tree_value(at->tree, node);
    while (depth > 0 && path[depth - 1].on_right)
      mean = close_split(at, &path[--depth], mean);
    if (depth == 0)
      return mean;
    frame *split = &path[depth - 1];
    split->on_right = true;
    split->left_mean = mean;
    split->left_mass = at->sides[input_of(at, split->node)].mass;
  }
}

static size_t depth_of(const sl_tree_layout *layout, const sl_tree *tree, sl_pool *scratch) {
  uint32_t *depths = SL_ALLOC(scratch, uint32_t, tree->count + 1);
  size_t most = 0;
  for (size_t node = 0; depths && node < tree->count; node++) {
    const bool leaf = sl_link_column(layout, tree->nodes[node].link) == 0;
    const uint32_t left = sl_link_left(layout, tree->nodes[node].link);
    most = sl_max(most, depths[node]);
    depths[left] = depths[left + !leaf] = depths[node] + 1;
  }
  return most;
}

static sl_status gather_tree(void *context, size_t index, sl_pool *scratch, sl_error *error) {
  const gathering *all = context;
  const sl_forest *forest = all->effects->forest;
  const size_t inputs = forest->model.inputs->count;
  traversal at = {.forest = forest,
                  .tree = forest->trees[index],
                  .steps = all->effects->of_input,
                  .next = all->offsets + index * inputs,
                  .sides = SL_ALLOC(scratch, side, inputs),
                  .reach = {1, 0}};
  frame *path = SL_ALLOC(scratch, frame, depth_of(&forest->layout, at.tree, scratch));
  double *starts = all->starts + index * inputs, beyond = 0;
  for (size_t input = 0; input < inputs && !scratch->failed; input++) {
    const size_t levels = sl_tree_levels(&forest->layout, input + 1);
    at.sides[input] = levels > 0 ? (side){.barred = SL_ALLOC(scratch, uint32_t, levels),
                                          .by_level = SL_ALLOC(scratch, double, levels),
                                          .mass = 1}
                                 : (side){.low = {-INFINITY, 0, &starts[input]},
                                          .high = {INFINITY, 1, &beyond},
                                          .mass = 1};
  }
  if (scratch->failed)
    return sl_out_of_memory(error);
  all->means[index] = traverse(&at, path, all->job);
  for (size_t input = 0; input < inputs; input++) /* categories become steps between levels */
    for (size_t level = 0; level < sl_tree_levels(&forest->layout, input + 1); level++) {
      const double *by_level = at.sides[input].by_level;
      const size_t place = at.next[input]++;
      at.steps[input].cuts[place] = (double)level - 0.5;
      at.steps[input].heights[place + 1] = by_level[level] - (level > 0 ? by_level[level - 1] : 0);
    }
  return SL_OK;
}

static sl_status count_cuts(void *context, size_t index, sl_pool *scratch, sl_error *error) {
  const gathering *all = context;
  const sl_forest *forest = all->effects->forest;
  const sl_tree *tree = forest->trees[index];
  const size_t inputs = forest->model.inputs->count;
  size_t *counts = SL_ALLOC(scratch, size_t, inputs + 1);
  if (!counts)
    return sl_out_of_memory(error);
  for (size_t node = 0; node < tree->count; node++)
    counts[sl_link_column(&forest->layout, tree->nodes[node].link)]++;
  for (size_t input = 0; input < inputs; input++) {
    const size_t levels = sl_tree_levels(&forest->layout, input + 1);
    all->offsets[index * inputs + input] = levels > 0 ? levels : counts[input + 1];
  }
  return SL_OK;
}

/* Sorts an input's jumps, adds them up into heights, and finds the variance. */
static sl_status merge_steps(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  const gathering *all = context;
  const sl_forest *forest = all->effects->forest;
  const sl_inputs *inputs = forest->model.inputs;
  sl_steps *steps = &all->effects->of_input[input];
  uint32_t *order = SL_ALLOC(scratch, uint32_t, steps->count);
  const double *cuts = sl_pool_copy(scratch, steps->cuts, steps->count, sizeof *cuts);
  const double *jumps = sl_pool_copy(scratch, steps->heights + 1, steps->count, sizeof *jumps);
  if (scratch->failed)
    return sl_out_of_memory(error);
  if (sl_order(steps->count, cuts, order, error) != SL_OK)
    return error->status;
  double sum = 0, below = 0;
  for (size_t index = 0; index < forest->tree_count; index++)
    sum += all->starts[index * inputs->count + input];
  size_t distinct = 0;
  for (size_t place = 0; place < steps->count && !sl_job_cancelled(all->job); place++) {
    if (distinct == 0 || cuts[order[place]] > steps->cuts[distinct - 1]) {
      steps->heights[distinct] = sum / (double)forest->tree_count;
      steps->cuts[distinct++] = cuts[order[place]];
    }
    sum += jumps[order[place]];
  }
  steps->heights[distinct] = sum / (double)forest->tree_count;
  steps->count = distinct;
  for (size_t k = 0; k <= distinct && !sl_job_cancelled(all->job); k++) {
    const double next = k < distinct ? sl_dist_cdf(inputs->laws[input], steps->cuts[k]) : 1;
    steps->variance += fmax(next - below, 0) * steps->heights[k] * steps->heights[k];
    below = next;
  }
  return sl_job_cancelled(all->job) ? sl_fail(error, SL_CANCELLED, "interrupted") : SL_OK;
}

static sl_status find_effects(sl_forest_effects *effects, const sl_job *job, sl_pool *scratch,
                              sl_error *error) {
  const size_t trees = effects->forest->tree_count, inputs = effects->forest->model.inputs->count;
  sl_pool *pool = &effects->object.pool;
  gathering all = {effects, SL_ALLOC(scratch, size_t, trees * inputs),
                   SL_ALLOC(scratch, double, trees *inputs), SL_ALLOC(scratch, double, trees), job};
  effects->of_input = SL_ALLOC(pool, sl_steps, inputs);
  if (scratch->failed || pool->failed)
    return sl_out_of_memory(error);
  if (sl_parallel(job, trees, count_cuts, &all, error) != SL_OK)
    return error->status;
  for (size_t input = 0; input < inputs; input++) {
    sl_steps *steps = &effects->of_input[input];
    for (size_t index = 0; index < trees; index++) {
      const size_t count = all.offsets[index * inputs + input];
      all.offsets[index * inputs + input] = steps->count;
      steps->count += count;
    }
    steps->cuts = SL_ALLOC(pool, double, steps->count);
    steps->heights = SL_ALLOC(pool, double, steps->count + 1);
  }
  if (pool->failed)
    return sl_out_of_memory(error);
  if (sl_parallel(job, trees, gather_tree, &all, error) != SL_OK)
    return error->status;
  for (size_t index = 0; index < trees; index++)
    effects->mean += all.means[index] / (double)trees;
  return sl_parallel(job, inputs, merge_steps, &all, error);
}

sl_forest_effects *sl_forest_effects_new(const sl_forest *forest, const sl_job *job,
                                         sl_error *error) {
  sl_forest_effects *effects = sl_object_new(sizeof *effects, error);
  if (!effects)
    return NULL;
  effects->forest = sl_pool_hold(&effects->object.pool, forest);
  sl_pool scratch = {0};
  const sl_status status = find_effects(effects, job, &scratch, error);
  sl_pool_free(&scratch);
  if (status == SL_OK)
    return effects;
  sl_release(effects);
  return NULL;
}

void sl_steps_at(const sl_steps *steps, size_t count, const double *x, double *heights) {
  for (size_t first = 0; first < count; first += SL_WALK_ROWS) {
    const size_t part = sl_min(SL_WALK_ROWS, count - first);
    size_t passed[SL_WALK_ROWS];
    sl_count_cuts_below(steps->count, steps->cuts, part, x + first, passed);
    for (size_t i = 0; i < part; i++)
      heights[first + i] = isnan(x[first + i]) ? NAN : steps->heights[passed[i]];
  }
}
