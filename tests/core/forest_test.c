/* Grown trees against brute force. */
#include "../support/core.h"
#include "core/base/random.h"
#include "core/models/forest/fit.h"

enum { ROWS = 700, INPUTS = 4, LEVELS = 6, NODE_SIZE = 5 };

/* A smooth input, a skewed one, one with ties, and categories. */
static const sl_data *make_data(uint64_t seed, size_t rows, sl_pool *pool) {
  static const char *const names[] = {"a", "b", "c", "d", "e", "f"};
  sl_error error;
  sl_random stream = sl_random_stream(seed, 0);
  sl_column *x[INPUTS + 1];
  for (size_t i = 0; i <= INPUTS; i++)
    x[i] = sl_pool_adopt(pool, sl_column_new(rows, &error));
  for (size_t row = 0; row < rows; row++) {
    const double a = sl_random_normal(&stream), b = sl_random_normal(&stream);
    const double c =
        floor((seed % 2 ? 2 : 20) * sl_random_normal(&stream)); /* few values, or many */
    const size_t level = sl_random_below(&stream, LEVELS);
    const double y =
        sin(2 * a) + b * tanh(c / 3) + cos(2.0 * level) + sl_random_normal(&stream) / 4;
    const double values[] = {a, exp(9 * b), c, level,
                             seed % 3 == 0   ? exp(2 * y)
                             : seed % 3 == 1 ? round(y)
                                             : y};
    for (size_t i = 0; i <= INPUTS; i++)
      x[i]->values[row] = values[i];
  }
  sl_column_set_levels(x[INPUTS - 1], LEVELS, names, &error);
  const sl_dist *laws[INPUTS];
  for (size_t i = 0; i < INPUTS; i++)
    laws[i] = sl_pool_adopt(pool, sl_dist_of_column(x[i], NULL, &error));
  const sl_inputs *inputs = sl_pool_adopt(pool, sl_inputs_new(INPUTS, names, laws, NULL, &error));
  return sl_pool_adopt(pool, sl_data_new(inputs, (const sl_column *const *)x, x[INPUTS], &error));
}

typedef struct {
  const sl_data *data;
  sl_ranked ranked;
  sl_tree_layout layout;
  const sl_tree *tree;
  uint8_t repeats[ROWS];
} grown;

static void grow(grown *self, const sl_data *data, sl_forest_options options, size_t index,
                 sl_pool *pool) {
  sl_error error;
  self->data = data;
  assert_int_equal(sl_rank_data(data, NULL, pool, &self->ranked, &error), SL_OK);
  assert_int_equal(sl_tree_layout_of(data->inputs, 2 * ROWS, pool, &self->layout, &error), SL_OK);
  sl_bootstrap(options.seed, index, data->x.count, self->repeats);
  sl_grower *grower = sl_grower_new(&self->ranked, &self->layout, &options, pool);
  self->tree = sl_pool_adopt(pool, sl_grow(grower, index, self->repeats, NULL, &error));
}

/* A cut, or for categories a mask of those that go right. */
typedef struct {
  size_t input;
  double cut;
} rule;

static rule rule_at(const grown *self, size_t node) {
  const size_t input = sl_link_column(&self->layout, self->tree->nodes[node].link) - 1;
  return (rule){input, input == INPUTS - 1 ? (double)self->tree->sets[self->tree->nodes[node].cut]
                                           : sl_tree_cut(self->tree, node)};
}

static bool goes_right(const grown *self, rule by, size_t row) {
  const double x = self->data->x.columns[by.input][row];
  return by.input == INPUTS - 1 ? (int)by.cut >> (int)x & 1 : x > by.cut;
}

static double gain(const grown *self, size_t count, const size_t *rows, rule by) {
  double sums[2] = {0}, weights[2] = {0};
  for (size_t i = 0; i < count; i++) {
    const bool right = goes_right(self, by, rows[i]);
    sums[right] += self->repeats[rows[i]] * (self->data->y[rows[i]] - self->data->y[rows[0]]);
    weights[right] += self->repeats[rows[i]];
  }
  if (weights[0] == 0 || weights[1] == 0)
    return 0;
  const double gap = sums[0] / weights[0] - sums[1] / weights[1];
  return gap * gap * weights[0] * weights[1] / (weights[0] + weights[1]);
}

static double best_gain(const grown *self, size_t count, const size_t *rows) {
  double best = 0;
  for (size_t input = 0; input < INPUTS - 1; input++)
    for (size_t i = 0; i < count; i++)
      best =
          fmax(best, gain(self, count, rows, (rule){input, self->data->x.columns[input][rows[i]]}));
  for (int mask = 1; mask < 1 << LEVELS; mask++)
    best = fmax(best, gain(self, count, rows, (rule){INPUTS - 1, mask}));
  return best;
}

static void check_node(const grown *self, size_t node, size_t count, const size_t *rows) {
  double weight = 0, sum = 0;
  for (size_t i = 0; i < count; i++) {
    weight += self->repeats[rows[i]];
    sum += self->repeats[rows[i]] * self->data->y[rows[i]];
  }
  const uint32_t link = self->tree->nodes[node].link;
  if (sl_link_column(&self->layout, link) == 0) {
    assert_near(self->ranked.offset + self->ranked.scale * sl_tree_value(self->tree, node),
                sum / weight, 1e-12 * (1 + fabs(sum)));
    assert_true(weight <= NODE_SIZE || best_gain(self, count, rows) < 1e-20);
    return;
  }
  const rule by = rule_at(self, node);
  assert_true(weight > NODE_SIZE);
  assert_near(gain(self, count, rows, by) / best_gain(self, count, rows), 1, 1e-4);
  size_t parts[2][ROWS], counts[2] = {0};
  double below = -INFINITY, above = INFINITY;
  for (size_t i = 0; i < count; i++) {
    const bool right = goes_right(self, by, rows[i]);
    const double x = self->data->x.columns[by.input][rows[i]];
    parts[right][counts[right]++] = rows[i];
    below = right ? below : fmax(below, x);
    above = right ? fmin(above, x) : above;
  }
  if (by.input < INPUTS - 1)
    assert_near((by.cut - below) / (above - below), 0.5, 1e-6);
  for (size_t side = 0; side < 2; side++)
    check_node(self, sl_link_left(&self->layout, link) + side, counts[side], parts[side]);
}

TEST(every_split_is_the_best_and_every_leaf_a_mean) {
  for (uint64_t seed = 0; seed < 18; seed++) {
    sl_pool pool = {0};
    grown self;
    const size_t sizes[] = {2, 9, 30, 100, 250, ROWS}, count = sizes[seed / 3];
    grow(&self, make_data(seed, count, &pool), (sl_forest_options){1, INPUTS, NODE_SIZE, seed}, 0,
         &pool);
    size_t rows[ROWS], distinct = 0, drawn = 0;
    for (size_t row = 0; row < count; row++) {
      drawn += self.repeats[row];
      if (self.repeats[row] > 0)
        rows[distinct++] = row;
    }
    assert_int_equal(drawn, count);
    check_node(&self, 0, distinct, rows);
    sl_pool_free(&pool);
  }
}

static double plain_walk(const grown *self, size_t row) {
  size_t node = 0;
  while (sl_link_column(&self->layout, self->tree->nodes[node].link) != 0)
    node = sl_link_left(&self->layout, self->tree->nodes[node].link) +
           goes_right(self, rule_at(self, node), row);
  return self->ranked.offset + self->ranked.scale * sl_tree_value(self->tree, node);
}

TEST(out_of_bag_predictions_use_only_the_trees_that_lack_the_row) {
  sl_pool pool = {0};
  sl_error error;
  const sl_forest_options options = {.trees = 6, .mtry = 2, .node_size = NODE_SIZE, .seed = 3};
  const sl_data *data = make_data(2, ROWS, &pool);
  double sums[ROWS] = {0}, votes[ROWS] = {0}, found[ROWS], squares = 0, count = 0;
  for (size_t index = 0; index < options.trees; index++) {
    grown self;
    grow(&self, data, options, index, &pool);
    for (size_t row = 0; row < ROWS; row++) {
      sums[row] += self.repeats[row] == 0 ? plain_walk(&self, row) : 0;
      votes[row] += self.repeats[row] == 0;
    }
  }
  sl_job *job = sl_pool_adopt(&pool, sl_forest_start(data, options, &error));
  assert_int_equal(sl_job_finish(job, &error), SL_OK);
  const sl_forest_score score = sl_forest_out_of_bag(job, found);
  for (size_t row = 0; row < ROWS; row++) {
    assert_int_equal(votes[row] == 0, isnan(found[row]) != 0);
    if (votes[row] == 0)
      continue;
    assert_near(found[row], sums[row] / votes[row], 1e-12);
    squares += pow(found[row] - data->y[row], 2);
    count++;
  }
  assert_true(count > 0.9 * ROWS && count < ROWS);
  assert_near(score.mse, squares / count, 1e-12);
  sl_pool_free(&pool);
}

RUN_TESTS(cmocka_unit_test(every_split_is_the_best_and_every_leaf_a_mean),
          cmocka_unit_test(out_of_bag_predictions_use_only_the_trees_that_lack_the_row))
