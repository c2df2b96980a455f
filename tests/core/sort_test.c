#include "../support/core.h"
#include "core/base/random.h"
#include "core/base/sort.h"

enum { MOST = 20000 };

static double awkward_value(sl_random *stream, int kind) {
  const double z = sl_random_normal(stream);
  const double kinds[] = {z, floor(3 * z), 1e9 + z, exp(40 * z), z > 1 ? NAN : z > 0 ? -0.0 : 0.0};
  return kinds[kind];
}

TEST(order_is_a_stable_ascending_permutation) {
  static double values[MOST];
  static uint32_t order[MOST];
  sl_error error;
  for (int trial = 0; trial < 50; trial++) {
    sl_random stream = sl_random_stream(1, trial);
    const size_t count = trial < 5 ? MOST : sl_random_below(&stream, 300);
    for (size_t i = 0; i < count; i++)
      values[i] = awkward_value(&stream, trial % 5);
    assert_int_equal(sl_order(count, values, order, &error), SL_OK);
    for (size_t i = 1; i < count; i++) {
      const double a = values[order[i - 1]], b = values[order[i]];
      const int tied = a == b || (isnan(a) && isnan(b));
      assert_true(order[i] < count);
      assert_true(tied ? order[i - 1] < order[i] : a < b || isnan(b));
    }
  }
}

TEST(counting_agrees_with_a_scan) {
  const double sorted[] = {-1, 0, 0, 0, 2, 3, 3};
  for (size_t count = 0; count <= 7; count++)
    for (int half = -4; half < 9; half++) {
      size_t expected = 0;
      while (expected < count && sorted[expected] <= half / 2.0)
        expected++;
      assert_int_equal(sl_count_at_most(count, sorted, half / 2.0), expected);
    }
}

RUN_TESTS(cmocka_unit_test(order_is_a_stable_ascending_permutation),
          cmocka_unit_test(counting_agrees_with_a_scan))
