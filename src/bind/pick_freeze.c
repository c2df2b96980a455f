/* The pick-freeze estimators, on a model or on a table's runs. */
#include "core/indices/pick_freeze.h"
#include "bind/bind.h"

/* Sets two lists: the shares, and half the widths of their intervals. */
static void set_shares(lua_State *L, const char *key, const char *margin_key, size_t count,
                       const sl_share *shares) {
  lua_createtable(L, (int)count, 0);
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_pushnumber(L, shares[i].value);
    lua_rawseti(L, -3, (lua_Integer)i + 1);
    lua_pushnumber(L, shares[i].margin);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setfield(L, -3, margin_key);
  lua_setfield(L, -2, key);
}

static void push_shares(lua_State *L, const sl_freeze_job *self, const sl_tally *baseline) {
  const sl_tally *tally = &self->tally;
  sl_share *first = sl_push_scratch(L, 2 * tally->picks + tally->pairs, sizeof *first);
  sl_share *total = first + tally->picks, *second = total + tally->picks;
  sl_tally_shares(tally, baseline, self->options.level, first, total, second);
  lua_newtable(L);
  set_shares(L, "first", "first_margin", tally->picks, first);
  if (tally->estimator->total)
    set_shares(L, "total", "total_margin", tally->picks, total);
  if (tally->second)
    set_shares(L, "second", "second_margin", tally->pairs, second);
  lua_remove(L, -2);
}

/* Nothing, until a round has ended. With a guide, `gaps` has the shares less the guide's. */
static int push_estimates(lua_State *L, const sl_job *job) {
  const sl_freeze_job *self = (const sl_freeze_job *)job;
  if (self->rows_done == 0)
    return 0;
  const sl_output_summary summary = sl_tally_summary(&self->tally);
  push_shares(L, self, NULL);
  sl_set_number(L, "mean", summary.mean);
  sl_set_number(L, "deviation", summary.deviation);
  sl_set_number(L, "kurtosis", summary.kurtosis);
  sl_set_integer(L, "n", self->rows_done);
  sl_set_integer(L, "runs", self->runs_done);
  if (self->options.guide) {
    push_shares(L, self, &self->guide_tally);
    lua_setfield(L, -2, "gaps");
  }
  return 1;
}

static sl_freeze_options check_options(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  lua_getfield(L, index, "method");
  const sl_freeze_options options = {.estimator = sl_estimator_named(luaL_checkstring(L, -1)),
                                     .second = sl_flag_field(L, index, "second"),
                                     .level = sl_number_field(L, index, "level", 0.95),
                                     .rows = sl_size_field(L, index, "n", 0),
                                     .batches = sl_size_field(L, index, "batches", 1)};
  luaL_argcheck(L, options.estimator && !(options.second && options.estimator->permutes), index,
                "no such method");
  luaL_argcheck(L, options.batches >= 1 && options.batches <= options.rows, index,
                "a row for each batch expected");
  return options;
}

/* A list of lists of inputs, from 1. */
static sl_picks check_picks(lua_State *L, int index, size_t input_count) {
  luaL_checktype(L, index, LUA_TTABLE);
  const size_t count = lua_rawlen(L, index);
  luaL_argcheck(L, count > 0, index, "a set of inputs expected");
  size_t *starts = sl_push_scratch(L, count + 1, sizeof *starts);
  for (size_t pick = 0; pick < count; pick++) {
    lua_rawgeti(L, index, (lua_Integer)pick + 1);
    starts[pick + 1] = starts[pick] + lua_rawlen(L, -1);
    lua_pop(L, 1);
  }
  size_t *members = sl_push_scratch(L, starts[count], sizeof *members);
  for (size_t pick = 0, size; pick < count; pick++) {
    lua_rawgeti(L, index, (lua_Integer)pick + 1);
    const double *listed = sl_check_numbers(L, -1, &size);
    for (size_t i = 0; i < size; i++) {
      luaL_argcheck(L, listed[i] >= 1 && listed[i] <= (double)input_count, index, "no such input");
      members[starts[pick] + i] = (size_t)listed[i] - 1;
    }
    lua_pop(L, 2);
  }
  return (sl_picks){count, starts, members};
}

/* sample(inputs, model, picks, {method, n, batches, design, seed, second, level, guide}): a job. */
static int sample(lua_State *L) {
  lua_settop(L, 4);
  const sl_inputs *inputs = sl_check_object(L, 1, SL_INPUTS);
  const sl_model *model = sl_test_object(L, 2, SL_MODEL);
  luaL_argcheck(L, !model || model->inputs->count == inputs->count, 2, "other inputs expected");
  const sl_picks picks = check_picks(L, 3, inputs->count);
  sl_freeze_options options = check_options(L, 4);
  options.seed = sl_seed_field(L, 4);
  lua_getfield(L, 4, "design");
  options.design = (sl_design_kind)luaL_checkoption(L, -1, NULL, sl_design_names);
  luaL_argcheck(L, options.design != SL_LATIN_DESIGN, 4, "a design that extends expected");
  lua_getfield(L, 4, "guide");
  options.guide = sl_test_object(L, -1, SL_MODEL);
  luaL_argcheck(L, !options.guide || options.guide->inputs->count == inputs->count, 4,
                "a guide with the same inputs expected");
  sl_box *box = sl_push_job(L, push_estimates);
  sl_fill_box(L, box, sl_freeze_start(inputs, model, picks, &options, &box->error));
  return 1;
}

/* of_table(outputs, positions, picks, {method, n, batches, second, level}): a job. */
static int of_table(lua_State *L) {
  const sl_column *outputs = sl_check_object(L, 1, SL_ARRAY);
  const sl_column *positions = sl_check_object(L, 2, SL_ARRAY);
  const size_t picks = sl_check_size(L, 3);
  const sl_freeze_options options = check_options(L, 4);
  sl_box *box = sl_push_job(L, push_estimates);
  sl_fill_box(L, box, sl_freeze_table_start(outputs, positions, picks, &options, &box->error));
  return 1;
}

/* The forecast for one run of a compiled model, or nothing. */
static int run_seconds(lua_State *L) {
  const sl_model *model = sl_test_object(L, 1, SL_MODEL);
  lua_pushnumber(L, model ? model->row_seconds : 0);
  return model ? 1 : 0;
}

static void set_flag(lua_State *L, const char *key, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, key);
}

static void push_estimators(lua_State *L) {
  lua_newtable(L);
  for (const sl_estimator *entry = sl_estimators; entry->name; entry++) {
    lua_newtable(L);
    lua_pushstring(L, entry->name);
    lua_setfield(L, -2, "name");
    set_flag(L, "permutes", entry->permutes);
    set_flag(L, "mirrored", entry->runs & SL_RUN(SL_BA));
    set_flag(L, "third_sample", entry->runs & (SL_RUN(SL_AC) | SL_RUN(SL_CB)));
    lua_rawseti(L, -2, entry - sl_estimators + 1);
  }
}

SL_MODULE(pick_freeze) {
  static const luaL_Reg functions[] = {
      {"sample", sample}, {"of_table", of_table}, {"run_seconds", run_seconds}, {NULL, NULL}};
  luaL_newlib(L, functions);
  push_estimators(L);
  lua_setfield(L, -2, "estimators");
  sl_set_integer(L, "sobol_dimensions", SL_SOBOL_DIMENSIONS);
  return 1;
}
