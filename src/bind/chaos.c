/* Fitting a sparse polynomial chaos. In Lua a term is a list: input, degree, input, degree... */
#include "core/models/chaos/chaos.h"
#include "bind/fitted.h"

static void push_term(lua_State *L, const sl_chaos_term *term) {
  lua_createtable(L, 2 * (int)term->length, 0);
  for (lua_Integer k = 0; k < term->length; k++) {
    lua_pushinteger(L, term->powers[k].input + 1);
    lua_rawseti(L, -2, 2 * k + 1);
    lua_pushinteger(L, term->powers[k].degree);
    lua_rawseti(L, -2, 2 * k + 2);
  }
}

static int push_fit(lua_State *L, const sl_job *job) {
  const sl_chaos_result result = sl_chaos_result_of(job);
  sl_push_fitted(L, result.model, result.loo);
  sl_set_integer(L, "terms", result.count);
  sl_set_number(L, "loo_error", result.error);
  lua_pushboolean(L, result.curved);
  lua_setfield(L, -2, "curved");
  lua_newtable(L);
  for (size_t i = 1; i < result.count; i++) {
    push_term(L, &result.terms[i]);
    lua_rawseti(L, -2, (lua_Integer)i);
  }
  lua_setfield(L, -2, "powers");
  return 1;
}

/* Reads the list on top of the stack. */
static const sl_chaos_term *check_terms(lua_State *L, size_t *count) {
  const int list = lua_gettop(L);
  luaL_checktype(L, list, LUA_TTABLE);
  *count = lua_rawlen(L, list);
  luaL_argcheck(L, *count < SL_MOST_CHAOS_TERMS, 2, "too many terms");
  sl_chaos_term *terms = sl_push_scratch(L, *count + 1, sizeof *terms);
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    size_t length;
    const double *numbers = sl_check_numbers(L, -1, &length);
    luaL_argcheck(L, length <= 2 * SL_LONGEST_TERM, 2, "a term is too long");
    for (size_t k = 0; k < length; k++)
      luaL_argcheck(L, numbers[k] >= 1 && numbers[k] <= UINT32_MAX, 2, "a term is not valid");
    for (size_t k = 0; k + 1 < length; k += 2)
      terms[i] =
          sl_term_with(&terms[i], (sl_power){(uint32_t)numbers[k] - 1, (uint32_t)numbers[k + 1]});
    lua_pop(L, 2);
  }
  return terms;
}

/* start(data, {seed, effort, degree, max_terms, powers, curved}): a job. */
static int start(lua_State *L) {
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  luaL_checktype(L, 2, LUA_TTABLE);
  sl_chaos_options options = {.seed = sl_seed_field(L, 2),
                              .effort = sl_number_field(L, 2, "effort", 1),
                              .degree = sl_size_field(L, 2, "degree", SIZE_MAX),
                              .most_terms = sl_size_field(L, 2, "max_terms", 0),
                              .curved = sl_flag_field(L, 2, "curved")};
  luaL_argcheck(L, options.effort > 0 && options.effort <= 1, 2, "the effort must be in (0, 1]");
  luaL_argcheck(L, options.most_terms <= SL_MOST_CHAOS_TERMS, 2, "too many terms");
  if (lua_getfield(L, 2, "powers") != LUA_TNIL)
    options.known = check_terms(L, &options.known_count);
  sl_box *box = sl_push_job(L, push_fit);
  sl_fill_box(L, box, sl_chaos_start(data, &options, &box->error));
  return 1;
}

SL_MODULE(chaos) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  sl_set_integer(L, "MOST_TERMS", SL_MOST_CHAOS_TERMS);
  return 1;
}
