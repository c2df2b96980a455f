/* Morris trajectories, and the sums of their effects. Moves are three arrays, as in sl_moves. */
#include "core/indices/morris.h"
#include "bind/bind.h"

#define SUMS "sums of effects"

enum { MOVE_COLUMNS = 3 };

typedef struct {
  sl_job job;
  sl_morris_plan plan;
  size_t first, count; /* the trajectories to draw */
  sl_rows rows;        /* or the rows to read */
  const sl_column *block;
  sl_column **columns, **move_columns;
  double **values;
  sl_moves moves;
} moves_job;

static int push_moves(lua_State *L, const sl_job *job) {
  const moves_job *self = (const moves_job *)job;
  sl_push_columns(L, MOVE_COLUMNS, self->move_columns);
  if (self->columns)
    sl_push_columns(L, self->plan.inputs->count, self->columns);
  return self->columns ? 2 : 1;
}

static void allocate_moves(lua_State *L, moves_job *self, size_t rows, size_t width) {
  sl_column **columns = sl_new_columns(L, &self->job.object.pool, MOVE_COLUMNS, rows);
  self->move_columns = columns;
  self->moves = (sl_moves){columns[0]->values, columns[1]->values, columns[2]->values};
  self->job.seconds = 2e-8 * (double)rows * (double)width;
}

static sl_status step_draw(sl_job *job, sl_error *error) {
  const moves_job *self = (moves_job *)job;
  const sl_status status =
      sl_morris_rows(&self->plan, self->first, self->count, self->values, self->moves, job, error);
  return status == SL_OK ? SL_DONE : status;
}

/* draw(inputs, groups, count, {skip, levels, step, seed}): a job that gives moves and columns. */
static int draw(lua_State *L) {
  luaL_checktype(L, 4, LUA_TTABLE);
  lua_settop(L, 4);
  moves_job *self = sl_push_new_job(L, sizeof *self, step_draw, push_moves);
  sl_pool *pool = &self->job.object.pool;
  const sl_inputs *inputs = sl_pool_hold(pool, sl_check_object(L, 1, SL_INPUTS));
  self->plan = (sl_morris_plan){inputs, sl_check_groups(L, 2, inputs->count, pool),
                                sl_size_field(L, 4, "levels", 0), sl_number_field(L, 4, "step", 0),
                                sl_seed_field(L, 4)};
  self->count = sl_check_size(L, 3);
  self->first = sl_size_field(L, 4, "skip", 0);
  luaL_argcheck(L, self->first + self->count <= UINT32_MAX, 3, "too many trajectories");
  const size_t rows = self->count * (self->plan.groups.count + 1);
  allocate_moves(L, self, rows, inputs->count);
  self->values = SL_ALLOC(pool, double *, inputs->count);
  self->columns = sl_new_columns(L, pool, inputs->count, rows);
  for (size_t input = 0; input < inputs->count; input++) {
    const sl_dist *law = inputs->laws[input];
    sl_error error;
    self->values[input] = self->columns[input]->values;
    if (law->level_count > 0)
      sl_check_status(
          L, sl_column_set_levels(self->columns[input], law->level_count, law->levels, &error),
          &error);
  }
  lua_settop(L, 5);
  return 1;
}

static sl_status step_read(sl_job *job, sl_error *error) {
  const moves_job *self = (moves_job *)job;
  const sl_status status =
      sl_morris_moves(self->rows, self->plan.groups, self->block->values, self->moves, job, error);
  return status == SL_OK ? SL_DONE : status;
}

/* read(columns, groups, block): a job that gives the moves. */
static int read_moves(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 3);
  moves_job *self = sl_push_new_job(L, sizeof *self, step_read, push_moves);
  sl_pool *pool = &self->job.object.pool;
  self->rows = sl_check_rows(L, 1, lua_rawlen(L, 1), pool);
  self->plan.groups = sl_check_groups(L, 2, self->rows.width, pool);
  self->block = sl_pool_hold(pool, sl_check_object(L, 3, SL_ARRAY));
  luaL_argcheck(L, self->block->count == self->rows.count, 3, "one block a row expected");
  allocate_moves(L, self, self->rows.count, self->rows.width);
  lua_settop(L, 4);
  return 1;
}

/* sums(group_count) */
static int new_sums(lua_State *L) {
  sl_push_scratch(L, sl_check_size(L, 1), sizeof(sl_effect_sums));
  luaL_newmetatable(L, SUMS);
  lua_setmetatable(L, -2);
  return 1;
}

static sl_effect_sums *check_sums(lua_State *L, size_t *count) {
  sl_effect_sums *sums = luaL_checkudata(L, 1, SUMS);
  *count = lua_rawlen(L, 1) / sizeof *sums;
  return sums;
}

/* add(sums, outputs, moves) */
static int add(lua_State *L) {
  size_t count;
  sl_effect_sums *sums = check_sums(L, &count);
  const sl_column *outputs = sl_check_object(L, 2, SL_ARRAY);
  const sl_rows moves = sl_check_rows(L, 3, MOVE_COLUMNS, NULL);
  luaL_argcheck(L, moves.count == outputs->count, 2, "one output a row expected");
  double *const *columns = (double *const *)moves.columns;
  sl_morris_add(moves.count, outputs->values, (sl_moves){columns[0], columns[1], columns[2]}, count,
                sums);
  return 0;
}

static void set_estimate(lua_State *L, const char *key, sl_estimate estimate) {
  sl_set_numbers(L, key, 3, (double[]){estimate.value, estimate.low, estimate.high});
}

/* measures(sums, level): for each group its count of effects, and {value, low, high} by name. */
static int measures(lua_State *L) {
  size_t count;
  const sl_effect_sums *sums = check_sums(L, &count);
  const double level = luaL_checknumber(L, 2);
  lua_createtable(L, (int)count, 0);
  for (size_t group = 0; group < count; group++) {
    const sl_morris_measures found = sl_morris_measure(&sums[group], level);
    lua_newtable(L);
    sl_set_integer(L, "count", (size_t)sums[group].effects[0]);
    set_estimate(L, "mu", found.mu);
    set_estimate(L, "mu_star", found.mu_star);
    set_estimate(L, "sigma", found.sigma);
    lua_rawseti(L, -2, (lua_Integer)group + 1);
  }
  return 1;
}

SL_MODULE(morris) {
  static const luaL_Reg functions[] = {{"draw", draw}, {"read", read_moves},   {"sums", new_sums},
                                       {"add", add},   {"measures", measures}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
