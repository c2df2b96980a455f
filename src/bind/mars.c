/* Fitting MARS. */
#include "core/models/mars/mars.h"
#include "bind/bind.h"

static void push_path(lua_State *L, const sl_mars_result *result) {
  lua_createtable(L, (int)result->path_length, 0);
  for (size_t k = 0; k < result->path_length; k++) {
    lua_createtable(L, 0, 4);
    sl_set_integer(L, "terms", k + 1);
    sl_set_number(L, "r2", result->path[k].r2);
    sl_set_number(L, "gcv", result->path[k].gcv);
    sl_set_number(L, "error", result->path[k].error);
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
}

static int push_result(lua_State *L, const sl_job *job) {
  sl_box *box = sl_push_box(L, "workspace");
  sl_object *workspace = sl_fill_box(L, box, sl_object_new(sizeof *workspace, &box->error));
  sl_mars_result result;
  sl_check_status(L, sl_mars_result_of(job, &workspace->pool, &result, &box->error), &box->error);
  lua_newtable(L);
  sl_push_object(L, SL_MODEL, result.model);
  lua_setfield(L, -2, "handle");
  sl_set_integer(L, "terms", result.model->terms.term_count + 1);
  lua_pushstring(L, result.stopped);
  lua_setfield(L, -2, "stopped");
  push_path(L, &result);
  lua_setfield(L, -2, "path");
  return 1;
}

/* start(data, {degree, max_terms, threshold, penalty, minspan, endspan, terms, validation}): a job
   that gives {handle, terms, stopped, path}. */
static int start(lua_State *L) {
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  luaL_checktype(L, 2, LUA_TTABLE);
  sl_mars_options options = {.degree = sl_size_field(L, 2, "degree", 0),
                             .max_terms = sl_size_field(L, 2, "max_terms", 0),
                             .threshold = sl_number_field(L, 2, "threshold", 0),
                             .penalty = sl_number_field(L, 2, "penalty", 0),
                             .minspan = sl_size_field(L, 2, "minspan", 0),
                             .endspan = sl_size_field(L, 2, "endspan", 0),
                             .terms = sl_size_field(L, 2, "terms", 0)};
  if (lua_getfield(L, 2, "validation") != LUA_TNIL)
    options.validation = sl_check_object(L, lua_gettop(L), SL_DATA);
  sl_box *box = sl_push_job(L, push_result);
  sl_fill_box(L, box, sl_mars_start(data, &options, &box->error));
  return 1;
}

SL_MODULE(mars) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  sl_set_integer(L, "MOST_TERMS", SL_MARS_MOST_TERMS);
  return 1;
}
