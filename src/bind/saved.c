/* What saving and loading need from C, besides sums of products. */
#include "bind/bind.h"
#include "core/models/mixture.h"

#include <math.h>

/* atoms(distribution): its values and, unless all weigh the same, their weights. A sample's weights
   are its counts of rows, which rebuild it to the last bit. */
static int atoms(lua_State *L) {
  const sl_dist *law = sl_check_object(L, 1, SL_DIST);
  double *values = sl_push_array(L, law->atom_count)->values;
  for (size_t atom = 0; atom < law->atom_count; atom++)
    values[atom] = law->atoms[atom];
  if (!law->cumulative)
    return 1;
  double *weights = sl_push_array(L, law->atom_count)->values;
  for (size_t atom = 0; atom < law->atom_count; atom++) {
    const double weight = sl_dist_atom_weight(law, atom);
    weights[atom] = law->sample_size > 0 ? round(weight * (double)law->sample_size) : weight;
  }
  return 2;
}

/* of_atoms(values, weights or nil, sample_size) */
static int of_atoms(lua_State *L) {
  const sl_column *values = sl_check_object(L, 1, SL_ARRAY);
  const sl_column *weights = lua_isnil(L, 2) ? NULL : sl_check_object(L, 2, SL_ARRAY);
  luaL_argcheck(L, !weights || weights->count == values->count, 2, "one weight a value expected");
  const size_t sample_size = sl_check_size(L, 3);
  sl_box *box = sl_push_box(L, SL_DIST);
  sl_dist *law =
      sl_fill_box(L, box, sl_dist_of_column(values, weights ? weights->values : NULL, &box->error));
  law->sample_size = sample_size;
  return 1;
}

/* codes(array): a categorical array's positions from 0, or a numeric one's values, as a list. */
static int codes(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  sl_push_numbers(L, column->count, column->values);
  return 1;
}

/* The name of a compiled model's type, or nothing for a model written in Lua. */
static int type_of(lua_State *L) {
  const sl_model *model = sl_test_object(L, 1, SL_MODEL);
  if (model)
    lua_pushstring(L, model->type->name);
  return model != NULL;
}

static void push_names(lua_State *L, const sl_inputs *inputs) {
  lua_newtable(L);
  for (size_t input = 0; input < inputs->count; input++) {
    lua_pushstring(L, inputs->names[input]);
    lua_rawseti(L, -2, (lua_Integer)input + 1);
  }
}

/* mixture(model): {intercept, parts = {{weight, inputs = names, predictor = handle}, ...}} */
static int mixture(lua_State *L) {
  const sl_mixture *whole = sl_as_mixture(sl_check_object(L, 1, SL_MODEL));
  luaL_argcheck(L, whole, 1, "a mixture expected");
  lua_newtable(L);
  sl_set_number(L, "intercept", whole->intercept);
  lua_newtable(L);
  for (size_t k = 0; k < whole->count; k++) {
    lua_newtable(L);
    sl_set_number(L, "weight", whole->weights[k]);
    push_names(L, whole->parts[k]->inputs);
    lua_setfield(L, -2, "inputs");
    sl_push_object(L, SL_MODEL, whole->parts[k]);
    lua_setfield(L, -2, "predictor");
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
  lua_setfield(L, -2, "parts");
  return 1;
}

SL_MODULE(saved) {
  static const luaL_Reg functions[] = {{"atoms", atoms},     {"of_atoms", of_atoms},
                                       {"codes", codes},     {"type_of", type_of},
                                       {"mixture", mixture}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
