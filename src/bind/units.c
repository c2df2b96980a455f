/* Units of rows, and the statistics that respect them. Units are an array of numbers from 1. */
#include "bind/bind.h"
#include "core/indices/smoothing.h"

/* number(columns): each distinct row's number, and how many there are. */
static int number(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const sl_rows rows = sl_check_rows(L, 1, lua_rawlen(L, 1), NULL);
  size_t count = 0;
  sl_error error;
  sl_check_status(L, sl_number_rows(rows, sl_push_array(L, rows.count)->values, &count, &error),
                  &error);
  lua_pushinteger(L, (lua_Integer)count);
  return 2;
}

/* stars(columns): each row's star, and how many there are. */
static int stars(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const sl_rows rows = sl_check_rows(L, 1, lua_rawlen(L, 1), NULL);
  lua_pushinteger(L, (lua_Integer)sl_number_stars(rows, sl_push_array(L, rows.count)->values));
  return 2;
}

/* sums(values, units) */
static int sums(lua_State *L) {
  const sl_column *values = sl_check_object(L, 1, SL_ARRAY);
  const sl_units units = sl_check_units(L, 2, values->count, NULL);
  sl_unit_sums(values->count, units, values->values, sl_push_array(L, units.count)->values);
  return 1;
}

/* means(values, units): each unit's mean, and its number of rows. */
static int means(lua_State *L) {
  const sl_column *values = sl_check_object(L, 1, SL_ARRAY);
  const sl_units units = sl_check_units(L, 2, values->count, NULL);
  double *found = sl_push_array(L, units.count)->values;
  sl_unit_means(values->count, units, values->values, found, sl_push_array(L, units.count)->values);
  return 2;
}

/* first_rows(units): the position of each unit's first row. */
static int first_rows(lua_State *L) {
  const size_t rows = ((const sl_column *)sl_check_object(L, 1, SL_ARRAY))->count;
  const sl_units units = sl_check_units(L, 1, rows, NULL);
  double *first = sl_push_array(L, units.count)->values;
  for (size_t row = rows; row > 0; row--)
    first[(size_t)units.of_row[row - 1] - 1] = (double)row;
  return 1;
}

/* deal(units, folds, most units, seed): each row's fold. */
static int deal(lua_State *L) {
  const size_t rows = ((const sl_column *)sl_check_object(L, 1, SL_ARRAY))->count;
  const sl_units units = sl_check_units(L, 1, rows, NULL);
  const size_t folds = sl_max(sl_check_size(L, 2), 1), most = sl_check_size(L, 3);
  const uint64_t seed = (uint64_t)luaL_checkinteger(L, 4);
  sl_error error;
  sl_check_status(
      L, sl_deal_folds(rows, units, folds, most, seed, sl_push_array(L, rows)->values, &error),
      &error);
  return 1;
}

typedef struct {
  sl_job job;
  sl_rows x;
  const sl_column *y;
  sl_units units;
  bool *categorical;
  sl_smoothed *results;
} smoothing_job;

static sl_status smooth_column(void *context, size_t column, sl_pool *scratch, sl_error *error) {
  (void)scratch;
  const smoothing_job *self = context;
  return sl_smooth_variance(self->x.count, self->x.columns[column], self->categorical[column],
                            self->y->values, self->units, &self->results[column], error);
}

static sl_status step_smoothing(sl_job *job, sl_error *error) {
  const sl_status status =
      sl_parallel(job, ((smoothing_job *)job)->x.width, smooth_column, job, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_smoothed(lua_State *L, const sl_job *job) {
  const smoothing_job *self = (const smoothing_job *)job;
  lua_newtable(L);
  for (size_t column = 0; column < self->x.width; column++) {
    lua_newtable(L);
    sl_set_number(L, "variance", self->results[column].variance);
    sl_set_number(L, "null_error", self->results[column].null_error);
    sl_set_number(L, "error", self->results[column].error);
    lua_rawseti(L, -2, (lua_Integer)column + 1);
  }
  return 1;
}

/* smooth(columns, y, units): a job that gives Var(E[y | column]) and its errors for each. */
static int smooth(lua_State *L) {
  lua_settop(L, 3);
  smoothing_job *self = sl_push_new_job(L, sizeof *self, step_smoothing, push_smoothed);
  sl_pool *pool = &self->job.object.pool;
  size_t width;
  const sl_column **columns = (const sl_column **)sl_check_objects(L, 1, SL_ARRAY, &width);
  self->x = sl_check_rows(L, 1, width, pool);
  self->y = sl_pool_hold(pool, sl_check_object(L, 2, SL_ARRAY));
  luaL_argcheck(L, self->y->count == self->x.count && self->x.count > 0, 2,
                "one value a row expected");
  self->units = sl_check_units(L, 3, self->x.count, pool);
  self->categorical = SL_ALLOC(pool, bool, width);
  self->results = SL_ALLOC(pool, sl_smoothed, width);
  sl_check_pool(L, pool);
  for (size_t column = 0; column < width; column++)
    self->categorical[column] = columns[column]->level_count > 0;
  self->job.seconds = 5e-8 * (double)(width * self->x.count);
  lua_settop(L, 4);
  return 1;
}

SL_MODULE(units) {
  static const luaL_Reg functions[] = {
      {"number", number},         {"stars", stars}, {"sums", sums},     {"means", means},
      {"first_rows", first_rows}, {"deal", deal},   {"smooth", smooth}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
