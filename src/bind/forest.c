/* Random forests: fitting, flat arrays, main effects and indices. Each function gives a job. */
#include "bind/bind.h"
#include "core/base/vector.h"
#include "core/indices/forest_indices.h"
#include "core/models/forest/fit.h"
#include "core/models/forest/flat.h"

#define EFFECTS "main effects"

static const sl_forest *check_forest(lua_State *L, int index) {
  const sl_forest *forest = sl_as_forest(sl_check_object(L, index, SL_MODEL));
  luaL_argcheck(L, forest, index, "a forest expected");
  return forest;
}

static int push_fit(lua_State *L, const sl_job *job) {
  lua_newtable(L);
  sl_box *box = sl_push_box(L, SL_MODEL);
  const sl_forest *forest = sl_fill_box(L, box, sl_forest_result(job, &box->error));
  lua_setfield(L, -2, "handle");
  sl_set_integer(L, "trees", forest->tree_count);
  sl_set_integer(L, "leaves", (forest->node_count + forest->tree_count) / 2);
  const sl_forest_score score =
      sl_forest_out_of_bag(job, sl_push_array(L, sl_forest_rows(job))->values);
  lua_setfield(L, -2, "oob");
  sl_set_number(L, "oob_mse", score.mse);
  sl_set_number(L, "oob_q2", score.q2);
  return 1;
}

/* fit(data, {trees, mtry, node_size, seed}) */
static int fit(lua_State *L) {
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  luaL_checktype(L, 2, LUA_TTABLE);
  const sl_forest_options options = {.trees = sl_size_field(L, 2, "trees", 0),
                                     .mtry = sl_size_field(L, 2, "mtry", 0),
                                     .node_size = sl_size_field(L, 2, "node_size", 0),
                                     .seed = sl_seed_field(L, 2)};
  sl_box *box = sl_push_job(L, push_fit);
  sl_fill_box(L, box, sl_forest_start(data, options, &box->error));
  return 1;
}

/* One call on a whole forest, off the main thread. */
typedef struct {
  sl_job job;
  const sl_forest *forest;
  const sl_inputs *inputs;
  sl_flat_forest flat;
  const sl_forest_effects *effects;
} forest_call;

static forest_call *push_call(lua_State *L, sl_job_step *step, sl_push_result *push_result) {
  const sl_forest *forest = check_forest(L, 1);
  forest_call *self = sl_push_new_job(L, sizeof *self, step, push_result);
  self->forest = sl_pool_hold(&self->job.object.pool, forest);
  sl_check_pool(L, &self->job.object.pool);
  return self;
}

/* Ends a step that made `object`, and gives that to the job. */
static sl_status keep(sl_job *job, void *object, sl_error *error) {
  if (!object)
    return error->status;
  return sl_pool_adopt(&job->object.pool, object) ? SL_DONE : sl_out_of_memory(error);
}

static sl_status step_flatten(sl_job *job, sl_error *error) {
  forest_call *self = (forest_call *)job;
  const sl_status status =
      sl_forest_flatten(self->forest, job, &job->object.pool, &self->flat, error);
  return status == SL_OK ? SL_DONE : status;
}

static void set_array(lua_State *L, const char *key, const sl_column *column) {
  sl_push_object(L, SL_ARRAY, column);
  lua_setfield(L, -2, key);
}

static int push_flat(lua_State *L, const sl_job *job) {
  const sl_flat_forest *flat = &((const forest_call *)job)->flat;
  lua_newtable(L);
  sl_set_number(L, "offset", flat->offset);
  sl_set_number(L, "scale", flat->scale);
  set_array(L, "inputs", flat->inputs);
  set_array(L, "values", flat->values);
  set_array(L, "levels", flat->levels);
  return 1;
}

/* flatten(forest) */
static int flatten(lua_State *L) {
  push_call(L, step_flatten, push_flat);
  return 1;
}

static sl_status step_unflatten(sl_job *job, sl_error *error) {
  forest_call *self = (forest_call *)job;
  sl_forest *forest = sl_forest_unflatten(self->inputs, &self->flat, job, error);
  self->forest = forest;
  return keep(job, forest, error);
}

static int push_unflattened(lua_State *L, const sl_job *job) {
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_retain(((const forest_call *)job)->forest));
  return 1;
}

/* unflatten(inputs, offset, scale, node inputs, values, levels) */
static int unflatten(lua_State *L) {
  lua_settop(L, 6);
  forest_call *self = sl_push_new_job(L, sizeof *self, step_unflatten, push_unflattened);
  sl_pool *pool = &self->job.object.pool;
  self->inputs = sl_pool_hold(pool, sl_check_object(L, 1, SL_INPUTS));
  self->flat = (sl_flat_forest){.offset = luaL_checknumber(L, 2),
                                .scale = luaL_checknumber(L, 3),
                                .inputs = sl_pool_hold(pool, sl_check_object(L, 4, SL_ARRAY)),
                                .values = sl_pool_hold(pool, sl_check_object(L, 5, SL_ARRAY)),
                                .levels = sl_pool_hold(pool, sl_check_object(L, 6, SL_ARRAY))};
  sl_check_pool(L, pool);
  return 1;
}

static sl_status step_effects(sl_job *job, sl_error *error) {
  forest_call *self = (forest_call *)job;
  sl_forest_effects *effects = sl_forest_effects_new(self->forest, job, error);
  self->effects = effects;
  return keep(job, effects, error);
}

static int push_effects(lua_State *L, const sl_job *job) {
  sl_box *box = sl_push_box(L, EFFECTS);
  sl_fill_box(L, box, sl_retain(((const forest_call *)job)->effects));
  return 1;
}

/* effects(forest) */
static int effects(lua_State *L) {
  push_call(L, step_effects, push_effects);
  return 1;
}

typedef struct {
  sl_job job;
  const sl_forest_effects *effects;
  size_t input, done;
  const sl_column *x;
  sl_column *heights;
} curve_job;

static sl_status step_curve(sl_job *job, sl_error *error) {
  (void)error;
  curve_job *self = (curve_job *)job;
  const size_t count = sl_min(self->x->count - self->done, 16384);
  double *heights = self->heights->values + self->done;
  sl_steps_at(&self->effects->of_input[self->input], count, self->x->values + self->done, heights);
  sl_vector_affine(count, 0, self->effects->forest->scale, heights, heights);
  self->done += count;
  return self->done == self->x->count ? SL_DONE : SL_OK;
}

static int push_curve(lua_State *L, const sl_job *job) {
  sl_push_object(L, SL_ARRAY, ((const curve_job *)job)->heights);
  return 1;
}

/* curve(effects, input, x) */
static int curve(lua_State *L) {
  lua_settop(L, 3);
  curve_job *self = sl_push_new_job(L, sizeof *self, step_curve, push_curve);
  sl_pool *pool = &self->job.object.pool;
  self->effects = sl_pool_hold(pool, sl_check_object(L, 1, EFFECTS));
  self->input = sl_check_size(L, 2) - 1;
  luaL_argcheck(L, self->input < self->effects->forest->model.inputs->count, 2, "no such input");
  self->x = sl_pool_hold(pool, sl_check_object(L, 3, SL_ARRAY));
  self->heights = *sl_new_columns(L, pool, 1, self->x->count);
  self->job.seconds = 1e-7 * (double)self->x->count;
  lua_settop(L, 4);
  return 1;
}

static void set_shares(lua_State *L, const char *key, size_t count, const sl_forest_share *shares) {
  lua_createtable(L, (int)count, 0);
  for (size_t group = 0; group < count; group++) {
    sl_push_numbers(L, 3, (double[]){shares[group].value, shares[group].low, shares[group].high});
    lua_rawseti(L, -2, (lua_Integer)group + 1);
  }
  lua_setfield(L, -2, key);
}

static int push_indices(lua_State *L, const sl_job *job) {
  const sl_forest_indices *found = sl_forest_indices_result(job);
  lua_newtable(L);
  sl_set_integer(L, "rows", found->rows);
  sl_set_number(L, "mean", found->mean);
  sl_set_number(L, "variance", found->variance);
  sl_set_number(L, "width", found->width);
  set_shares(L, "first", found->count, found->first);
  set_shares(L, "total", found->count, found->total);
  return 1;
}

/* indices(effects, groups, {tolerance, level, most_rows, seed}) */
static int indices(lua_State *L) {
  const sl_forest_effects *main = sl_check_object(L, 1, EFFECTS);
  luaL_checktype(L, 3, LUA_TTABLE);
  const sl_forest_indices_options options = {
      .groups = sl_check_groups(L, 2, main->forest->model.inputs->count, NULL),
      .tolerance = sl_number_field(L, 3, "tolerance", 0),
      .level = sl_number_field(L, 3, "level", 0),
      .most_rows = sl_size_field(L, 3, "most_rows", 0),
      .seed = sl_seed_field(L, 3)};
  sl_box *box = sl_push_job(L, push_indices);
  sl_fill_box(L, box, sl_forest_indices_start(main, &options, &box->error));
  return 1;
}

SL_MODULE(forest) {
  static const luaL_Reg functions[] = {
      {"fit", fit},         {"flatten", flatten}, {"unflatten", unflatten},
      {"effects", effects}, {"curve", curve},     {"indices", indices},
      {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
