/* The exact engine: indices, derivative measures and effects of a sum of products. */
#include "core/indices/exact.h"
#include "bind/bind.h"
#include "core/indices/absolute_slopes.h"
#include "core/indices/effects.h"

static const sl_products *check_products(lua_State *L, int index) {
  const sl_products *model = sl_as_products(sl_check_object(L, index, SL_MODEL));
  luaL_argcheck(L, model, index, "a sum of products expected");
  return model;
}

typedef struct {
  sl_job job;
  const sl_products *model;
  sl_exact_options options;
  sl_exact indices;
  double *absolute_slopes;
} exact_job;

static sl_status step_exact(sl_job *job, sl_error *error) {
  exact_job *self = (exact_job *)job;
  sl_status status =
      sl_exact_indices(self->model, &self->options, job, &job->object.pool, &self->indices, error);
  if (status == SL_OK && self->absolute_slopes)
    status = sl_absolute_slopes(self->model, job, self->absolute_slopes, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_exact(lua_State *L, const sl_job *job) {
  const exact_job *self = (const exact_job *)job;
  const sl_exact *indices = &self->indices;
  const size_t count = self->options.groups.count;
  lua_newtable(L);
  sl_set_number(L, "mean", indices->mean);
  sl_set_number(L, "variance", indices->variance);
  sl_set_number(L, "rounding", indices->rounding);
  sl_set_numbers(L, "first", count, indices->first);
  sl_set_numbers(L, "total", count, indices->total);
  sl_set_numbers(L, "shapley", count, indices->shapley);
  sl_set_numbers(L, "orders", count, indices->orders);
  sl_set_numbers(L, "squared_slopes", count, indices->squared_slopes);
  sl_set_numbers(L, "absolute_slopes", count, self->absolute_slopes);
  if (self->options.set) {
    sl_set_number(L, "set_pure", indices->set_pure);
    sl_set_number(L, "set_closed", indices->set_closed);
    sl_set_number(L, "set_total", indices->set_total);
  }
  if (!indices->pairs)
    return 1;
  lua_newtable(L); /* {i, j, share} for each pair that has a share */
  lua_Integer listed = 0;
  for (size_t i = 0; i < count; i++)
    for (size_t j = i + 1; j < count; j++)
      if (indices->pairs[i * count + j] > 0) {
        sl_push_numbers(L, 3, (double[]){i + 1.0, j + 1.0, indices->pairs[i * count + j]});
        lua_rawseti(L, -2, ++listed);
      }
  lua_setfield(L, -2, "pairs");
  return 1;
}

static const bool *check_set(lua_State *L, size_t group_count, sl_pool *pool) {
  size_t count;
  const double *members = sl_check_numbers(L, -1, &count);
  bool *set = SL_ALLOC(pool, bool, group_count);
  sl_check_pool(L, pool);
  for (size_t i = 0; i < count; i++) {
    luaL_argcheck(L, members[i] >= 1 && members[i] <= (double)group_count, 2, "no such group");
    set[(size_t)members[i] - 1] = true;
  }
  return set;
}

/* indices(model, {groups, shapley, orders, pairs, slopes, set}): a job. */
static int indices(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 2);
  exact_job *self = sl_push_new_job(L, sizeof *self, step_exact, push_exact);
  sl_pool *pool = &self->job.object.pool;
  const sl_products *model = self->model = sl_pool_hold(pool, check_products(L, 1));
  const size_t count = model->model.inputs->count;
  lua_getfield(L, 2, "groups");
  self->options = (sl_exact_options){.groups = sl_check_groups(L, -1, count, pool),
                                     .shapley = sl_flag_field(L, 2, "shapley"),
                                     .orders = sl_flag_field(L, 2, "orders"),
                                     .pairs = sl_flag_field(L, 2, "pairs"),
                                     .squared_slopes = sl_flag_field(L, 2, "slopes")};
  if (lua_getfield(L, 2, "set") != LUA_TNIL)
    self->options.set = check_set(L, self->options.groups.count, pool);
  if (self->options.squared_slopes)
    self->absolute_slopes = SL_ALLOC(pool, double, count);
  sl_check_pool(L, pool);
  const double uses = (double)model->terms.starts[model->terms.term_count];
  self->job.seconds = 5e-8 * uses * uses;
  for (size_t input = 0; input < count; input++)
    self->job.seconds += 1e-8 * (double)model->model.inputs->laws[input]->atom_count;
  lua_settop(L, 3);
  return 1;
}

typedef struct {
  sl_job job;
  const sl_products *model;
  sl_groups groups;
  sl_rows rows;
  size_t count;
  sl_column **columns;
  double **main;
} effects_job;

static sl_status step_effects(sl_job *job, sl_error *error) {
  const effects_job *self = (effects_job *)job;
  const sl_status status =
      sl_effects(self->model, self->groups, self->rows, self->main, job, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_effects(lua_State *L, const sl_job *job) {
  const effects_job *self = (const effects_job *)job;
  sl_push_columns(L, self->count, self->columns);
  return 1;
}

/* effects(model, columns, groups, [only]): a job that gives one array a group,
   or that of group `only` alone. */
static int effects(lua_State *L) {
  lua_settop(L, 4);
  effects_job *self = sl_push_new_job(L, sizeof *self, step_effects, push_effects);
  sl_pool *pool = &self->job.object.pool;
  self->model = sl_pool_hold(pool, check_products(L, 1));
  self->rows = sl_check_rows(L, 2, self->model->model.inputs->count, pool);
  self->groups = sl_check_groups(L, 3, self->rows.width, pool);
  const size_t first = (size_t)luaL_optinteger(L, 4, 1) - 1;
  luaL_argcheck(L, first < self->groups.count, 4, "no such group");
  self->count = lua_isnil(L, 4) ? self->groups.count : 1;
  double **outputs = SL_ALLOC(pool, double *, self->groups.count);
  self->columns = sl_new_columns(L, pool, self->count, self->rows.count);
  for (size_t i = 0; i < self->count; i++)
    outputs[first + i] = self->columns[i]->values;
  self->main = outputs;
  lua_settop(L, 5);
  return 1;
}

static int additive_part(lua_State *L) {
  const sl_products *model = check_products(L, 1);
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_additive_part(model, &box->error));
  return 1;
}

SL_MODULE(exact) {
  static const luaL_Reg functions[] = {
      {"indices", indices}, {"effects", effects}, {"additive_part", additive_part}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
