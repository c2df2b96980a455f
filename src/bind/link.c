/* Links, and models that have one. */
#include "bind/link.h"
#include "bind/pool.h"

void sl_push_link(lua_State *L, const sl_link *link) {
  lua_newtable(L);
  sl_set_number(L, "low", link->low);
  sl_set_number(L, "high", link->high);
  sl_set_numbers(L, "values", link->count, link->values);
}

sl_link sl_check_link(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  sl_link link = {.low = sl_number_field(L, index, "low", 0),
                  .high = sl_number_field(L, index, "high", 0)};
  lua_getfield(L, index, "values");
  link.values = sl_check_numbers(L, lua_gettop(L), &link.count);
  luaL_argcheck(L, link.count > 1 && link.low < link.high, index, "a link expected");
  return link;
}

/* invert(link, outputs): their latent values. */
static int invert(lua_State *L) {
  const sl_column *outputs = sl_check_object(L, 2, SL_ARRAY);
  const sl_link link = sl_check_link(L, 1);
  sl_link_invert(&link, outputs->count, outputs->values, sl_push_array(L, outputs->count)->values);
  return 1;
}

/* model(inner, link, [sd]): with `sd`, of the mean output under that much latent noise. */
static int model(lua_State *L) {
  const sl_model *inner = sl_check_object(L, 1, SL_MODEL);
  const double sd = luaL_optnumber(L, 3, 0);
  sl_link link = sl_check_link(L, 2);
  sl_pool *pool = sl_push_pool(L);
  link = sd > 0 ? sl_link_smeared(&link, sd, pool) : link;
  sl_check_pool(L, pool);
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_linked_new(inner, &link, &box->error));
  return 1;
}

/* parts(model): its inner model and its link. */
static int parts(lua_State *L) {
  const sl_linked *linked = sl_as_linked(sl_check_object(L, 1, SL_MODEL));
  luaL_argcheck(L, linked, 1, "a model with a link expected");
  sl_push_object(L, SL_MODEL, linked->inner);
  sl_push_link(L, &linked->link);
  return 2;
}

SL_MODULE(link) {
  static const luaL_Reg functions[] = {
      {"invert", invert}, {"model", model}, {"parts", parts}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
