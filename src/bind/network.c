#include "bind/bind.h"
#include "core/models/network/network_fit.h"

static int push_fit(lua_State *L, const sl_job *job) {
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_network_result(job, &box->error));
  return 1;
}

/* start(data, {steps, seed}) */
static int start(lua_State *L) {
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  luaL_checktype(L, 2, LUA_TTABLE);
  const sl_network_options options = {sl_size_field(L, 2, "steps", 0), sl_seed_field(L, 2)};
  sl_box *box = sl_push_job(L, push_fit);
  sl_fill_box(L, box, sl_network_start(data, &options, &box->error));
  return 1;
}

SL_MODULE(network) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
