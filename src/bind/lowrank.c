#include "core/models/lowrank/lowrank.h"
#include "bind/bind.h"

static int push_fit(lua_State *L, const sl_job *job) {
  bool logarithmic = false;
  lua_newtable(L);
  sl_box *box = sl_push_box(L, SL_MODEL);
  const sl_products *model = sl_fill_box(L, box, sl_lowrank_result(job, &logarithmic, &box->error));
  lua_setfield(L, -2, "handle");
  sl_set_integer(L, "rank", model->terms.term_count);
  lua_pushstring(L, logarithmic ? "log" : "linear");
  lua_setfield(L, -2, "scale");
  return 1;
}

/* start(data, {max_rank, scale, seed}) */
static int start(lua_State *L) {
  static const char *const scales[] = {"auto", "linear", "log", NULL};
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  sl_lowrank_options options = {.max_rank = sl_size_field(L, 2, "max_rank", 3),
                                .seed = sl_seed_field(L, 2)};
  lua_getfield(L, 2, "scale");
  options.scale = (sl_lowrank_scale)luaL_checkoption(L, -1, "auto", scales);
  sl_box *box = sl_push_job(L, push_fit);
  sl_fill_box(L, box, sl_lowrank_start(data, &options, &box->error));
  return 1;
}

SL_MODULE(lowrank) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
