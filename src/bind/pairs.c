/* Tests of independence between every two columns. */
#include "core/dependence/pairs.h"
#include "bind/bind.h"

#include <math.h>

typedef struct {
  sl_job job;
  sl_rows x;
  bool *categorical;
  sl_column **p_values, **strengths;
} pairs_job;

static sl_status step(sl_job *job, sl_error *error) {
  const pairs_job *self = (pairs_job *)job;
  const size_t width = self->x.width;
  sl_pool scratch = {0};
  sl_sample sample;
  sl_pair *pairs = SL_ALLOC(&scratch, sl_pair, width * width);
  sl_status status = sl_take_sample(self->x, self->categorical, self->x.count, NULL, job, &scratch,
                                    &sample, error);
  if (status == SL_OK)
    status = sl_test_pairs(&sample, job, pairs, error);
  for (size_t a = 0; a < width && status == SL_OK; a++)
    for (size_t b = 0; b < width; b++) {
      self->p_values[a]->values[b] =
          a == b || pairs[a * width + b].excused ? 1 : pairs[a * width + b].chance;
      self->strengths[a]->values[b] =
          fmaxf(pairs[a * width + b].closeness, fminf(pairs[a * width + b].strength, 0.3F));
    }
  sl_pool_free(&scratch);
  return status == SL_OK ? SL_DONE : status;
}

static int push_tests(lua_State *L, const sl_job *job) {
  const pairs_job *self = (const pairs_job *)job;
  sl_push_columns(L, self->x.width, self->p_values);
  sl_push_columns(L, self->x.width, self->strengths);
  return 2;
}

/* test(columns): a job that gives, for each column, an array of its p-values against all; and
   likewise of their closeness, which for a funnel or a ring is up to 0.3. No value may be missing.
 */
static int test(lua_State *L) {
  lua_settop(L, 1);
  pairs_job *self = sl_push_new_job(L, sizeof *self, step, push_tests);
  sl_pool *pool = &self->job.object.pool;
  size_t width;
  const sl_column **columns = (const sl_column **)sl_check_objects(L, 1, SL_ARRAY, &width);
  self->x = sl_check_rows(L, 1, width, pool);
  self->categorical = SL_ALLOC(pool, bool, width);
  self->p_values = sl_new_columns(L, pool, width, width);
  self->strengths = sl_new_columns(L, pool, width, width);
  sl_check_pool(L, pool);
  for (size_t column = 0; column < width; column++)
    self->categorical[column] = columns[column]->level_count > 0;
  self->job.seconds = (double)(self->x.count * width) * (1e-7 + 2e-9 * (double)width);
  lua_settop(L, 2);
  return 1;
}

SL_MODULE(pairs) {
  static const luaL_Reg functions[] = {{"test", test}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
