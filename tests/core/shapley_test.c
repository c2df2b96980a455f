#include "../support/core.h"
#include "core/dependence/shapley.h"

enum { GROUPS = 5 };

/* Independent inputs, where group g has a variance of g + 1, and groups 1 and 3 share 10 more. */
static double loss(void *context) {
  const bool *known = context;
  double sum = known[1] && known[3] ? 0 : 10;
  for (size_t group = 0; group < GROUPS; group++)
    sum += known[group] ? 0 : (double)group + 1;
  return sum;
}

static void set_known(void *context, size_t group, bool known) {
  ((bool *)context)[group] = known;
}

static void check_parts(const sl_variance_parts *parts, const bool *known) {
  assert_float_equal(parts->variance, 25, 1e-6);
  for (size_t group = 0; group < GROUPS; group++) {
    const double own = (double)group + 1, shared = group == 1 || group == 3 ? 10 : 0;
    assert_float_equal(parts->first[group], own, 1e-6);
    assert_float_equal(parts->total[group], own + shared, 1e-6);
    assert_float_equal(parts->shapley[group], own + shared / 2, 1e-6);
    assert_false(known[group]);
  }
}

TEST(every_subset_splits_an_interaction_evenly) {
  sl_pool pool = {0};
  bool known[GROUPS] = {false};
  const sl_conditional_sampler sampler = {GROUPS, set_known, loss, known};
  sl_variance_parts parts = sl_variance_parts_new(GROUPS, &pool);
  sl_walk_subsets(&sampler, 0.25, &parts);
  sl_walk_subsets(&sampler, 0.75, &parts);
  check_parts(&parts, known);
  sl_pool_free(&pool);
}

TEST(any_order_with_its_reverse_is_exact_for_pairs) {
  const uint32_t order[GROUPS] = {3, 0, 4, 1, 2};
  for (size_t count = 1; count <= GROUPS; count++) {
    sl_pool pool = {0};
    bool known[GROUPS] = {true, true, true, true, true};
    const sl_conditional_sampler sampler = {GROUPS, set_known, loss, known};
    sl_variance_parts parts = sl_variance_parts_new(GROUPS, &pool);
    sl_walk_totals(&sampler, 1, &parts);
    for (size_t group = 0; group < GROUPS; group++)
      known[group] = !known[group];
    sl_walk_orders(&sampler, (sl_rotations){order, 7, count}, 1, &parts);
    check_parts(&parts, known);
    sl_pool_free(&pool);
  }
}

RUN_TESTS(cmocka_unit_test(every_subset_splits_an_interaction_evenly),
          cmocka_unit_test(any_order_with_its_reverse_is_exact_for_pairs))
