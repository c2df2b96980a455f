/* Paths as plain Lua values, and back, for files. */
#include "core/models/draws/paths.h"
#include "bind/draws.h"
#include "bind/link.h"

/* parts(paths): their terms as a model, and {intercepts, coefficients, link}. */
static int parts(lua_State *L) {
  const sl_paths *paths = sl_check_object(L, 1, SL_PATHS);
  luaL_argcheck(L, paths->products, 1, "paths with terms expected");
  sl_push_object(L, SL_MODEL, paths->model);
  lua_newtable(L);
  sl_set_numbers(L, "intercepts", paths->count, paths->intercepts);
  sl_set_numbers(L, "coefficients", paths->count * paths->products->terms.term_count,
                 paths->coefficients);
  if (paths->link.count > 0) {
    sl_push_link(L, &paths->link);
    lua_setfield(L, -2, "link");
  }
  return 2;
}

/* new(terms, intercepts, coefficients, [link]) */
static int new_paths(lua_State *L) {
  lua_settop(L, 4);
  const sl_products *terms = sl_as_products(sl_check_object(L, 1, SL_MODEL));
  luaL_argcheck(L, terms, 1, "a sum of products expected");
  size_t count, coefficient_count;
  const double *intercepts = sl_check_numbers(L, 2, &count);
  const double *coefficients = sl_check_numbers(L, 3, &coefficient_count);
  luaL_argcheck(L, count > 0 && coefficient_count == count * terms->terms.term_count, 3,
                "a coefficient for each path and term expected");
  const sl_link link = lua_isnil(L, 4) ? (sl_link){0} : sl_check_link(L, 4);
  sl_box *box = sl_push_box(L, SL_PATHS);
  sl_fill_box(L, box, sl_paths_new(terms, count, intercepts, coefficients, &link, &box->error));
  return 1;
}

SL_MODULE(paths) {
  static const luaL_Reg functions[] = {{"parts", parts}, {"new", new_paths}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
