#include "bind/bind.h"
#include "core/inputs/agreement.h"
#include "core/inputs/rule.h"
#include "core/models/scale.h"

static int new_dist(lua_State *L) {
  const char *family = luaL_checkstring(L, 1);
  size_t count;
  const double *parameters = sl_check_numbers(L, 2, &count);
  sl_box *box = sl_push_box(L, SL_DIST);
  sl_fill_box(L, box, sl_dist_new(family, count, parameters, &box->error));
  return 1;
}

static int weighted(lua_State *L) {
  const sl_column *values = sl_check_object(L, 1, SL_ARRAY);
  const sl_column *weights = sl_check_object(L, 2, SL_ARRAY);
  luaL_argcheck(L, values->count == weights->count, 2, "one weight a value expected");
  sl_box *box = sl_push_box(L, SL_DIST);
  sl_fill_box(L, box, sl_dist_of_column(values, weights->values, &box->error));
  return 1;
}

typedef struct {
  sl_job job;
  size_t count;
  const sl_column **columns;
  sl_dist **laws;
} tally_job;

static sl_status tally_column(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  (void)scratch;
  const tally_job *self = context;
  self->laws[unit] = sl_dist_of_column(self->columns[unit], NULL, error);
  return self->laws[unit] ? SL_OK : error->status;
}

static sl_status step_tally(sl_job *job, sl_error *error) {
  const tally_job *self = (tally_job *)job;
  const sl_status status = sl_parallel(job, self->count, tally_column, job, error);
  for (size_t i = 0; i < self->count; i++)
    sl_pool_adopt(&job->object.pool, self->laws[i]);
  if (status != SL_OK)
    return status;
  return job->object.pool.failed ? sl_out_of_memory(error) : SL_DONE;
}

static int push_laws(lua_State *L, const sl_job *job) {
  const tally_job *self = (const tally_job *)job;
  lua_newtable(L);
  for (size_t i = 0; i < self->count; i++) {
    sl_push_object(L, SL_DIST, self->laws[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/* A job that gives each array of a list its own distribution. */
static int of_columns(lua_State *L) {
  size_t count;
  const void **columns = sl_check_objects(L, 1, SL_ARRAY, &count);
  tally_job *self = sl_push_new_job(L, sizeof *self, step_tally, push_laws);
  sl_pool *pool = &self->job.object.pool;
  self->count = count;
  self->columns = sl_pool_copy(pool, columns, count, sizeof *columns);
  self->laws = SL_ALLOC(pool, sl_dist *, count);
  for (size_t i = 0; i < count; i++)
    self->job.seconds += 2e-8 * (double)((const sl_column *)sl_pool_hold(pool, columns[i]))->count;
  sl_check_pool(L, pool);
  return 1;
}

static int truncate_dist(lua_State *L) {
  const sl_dist *law = sl_check_object(L, 1, SL_DIST);
  const double low = luaL_checknumber(L, 2), high = luaL_checknumber(L, 3);
  sl_box *box = sl_push_box(L, SL_DIST);
  sl_fill_box(L, box, sl_dist_truncate(law, low, high, &box->error));
  return 1;
}

/* Applies `function` to a number, or to each value of an array. */
static int apply(lua_State *L, double (*function)(const sl_dist *, double)) {
  const sl_dist *law = sl_check_object(L, 1, SL_DIST);
  if (lua_type(L, 2) == LUA_TNUMBER) {
    lua_pushnumber(L, function(law, lua_tonumber(L, 2)));
    return 1;
  }
  const sl_column *x = sl_check_object(L, 2, SL_ARRAY);
  double *out = sl_push_array(L, x->count)->values;
  for (size_t i = 0; i < x->count; i++)
    out[i] = function(law, x->values[i]);
  return 1;
}

static int cdf(lua_State *L) {
  return apply(L, sl_dist_cdf);
}

static int quantile(lua_State *L) {
  return apply(L, sl_dist_quantile);
}

static int moments(lua_State *L) {
  double mean = 0, variance = 0;
  sl_error error;
  sl_check_status(L, sl_dist_moments(sl_check_object(L, 1, SL_DIST), &mean, &variance, &error),
                  &error);
  lua_pushnumber(L, mean);
  lua_pushnumber(L, variance);
  return 2;
}

static int describe(lua_State *L) {
  const sl_dist *law = sl_check_object(L, 1, SL_DIST);
  lua_newtable(L);
  sl_set_number(L, "low", law->low);
  sl_set_number(L, "high", law->high);
  if (law->atom_count > 0)
    sl_set_integer(L, "atom_count", law->atom_count);
  if (law->sample_size > 0)
    sl_set_integer(L, "sample_size", law->sample_size);
  return 1;
}

static const sl_dist *check_column_law(lua_State *L) {
  const sl_dist *law = sl_check_object(L, 1, SL_DIST);
  luaL_argcheck(L, law->sample_size > 0, 1, "a column's own distribution expected");
  return law;
}

/* compare(column's distribution, declared) */
static int compare(lua_State *L) {
  const sl_agreement found = sl_compare_laws(check_column_law(L), sl_check_object(L, 2, SL_DIST));
  lua_newtable(L);
  sl_set_number(L, "distance", found.distance);
  sl_set_number(L, "outside", found.outside);
  sl_set_number(L, "gap", found.gap);
  return 1;
}

/* density_ratios(column's distribution, declared, bins, values) */
static int density_ratios(lua_State *L) {
  const sl_dist *law = check_column_law(L), *declared = sl_check_object(L, 2, SL_DIST);
  const size_t bins = sl_check_size(L, 3);
  const sl_column *values = sl_check_object(L, 4, SL_ARRAY);
  sl_density_ratios(law, declared, bins, values->count, values->values,
                    sl_push_array(L, values->count)->values);
  return 1;
}

static int is_stratified(lua_State *L) {
  lua_pushboolean(L, sl_is_stratified(check_column_law(L)));
  return 1;
}

/* variance_beyond(distribution, rows, least, most), for the scale of such rows. */
static int variance_beyond(lua_State *L) {
  const sl_dist *law = sl_check_object(L, 1, SL_DIST);
  const sl_scale scale =
      sl_scale_of(law, sl_check_size(L, 2), luaL_checknumber(L, 3), luaL_checknumber(L, 4), false);
  lua_pushnumber(L, sl_variance_beyond(&scale, law));
  return 1;
}

SL_MODULE(dist) {
  static const luaL_Reg functions[] = {{"new", new_dist},
                                       {"weighted", weighted},
                                       {"of_columns", of_columns},
                                       {"truncate", truncate_dist},
                                       {"cdf", cdf},
                                       {"quantile", quantile},
                                       {"moments", moments},
                                       {"describe", describe},
                                       {"compare", compare},
                                       {"density_ratios", density_ratios},
                                       {"is_stratified", is_stratified},
                                       {"variance_beyond", variance_beyond},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
