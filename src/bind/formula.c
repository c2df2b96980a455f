/* Compiled formulas, whose code sobolab.formula writes, and sums of products of given factors. */
#include "core/functions/formula.h"
#include "bind/bind.h"
#include "core/functions/polyline.h"
#include "core/models/levels.h"
#include "core/models/products.h"

#define FACTOR "factor"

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
  sl_box *box = sl_push_box(L, FACTOR);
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
  sl_box *box = sl_push_box(L, FACTOR);
  sl_fill_box(L, box, sl_basis_new(type, code.count, code.next, &box->error));
  return 1;
}

/* A list of whole numbers under `limit`. */
static size_t *check_positions(lua_State *L, int index, size_t limit, size_t *count) {
  sl_code code = check_code(L, index);
  *count = code.count;
  size_t *positions = sl_push_scratch(L, *count, sizeof *positions);
  for (size_t i = 0; i < *count; i++)
    luaL_argcheck(L, sl_code_take(&code, limit, &positions[i]), index, "out of range");
  return positions;
}

/* products(inputs, factors, input of each, coefficients, starts, uses), as in sl_terms: all
   positions count from 0. */
static int new_products(lua_State *L) {
  lua_settop(L, 6);
  const sl_inputs *inputs = sl_check_object(L, 1, SL_INPUTS);
  sl_terms terms = {0};
  size_t owner_count, start_count, use_count;
  terms.bases = (const sl_basis **)sl_check_objects(L, 2, FACTOR, &terms.basis_count);
  terms.input_of_basis = check_positions(L, 3, inputs->count, &owner_count);
  terms.coefficients = sl_check_numbers(L, 4, &terms.term_count);
  const size_t *uses = check_positions(L, 6, terms.basis_count, &use_count);
  terms.starts = check_positions(L, 5, use_count + 1, &start_count);
  luaL_argcheck(L, owner_count == terms.basis_count, 3, "one input a factor expected");
  luaL_argcheck(L, start_count == terms.term_count + 1, 5, "one more than the terms expected");
  sl_factor *factors = sl_push_scratch(L, use_count, sizeof *factors);
  for (size_t i = 0; i < use_count; i++)
    factors[i].basis = (uint32_t)uses[i];
  terms.factors = factors;
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_products_new(inputs, &terms, &box->error));
  return 1;
}

SL_MODULE(formula) {
  static const luaL_Reg functions[] = {{"model", new_model},
                                       {"factor", new_factor},
                                       {"tabulated", new_tabulated},
                                       {"products", new_products},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  sl_set_integer(L, "most_registers", SL_MOST_REGISTERS);
  return 1;
}
