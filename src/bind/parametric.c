/* Saving and loading the models that are one list of numbers. */
#include "bind/bind.h"
#include "core/models/network/network.h"
#include "core/models/oblique/oblique.h"
#include "core/models/ridges/ridges.h"

static const char *const NAMES[] = {"network", "oblique", "ridges", NULL};

static const struct {
  const sl_parametric *(*as)(const sl_model *);
  sl_parametric *(*make)(const sl_inputs *, size_t, const double *, sl_error *);
} KINDS[] = {{sl_as_network, sl_network_new},
             {sl_as_oblique, sl_oblique_new},
             {sl_as_ridges, sl_ridges_new}};

static int parameters(lua_State *L) {
  const sl_model *model = sl_check_object(L, 1, SL_MODEL);
  for (size_t kind = 0; NAMES[kind]; kind++) {
    const sl_parametric *own = KINDS[kind].as(model);
    if (own) {
      sl_push_numbers(L, own->parameter_count, own->parameters);
      return 1;
    }
  }
  return luaL_argerror(L, 1, "a parametric model expected");
}

/* new(kind, inputs, parameters) */
static int new_model(lua_State *L) {
  const int kind = luaL_checkoption(L, 1, NULL, NAMES);
  const sl_inputs *inputs = sl_check_object(L, 2, SL_INPUTS);
  size_t count;
  const double *numbers = sl_check_numbers(L, 3, &count);
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, KINDS[kind].make(inputs, count, numbers, &box->error));
  return 1;
}

SL_MODULE(parametric) {
  static const luaL_Reg functions[] = {
      {"parameters", parameters}, {"new", new_model}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
