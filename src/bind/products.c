/* A sum of products as plain Lua values, and back. Inputs, bases and factors count from 1. */
#include "core/models/products/products.h"
#include "bind/bind.h"
#include "core/models/chaos/polynomials.h"
#include "core/models/gp/axis.h"
#include "core/models/products/grid.h"
#include "core/models/products/hinge.h"
#include "core/models/products/levels.h"
#include "core/models/products/pieces.h"

#include <math.h>
#include <string.h>

/* Those that files may hold. Their names and parameters are part of the format in docs/files.md. */
static const sl_basis_type *const BASIS_TYPES[] = {&sl_hinge_basis,  &sl_levels_basis,
                                                   &sl_pieces_basis, &sl_polynomial_basis,
                                                   &sl_kernel_basis, &sl_grid_basis};
enum { BASIS_TYPE_COUNT = sizeof BASIS_TYPES / sizeof *BASIS_TYPES };

static void push_basis(lua_State *L, const sl_basis *basis, size_t input) {
  lua_createtable(L, 0, 3);
  lua_pushstring(L, basis->type->name);
  lua_setfield(L, -2, "type");
  sl_set_integer(L, "input", input + 1);
  sl_set_numbers(L, "parameters", basis->parameter_count, basis->parameters);
}

static void push_term(lua_State *L, const sl_factor *factors, size_t length) {
  lua_createtable(L, 2 * (int)length, 0);
  for (size_t k = 0; k < 2 * length; k++) {
    lua_pushinteger(L, 1 + (lua_Integer)(k % 2 ? factors[k / 2].index : factors[k / 2].basis));
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
}

/* {intercept, bases = {{type, input, parameters}, ...}, coefficients,
    terms = {{basis, factor, basis, factor, ...}, ...}} */
static int export(lua_State *L) {
  const sl_products *model = sl_as_products(sl_check_object(L, 1, SL_MODEL));
  luaL_argcheck(L, model, 1, "a sum of products expected");
  const sl_terms *terms = &model->terms;
  lua_newtable(L);
  sl_set_number(L, "intercept", terms->intercept);
  sl_set_numbers(L, "coefficients", terms->term_count, terms->coefficients);
  lua_newtable(L);
  for (size_t b = 0; b < terms->basis_count; b++) {
    push_basis(L, terms->bases[b], terms->input_of_basis[b]);
    lua_rawseti(L, -2, (lua_Integer)b + 1);
  }
  lua_setfield(L, -2, "bases");
  lua_newtable(L);
  for (size_t k = 0; k < terms->term_count; k++) {
    push_term(L, terms->factors + terms->starts[k], terms->starts[k + 1] - terms->starts[k]);
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
  lua_setfield(L, -2, "terms");
  return 1;
}

/* basis(type, parameters) */
static int new_basis(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  size_t type = 0, count;
  while (type < BASIS_TYPE_COUNT && strcmp(BASIS_TYPES[type]->name, name) != 0)
    type++;
  luaL_argcheck(L, type < BASIS_TYPE_COUNT, 1, "no such basis");
  const double *parameters = sl_check_numbers(L, 2, &count);
  sl_box *box = sl_push_box(L, SL_BASIS);
  sl_fill_box(L, box, sl_basis_new(BASIS_TYPES[type], count, parameters, &box->error));
  return 1;
}

/* Anything out of range becomes a position that sl_products_new refuses. */
static uint32_t position_of(double number) {
  return number >= 1 && number <= UINT32_MAX && number == floor(number) ? (uint32_t)number - 1
                                                                        : UINT32_MAX;
}

static const size_t *check_positions(lua_State *L, int index, size_t wanted) {
  size_t count;
  const double *numbers = sl_check_numbers(L, index, &count);
  luaL_argcheck(L, count == wanted, index, "the list has the wrong length");
  size_t *positions = sl_push_scratch(L, count, sizeof *positions);
  for (size_t i = 0; i < count; i++)
    positions[i] = position_of(numbers[i]);
  return positions;
}

/* new(inputs, intercept, bases, their inputs, coefficients, starts, factors): `factors` has all the
   terms' pairs of numbers in one list, and term k has pairs starts[k] up to starts[k + 1]. */
static int new_products(lua_State *L) {
  lua_settop(L, 7);
  const sl_inputs *inputs = sl_check_object(L, 1, SL_INPUTS);
  sl_terms terms = {.intercept = luaL_checknumber(L, 2)};
  terms.bases = (const sl_basis **)sl_check_objects(L, 3, SL_BASIS, &terms.basis_count);
  terms.input_of_basis = check_positions(L, 4, terms.basis_count);
  terms.coefficients = sl_check_numbers(L, 5, &terms.term_count);
  terms.starts = check_positions(L, 6, terms.term_count + 1);
  const size_t uses = terms.starts[terms.term_count];
  const size_t *pairs = check_positions(L, 7, 2 * uses);
  sl_factor *factors = sl_push_scratch(L, uses, sizeof *factors);
  for (size_t use = 0; use < uses; use++)
    factors[use] = (sl_factor){(uint32_t)pairs[2 * use], (uint32_t)pairs[2 * use + 1]};
  terms.factors = factors;
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_products_new(inputs, &terms, &box->error));
  return 1;
}

SL_MODULE(products) {
  static const luaL_Reg functions[] = {
      {"export", export}, {"basis", new_basis}, {"new", new_products}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_newtable(L);
  for (size_t type = 0; type < BASIS_TYPE_COUNT; type++) {
    lua_pushstring(L, BASIS_TYPES[type]->name);
    lua_rawseti(L, -2, (lua_Integer)type + 1);
  }
  lua_setfield(L, -2, "basis_types");
  return 1;
}
