/* Dependent inputs: finding them, and the variances of draws under their joint distribution. */
#include "bind/draws.h"
#include "bind/pool.h"
#include "core/dependence/joint.h"
#include "core/dependence/ties.h"

typedef struct {
  sl_job job;
  const sl_data *data;
  sl_units units;
  sl_groups groups;
  double caution;
  bool *categorical;
  size_t *set_of;
} search_job;

static sl_status step_search(sl_job *job, sl_error *error) {
  const search_job *self = (search_job *)job;
  const sl_status status = sl_find_ties(self->data->x, self->categorical, self->groups, self->units,
                                        self->caution, job, self->set_of, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_sets(lua_State *L, const sl_job *job) {
  const search_job *self = (const search_job *)job;
  lua_newtable(L);
  for (size_t group = 0; group < self->groups.count; group++) {
    lua_pushinteger(L, (lua_Integer)self->set_of[group] + 1);
    lua_rawseti(L, -2, (lua_Integer)group + 1);
  }
  return 1;
}

/* ties(data, units, groups, caution): a job that gives the first group of each group's set. */
static int ties(lua_State *L) {
  const double caution = luaL_checknumber(L, 4);
  lua_settop(L, 3);
  search_job *self = sl_push_new_job(L, sizeof *self, step_search, push_sets);
  sl_pool *pool = &self->job.object.pool;
  self->data = sl_pool_hold(pool, sl_check_object(L, 1, SL_DATA));
  sl_check_pool(L, pool);
  const sl_rows x = self->data->x;
  self->caution = caution;
  self->units = sl_check_units(L, 2, x.count, pool);
  self->groups = sl_check_groups(L, 3, x.width, pool);
  self->categorical = SL_ALLOC(pool, bool, x.width);
  self->set_of = SL_ALLOC(pool, size_t, self->groups.count);
  sl_check_pool(L, pool);
  for (size_t input = 0; input < x.width; input++)
    self->categorical[input] = self->data->inputs->laws[input]->level_count > 0;
  self->job.seconds = (double)(x.count * x.width) * (1e-7 + 2e-9 * (double)x.width);
  lua_settop(L, 4);
  return 1;
}

static int push_batches(lua_State *L, const sl_job *job) {
  const sl_joint_result *found = sl_joint_found(job);
  lua_newtable(L);
  sl_push_object(L, SL_ARRAY, found->rows);
  lua_setfield(L, -2, "rows");
  sl_push_object(L, SL_ARRAY, found->variance);
  lua_setfield(L, -2, "variance");
  sl_set_columns(L, "first", found->group_count, found->first);
  sl_set_columns(L, "total", found->group_count, found->total);
  sl_set_columns(L, "shapley", found->group_count, found->shapley);
  sl_set_columns(L, "set_total", found->set_count, found->set_total);
  return 1;
}

/* joint(draws, columns, units, groups, sets, {near, low, high, batches, seconds, visits,
   seed}): a job that gives the variances. */
static int joint(lua_State *L) {
  lua_settop(L, 6);
  const sl_draws *draws = sl_check_object(L, 1, SL_DRAWS);
  const size_t width = draws->inputs->count;
  sl_pool *pool = sl_push_pool(L);
  sl_joint_request request = {.x = sl_check_rows(L, 2, width, pool),
                              .local = sl_flag_field(L, 6, "near"),
                              .low = sl_number_field(L, 6, "low", 0),
                              .high = sl_number_field(L, 6, "high", 0),
                              .batches = sl_max(sl_size_field(L, 6, "batches", 1), 1),
                              .seconds = sl_number_field(L, 6, "seconds", 1),
                              .visits = sl_number_field(L, 6, "visits", 1),
                              .seed = sl_seed_field(L, 6)};
  request.units = sl_check_units(L, 3, request.x.count, pool);
  request.groups = sl_check_groups(L, 4, width, pool);
  request.sets = sl_check_groups(L, 5, width, pool);
  sl_check_pool(L, pool);
  sl_box *box = sl_push_job(L, push_batches);
  sl_job *job = sl_fill_box(L, box, sl_joint_start(draws, &request, &box->error));
  sl_keep_pool(L, pool, &job->object.pool);
  return 1;
}

SL_MODULE(dependence) {
  static const luaL_Reg functions[] = {{"ties", ties}, {"joint", joint}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
