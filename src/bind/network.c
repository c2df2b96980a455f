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

static int parameters(lua_State *L) {
  const sl_network *model = sl_as_network(sl_check_object(L, 1, SL_MODEL));
  luaL_argcheck(L, model, 1, "a network expected");
  sl_push_numbers(L, model->parameter_count, model->parameters);
  return 1;
}

/* new(inputs, parameters) */
static int new_network(lua_State *L) {
  const sl_inputs *inputs = sl_check_object(L, 1, SL_INPUTS);
  size_t count;
  const double *numbers = sl_check_numbers(L, 2, &count);
  sl_box *box = sl_push_box(L, SL_MODEL);
  sl_fill_box(L, box, sl_network_new(inputs, count, numbers, &box->error));
  return 1;
}

SL_MODULE(network) {
  static const luaL_Reg functions[] = {
      {"start", start}, {"parameters", parameters}, {"new", new_network}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
