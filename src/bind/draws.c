/* Many functions at once: their values, and their indices under independent inputs. */
#include "bind/draws.h"
#include "bind/pool.h"
#include "core/base/vector.h"
#include "core/indices/draw_shares.h"
#include "core/indices/swaps.h"

void sl_set_columns(lua_State *L, const char *key, size_t count, sl_column *const *columns) {
  lua_newtable(L);
  for (size_t k = 0; k < count; k++)
    if (columns[k]) {
      sl_push_object(L, SL_ARRAY, columns[k]);
      lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
  lua_setfield(L, -2, key);
}

/* paths(model or paths): the same as paths, and how many. */
static int paths(lua_State *L) {
  const sl_paths *found = sl_test_object(L, 1, SL_PATHS);
  if (found) {
    lua_settop(L, 1);
  } else {
    const sl_model *model = sl_check_object(L, 1, SL_MODEL);
    sl_box *box = sl_push_box(L, SL_PATHS);
    found = sl_fill_box(L, box, sl_paths_of_model(model, &box->error));
  }
  lua_pushinteger(L, (lua_Integer)found->count);
  return 2;
}

static const size_t *check_offsets(lua_State *L, int index, size_t wanted) {
  size_t count;
  const double *numbers = sl_check_numbers(L, index, &count);
  luaL_argcheck(L, count == wanted, index, "the list has the wrong length");
  size_t *offsets = sl_push_scratch(L, count, sizeof *offsets);
  for (size_t k = 0; k < count; k++) {
    luaL_argcheck(L, numbers[k] >= 0 && numbers[k] < 1e15, index, "offsets expected");
    offsets[k] = (size_t)numbers[k];
  }
  return offsets;
}

/* new(inputs, sources, constants, starts, paths, weights), as in sl_path_sums: offsets from 0. */
static int new_draws(lua_State *L) {
  lua_settop(L, 6);
  const sl_inputs *inputs = sl_check_object(L, 1, SL_INPUTS);
  size_t source_count, uses;
  const sl_paths **sources = (const sl_paths **)sl_check_objects(L, 2, SL_PATHS, &source_count);
  sl_path_sums sums = {.weights = sl_check_numbers(L, 6, &uses)};
  sums.constants = sl_check_numbers(L, 3, &sums.count);
  sums.starts = check_offsets(L, 4, sums.count + 1);
  sums.paths = check_offsets(L, 5, uses);
  luaL_argcheck(L, sums.starts[sums.count] == uses, 4, "the last start must end the paths");
  sl_box *box = sl_push_box(L, SL_DRAWS);
  sl_fill_box(L, box, sl_draws_new(inputs, source_count, sources, &sums, &box->error));
  return 1;
}

typedef struct {
  sl_job job;
  const sl_draws *draws;
  sl_rows rows;
  sl_column **columns;
  double **values;
} evaluation_job;

static sl_status step_evaluation(sl_job *job, sl_error *error) {
  const evaluation_job *self = (evaluation_job *)job;
  const sl_status status = sl_draws_evaluate(self->draws, self->rows, self->values, job, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_values(lua_State *L, const sl_job *job) {
  const evaluation_job *self = (const evaluation_job *)job;
  sl_push_columns(L, self->draws->sums.count, self->columns);
  return 1;
}

/* evaluate(draws, columns): a job that gives an array for each draw. */
static int evaluate(lua_State *L) {
  lua_settop(L, 2);
  evaluation_job *self = sl_push_new_job(L, sizeof *self, step_evaluation, push_values);
  sl_pool *pool = &self->job.object.pool;
  self->draws = sl_pool_hold(pool, sl_check_object(L, 1, SL_DRAWS));
  sl_check_pool(L, pool);
  const size_t count = self->draws->sums.count;
  self->rows = sl_check_rows(L, 2, self->draws->inputs->count, pool);
  self->columns = sl_new_columns(L, pool, count, self->rows.count);
  self->values = SL_ALLOC(pool, double *, count);
  sl_check_pool(L, pool);
  for (size_t draw = 0; draw < count; draw++)
    self->values[draw] = self->columns[draw]->values;
  self->job.seconds = self->draws->row_seconds * (double)self->rows.count;
  lua_settop(L, 3);
  return 1;
}

static int push_shares(lua_State *L, const sl_job *job) {
  const sl_draw_shares *found = sl_draw_shares_found(job);
  lua_newtable(L);
  sl_push_object(L, SL_ARRAY, found->variance);
  lua_setfield(L, -2, "variance");
  sl_set_columns(L, "first", found->group_count, found->first);
  sl_set_columns(L, "total", found->group_count, found->total);
  sl_set_columns(L, "spread", found->group_count, found->spread);
  return 1;
}

static size_t power_of_two(size_t least) {
  size_t power = SL_PAIRS;
  while (power < sl_min(least, 1 << 24))
    power *= 2;
  return power;
}

/* shares(draws, groups, {batches, least_pairs, most_pairs, seconds, resample_size, seed},
   resampled): a job that gives {variance, first, total, spread}. `resampled` lists booleans. */
static int shares(lua_State *L) {
  lua_settop(L, 4);
  const sl_draws *draws = sl_check_object(L, 1, SL_DRAWS);
  sl_pool *pool = sl_push_pool(L);
  bool *resampled = SL_ALLOC(pool, bool, draws->inputs->count);
  const sl_share_request request = {
      .groups = sl_check_groups(L, 2, draws->inputs->count, pool),
      .batches = sl_max(sl_size_field(L, 3, "batches", 1), 1),
      .least_pairs = power_of_two(sl_size_field(L, 3, "least_pairs", 0)),
      .most_pairs = power_of_two(sl_size_field(L, 3, "most_pairs", 0)),
      .seconds = sl_number_field(L, 3, "seconds", 0),
      .resample_size = sl_size_field(L, 3, "resample_size", 0),
      .resampled = resampled,
      .seed = sl_seed_field(L, 3)};
  for (size_t input = 0; lua_istable(L, 4) && input < draws->inputs->count; input++) {
    lua_rawgeti(L, 4, (lua_Integer)input + 1);
    resampled[input] = lua_toboolean(L, -1);
    lua_pop(L, 1);
  }
  sl_box *box = sl_push_job(L, push_shares);
  sl_job *job = sl_fill_box(L, box, sl_draw_shares_start(draws, &request, &box->error));
  sl_keep_pool(L, pool, &job->object.pool);
  return 1;
}

/* mix(values, weights): the weighted sum of as many equal slices of `values`. */
static int mix(lua_State *L) {
  const sl_column *values = sl_check_object(L, 1, SL_ARRAY);
  const sl_column *weights = sl_check_object(L, 2, SL_ARRAY);
  luaL_argcheck(L, weights->count > 0 && values->count % weights->count == 0, 2,
                "one weight a slice expected");
  const size_t size = values->count / weights->count;
  double *sum = sl_push_array(L, size)->values;
  sl_vector_fill(size, 0, sum);
  for (size_t slice = 0; slice < weights->count; slice++)
    sl_vector_add_scaled(size, weights->values[slice], values->values + slice * size, sum);
  return 1;
}

SL_MODULE(draws) {
  static const luaL_Reg functions[] = {{"paths", paths},       {"new", new_draws},
                                       {"evaluate", evaluate}, {"shares", shares},
                                       {"mix", mix},           {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
