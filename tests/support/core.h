/* What the tests of core/ share. */
#ifndef SL_TESTS_CORE_H
#define SL_TESTS_CORE_H

#include "core/base/setup.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(got, wanted, tolerance)                                                        \
  do {                                                                                             \
    const double got_value = (got), wanted_value = (wanted);                                       \
    if (!(fabs(got_value - wanted_value) <= (tolerance)))                                          \
      fail_msg("%s is %.15g, not %.15g", #got, got_value, wanted_value);                           \
  } while (0)

/* RUN_TESTS(cmocka_unit_test(a), cmocka_unit_test(b)) */
#define RUN_TESTS(...)                                                                             \
  int main(void) {                                                                                 \
    sl_setup();                                                                                    \
    const struct CMUnitTest tests[] = {__VA_ARGS__};                                               \
    return cmocka_run_group_tests(tests, NULL, NULL);                                              \
  }

#endif
