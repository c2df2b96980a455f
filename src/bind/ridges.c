#include "bind/bind.h"
#include "core/models/ridges/ridges_fit.h"

static int push_fit(lua_State *L, const sl_job *job) {
  size_t units = 0;
  lua_newtable(L);
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_ridges_result(job, &units, &box->error));
  lua_setfield(L, -2, "handle");
  sl_set_integer(L, "units", units);
  return 1;
}

/* start(data, {units, iterations, seed, start}) */
static int start(lua_State *L) {
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  luaL_checktype(L, 2, LUA_TTABLE);
  const bool resumed = lua_getfield(L, 2, "start") != LUA_TNIL;
  const sl_ridges_options options = {
      sl_size_field(L, 2, "units", 0), sl_size_field(L, 2, "iterations", 100), sl_seed_field(L, 2),
      resumed ? sl_as_ridges(sl_check_object(L, -1, SL_MODEL)) : NULL};
  sl_box *box = sl_push_job(L, push_fit);
  sl_fill_box(L, box, sl_ridges_start(data, &options, &box->error));
  return 1;
}

SL_MODULE(ridges) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
