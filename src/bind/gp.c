/* Fitting a Gaussian process. */
#include "core/models/gp/gp.h"
#include "bind/fitted.h"

static void push_axis(lua_State *L, const sl_gp_axis *axis) {
  const sl_mixture mixture = sl_gp_axis_mixture(axis);
  lua_newtable(L);
  sl_set_integer(L, "input", axis->input + 1);
  sl_set_integer(L, "part", axis->part + 1);
  sl_set_numbers(L, "traits", SL_TRAITS, axis->traits);
  if (axis->categorical)
    return;
  sl_set_numbers(L, "mixture", 4,
                 (double[]){mixture.matern1, mixture.matern3, mixture.matern5, mixture.smooth});
  sl_set_number(L, "length_scale", sl_gp_axis_length(axis));
}

static int push_fit(lua_State *L, const sl_job *job) {
  const sl_gp_result result = sl_gp_result_of(job);
  sl_push_fitted(L, result.model, result.loo);
  sl_set_integer(L, "terms", result.model->terms.term_count);
  sl_set_number(L, "noise", result.noise);
  sl_set_numbers(L, "amplitudes", result.process->part_count, result.process->amplitudes);
  sl_set_number(L, "nugget", sl_process_nugget(result.process));
  lua_newtable(L);
  for (size_t axis = 0; axis < result.process->axis_count; axis++) {
    push_axis(L, &result.process->axes[axis]);
    lua_rawseti(L, -2, (lua_Integer)axis + 1);
  }
  lua_setfield(L, -2, "axes");
  return 1;
}

/* Copies a list of finite numbers from a field of the table on top. Returns its length. */
static size_t read_numbers(lua_State *L, const char *key, size_t room, double *out) {
  lua_getfield(L, -1, key);
  size_t count;
  const double *numbers = sl_check_numbers(L, -1, &count);
  luaL_argcheck(L, count <= room, 2, "the earlier fit is not valid");
  for (size_t i = 0; i < count; i++) {
    luaL_argcheck(L, fabs(numbers[i]) < 1000, 2, "the earlier fit is not valid");
    out[i] = numbers[i];
  }
  lua_pop(L, 2);
  return count;
}

/* Reads {nugget, amplitudes, axes} on top of the stack, as push_fit writes them. */
static sl_process check_process(lua_State *L, size_t input_count) {
  luaL_checktype(L, -1, LUA_TTABLE);
  sl_process process = {.noise = log(sl_number_field(L, -1, "nugget", 1))};
  process.part_count = read_numbers(L, "amplitudes", SL_MOST_PARTS, process.amplitudes);
  luaL_argcheck(L, isfinite(process.noise) && lua_getfield(L, -1, "axes") == LUA_TTABLE, 2,
                "the earlier fit is not valid");
  process.axis_count = lua_rawlen(L, -1);
  process.axes = sl_push_scratch(L, process.axis_count + 1, sizeof *process.axes);
  for (size_t i = 0, last_part = 0; i < process.axis_count; last_part = process.axes[i++].part) {
    sl_gp_axis *axis = &process.axes[i];
    lua_rawgeti(L, -2, (lua_Integer)i + 1);
    luaL_checktype(L, -1, LUA_TTABLE);
    axis->input = sl_size_field(L, -1, "input", 0) - 1;
    axis->part = sl_size_field(L, -1, "part", 0) - 1;
    read_numbers(L, "traits", SL_TRAITS, axis->traits);
    luaL_argcheck(
        L, axis->input < input_count && axis->part >= last_part && axis->part < process.part_count,
        2, "the earlier fit is not valid");
    lua_pop(L, 1);
  }
  return process;
}

/* start(data, {seed, effort, earlier, fixed}): a job. */
static int start(lua_State *L) {
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  luaL_checktype(L, 2, LUA_TTABLE);
  sl_gp_options options = {.seed = sl_seed_field(L, 2),
                           .effort = sl_number_field(L, 2, "effort", 1)};
  luaL_argcheck(L, options.effort > 0 && options.effort <= 1, 2, "the effort must be in (0, 1]");
  sl_process earlier;
  if (lua_getfield(L, 2, "earlier") != LUA_TNIL) {
    earlier = check_process(L, data->x.width);
    options.earlier = &earlier;
    options.fixed = sl_flag_field(L, 2, "fixed");
  }
  sl_box *box = sl_push_job(L, push_fit);
  sl_fill_box(L, box, sl_gp_start(data, &options, &box->error));
  return 1;
}

SL_MODULE(gp) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
