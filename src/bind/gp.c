/* Fitting a Gaussian process. */
#include "core/models/gp/gp.h"
#include "bind/bind.h"

static void push_axis(lua_State *L, const sl_gp_axis *axis) {
  const sl_mixture mixture = sl_gp_axis_mixture(axis);
  lua_newtable(L);
  sl_set_integer(L, "input", axis->input + 1);
  sl_set_numbers(L, "traits", SL_TRAITS, axis->traits);
  if (axis->categorical)
    return;
  sl_set_numbers(L, "mixture", 4,
                 (double[]){mixture.matern1, mixture.matern3, mixture.matern5, mixture.smooth});
  /* Near its centre the smooth kernel is exp(-r^2 / 6). */
  double slope;
  const double middle =
      axis->scale.pivot +
      axis->scale.width * (axis->scale.curved ? sinh(axis->scale.centre) : axis->scale.centre);
  sl_scale_slopes(&axis->scale, 1, &middle, &slope);
  sl_set_number(L, "length_scale", sqrt(3) / (slope * exp(axis->traits[SL_RATE])));
}

static int push_fit(lua_State *L, const sl_job *job) {
  const sl_gp_result result = sl_gp_result_of(job);
  if (!result.model)
    return luaL_error(L, "the fit has not begun");
  lua_newtable(L);
  sl_push_object(L, SL_MODEL, result.model);
  lua_setfield(L, -2, "handle");
  if (result.loo) {
    sl_push_object(L, SL_ARRAY, result.loo);
    lua_setfield(L, -2, "loo");
  }
  sl_set_integer(L, "terms", result.model->terms.term_count);
  sl_set_number(L, "noise", result.noise);
  sl_set_number(L, "nugget", sl_process_nugget(result.process));
  lua_newtable(L);
  for (size_t axis = 0; axis < result.process->axis_count; axis++) {
    push_axis(L, &result.process->axes[axis]);
    lua_rawseti(L, -2, (lua_Integer)axis + 1);
  }
  lua_setfield(L, -2, "axes");
  return 1;
}

/* start(data, {seed, effort, traits, nugget, fixed}): a job. */
static int start(lua_State *L) {
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  luaL_checktype(L, 2, LUA_TTABLE);
  sl_gp_options options = {.seed = sl_seed_field(L, 2),
                           .effort = sl_number_field(L, 2, "effort", 1),
                           .nugget = sl_number_field(L, 2, "nugget", 1),
                           .fixed = sl_flag_field(L, 2, "fixed")};
  luaL_argcheck(L, options.effort > 0 && options.effort <= 1, 2, "the effort must be in (0, 1]");
  if (lua_getfield(L, 2, "traits") != LUA_TNIL) {
    size_t count;
    options.traits = sl_check_numbers(L, -1, &count);
    luaL_argcheck(L, count == data->x.width * SL_TRAITS, 2, "each input needs its traits");
  }
  sl_box *box = sl_push_job(L, push_fit);
  sl_fill_box(L, box, sl_gp_start(data, &options, &box->error));
  return 1;
}

SL_MODULE(gp) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  sl_set_integer(L, "TRAITS", SL_TRAITS);
  return 1;
}
