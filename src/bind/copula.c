/* A model's variances under the Gaussian copula of its inputs. */
#include "core/dependence/copula.h"
#include "bind/pool.h"

static int push_variances(lua_State *L, const sl_job *job) {
  const sl_copula_result *result = sl_copula_found(job);
  lua_newtable(L);
  sl_set_integer(L, "runs", result->runs);
  sl_set_number(L, "mean", result->mean);
  sl_set_number(L, "variance", result->parts.variance);
  sl_set_numbers(L, "first", result->group_count, result->parts.first);
  sl_set_numbers(L, "total", result->group_count, result->parts.total);
  sl_set_numbers(L, "shapley", result->group_count, result->parts.shapley);
  return 1;
}

/* An array of the `count` groups, numbered from 1. */
static const uint32_t *check_order(lua_State *L, int index, size_t count, sl_pool *pool) {
  const sl_column *given = sl_check_object(L, index, SL_ARRAY);
  luaL_argcheck(L, given->count == count, index, "one place a group expected");
  uint32_t *order = SL_ALLOC(pool, uint32_t, count);
  sl_check_pool(L, pool);
  for (size_t place = 0; place < count; place++) {
    const double group = given->values[place];
    luaL_argcheck(L, group >= 1 && group <= (double)count, index, "no such group");
    order[place] = (uint32_t)group - 1;
  }
  return order;
}

/* variances(inputs, groups, scores, order): a job that asks for the model's outputs. */
static int variances(lua_State *L) {
  lua_settop(L, 4);
  sl_pool *pool = sl_push_pool(L);
  sl_copula_request request = {.inputs = sl_pool_hold(pool, sl_check_object(L, 1, SL_INPUTS))};
  request.groups = sl_check_groups(L, 2, request.inputs->count, pool);
  request.scores = sl_check_rows(L, 3, 2 * request.inputs->count, pool);
  luaL_argcheck(L, request.scores.count > 0, 3, "some rows expected");
  request.order = check_order(L, 4, request.groups.count, pool);
  sl_box *box = sl_push_job(L, push_variances);
  sl_job *job = sl_fill_box(L, box, sl_copula_start(&request, &box->error));
  sl_keep_pool(L, pool, &job->object.pool);
  return 1;
}

SL_MODULE(copula) {
  static const luaL_Reg functions[] = {{"variances", variances}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
