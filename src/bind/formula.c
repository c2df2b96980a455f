/* Compiled formulas, whose code sobolab.formula writes, and factors made from them or from tables.
 */
#include "core/functions/formula.h"
#include "bind/bind.h"
#include "core/functions/polyline.h"
#include "core/models/products/levels.h"

static sl_code check_code(lua_State *L, int index) {
  sl_code code;
  code.next = sl_check_numbers(L, index, &code.count);
  return code;
}

/* model(inputs, code) */
static int new_model(lua_State *L) {
  const sl_inputs *inputs = sl_check_object(L, 1, SL_INPUTS);
  const sl_code code = check_code(L, 2);
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_formula_new(inputs, code, &box->error));
  return 1;
}

/* factor(distribution, code): nothing if it cannot be integrated. */
static int new_factor(lua_State *L) {
  const sl_dist *law = sl_check_object(L, 1, SL_DIST);
  const sl_code code = check_code(L, 2);
  sl_box *box = sl_push_box(L, SL_BASIS);
  sl_basis *factor = sl_formula_factor(law, code, &box->error);
  if (!factor && box->error.status != SL_NO_MEMORY)
    return 0;
  sl_fill_box(L, box, factor);
  return 1;
}

/* tabulated("polyline" or "levels", parameters): a factor. */
static int new_tabulated(lua_State *L) {
  static const char *const names[] = {"polyline", "levels", NULL};
  const sl_basis_type *type =
      luaL_checkoption(L, 1, NULL, names) == 0 ? &sl_polyline_basis : &sl_levels_basis;
  const sl_code code = check_code(L, 2);
  sl_box *box = sl_push_box(L, SL_BASIS);
  sl_fill_box(L, box, sl_basis_new(type, code.count, code.next, &box->error));
  return 1;
}

SL_MODULE(formula) {
  static const luaL_Reg functions[] = {
      {"model", new_model}, {"factor", new_factor}, {"tabulated", new_tabulated}, {NULL, NULL}};
  luaL_newlib(L, functions);
  sl_set_integer(L, "most_registers", SL_MOST_REGISTERS);
  return 1;
}
