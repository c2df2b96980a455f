/* A sum of products as plain Lua values, and back:

     {intercept, bases = {{type, input, parameters}, ...}, coefficients,
      terms = {{basis, factor, basis, factor, ...}, ...}}

   Inputs, bases and factors are numbered from 1. */
#include "core/models/products.h"
#include "bind/bind.h"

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

SL_MODULE(products) {
  static const luaL_Reg functions[] = {{"export", export}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
