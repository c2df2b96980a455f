/* Making and reading arrays. Their arithmetic and statistics are in other modules. */
#include "bind/bind.h"

#include <math.h>
#include <string.h>

/* new(numbers, [levels]): with levels, the numbers are their positions from 0. */
static int new_array(lua_State *L) {
  lua_settop(L, 2);
  size_t count, level_count = 0;
  const double *values = sl_check_numbers(L, 1, &count);
  const char **levels = lua_isnil(L, 2) ? NULL : sl_check_strings(L, 2, &level_count);
  sl_column *column = sl_push_array(L, count);
  memcpy(column->values, values, count * sizeof *values);
  sl_error error;
  if (levels)
    sl_check_status(L, sl_column_set_levels(column, level_count, levels, &error), &error);
  return 1;
}

/* steps(count, first, step) */
static int steps(lua_State *L) {
  const double first = luaL_checknumber(L, 2), step = luaL_checknumber(L, 3);
  const sl_column *column = sl_push_array(L, sl_check_size(L, 1));
  for (size_t i = 0; i < column->count; i++)
    column->values[i] = first + (double)i * step;
  return 1;
}

/* A category is its name, or NaN when missing. */
static void push_value(lua_State *L, const sl_column *column, size_t row) {
  const double value = column->values[row];
  if (value >= 0 && value < (double)column->level_count)
    lua_pushstring(L, column->levels[(size_t)value]);
  else
    lua_pushnumber(L, value);
}

/* The methods table is the upvalue. */
static int index_array(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  if (lua_type(L, 2) != LUA_TNUMBER) {
    lua_settop(L, 2);
    lua_gettable(L, lua_upvalueindex(1));
    return 1;
  }
  const size_t row = (size_t)lua_tointeger(L, 2) - 1;
  if (row >= column->count)
    return 0;
  push_value(L, column, row);
  return 1;
}

static int length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)((const sl_column *)sl_check_object(L, 1, SL_ARRAY))->count);
  return 1;
}

static int list(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  lua_createtable(L, (int)sl_min(column->count, 1 << 24), 0);
  for (size_t row = 0; row < column->count; row++) {
    push_value(L, column, row);
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return 1;
}

static int levels(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  lua_createtable(L, (int)column->level_count, 0);
  for (size_t level = 0; level < column->level_count; level++) {
    lua_pushstring(L, column->levels[level]);
    lua_rawseti(L, -2, (lua_Integer)level + 1);
  }
  return column->level_count > 0;
}

/* take(array, rows): the values at an array of positions from 1. */
static int take(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY),
                  *rows = sl_check_object(L, 2, SL_ARRAY);
  sl_column *taken = sl_push_array(L, rows->count);
  for (size_t i = 0; i < rows->count; i++) {
    const double row = rows->values[i];
    if (isnan(row))
      return luaL_error(L, "the position of a row cannot be missing");
    if (!(row >= 1 && row <= (double)column->count && row == floor(row)))
      return luaL_error(L, "there is no row %f among %I", row, (lua_Integer)column->count);
    taken->values[i] = column->values[(size_t)row - 1];
  }
  sl_column_share_levels(taken, column);
  sl_check_pool(L, &taken->object.pool);
  return 1;
}

/* recode(array, codes, [levels]): category k becomes codes[k + 1], a number or one of `levels`. */
static int recode(lua_State *L) {
  lua_settop(L, 3);
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  size_t count, level_count = 0;
  const double *codes = sl_check_numbers(L, 2, &count);
  const char **names = lua_isnil(L, 3) ? NULL : sl_check_strings(L, 3, &level_count);
  sl_column *recoded = sl_push_array(L, column->count);
  for (size_t i = 0; i < column->count; i++) {
    const double code = column->values[i];
    recoded->values[i] = code >= 0 && code < (double)count ? codes[(size_t)code] : NAN;
  }
  sl_error error;
  if (names)
    sl_check_status(L, sl_column_set_levels(recoded, level_count, names, &error), &error);
  return 1;
}

/* The positions of the rows that are finite in every array of a list; nothing if all are. */
static int complete_rows(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const sl_rows rows = sl_check_rows(L, 1, lua_rawlen(L, 1), NULL);
  bool *broken = sl_push_scratch(L, rows.count, sizeof *broken);
  for (size_t column = 0; column < rows.width; column++)
    for (size_t row = 0; row < rows.count; row++)
      broken[row] |= !isfinite(rows.columns[column][row]);
  size_t count = 0;
  for (size_t row = 0; row < rows.count; row++)
    count += !broken[row];
  if (count == rows.count)
    return 0;
  double *positions = sl_push_array(L, count)->values;
  for (size_t row = 0; row < rows.count; row++)
    if (!broken[row])
      *positions++ = (double)row + 1;
  return 1;
}

static int is_array(lua_State *L) {
  lua_pushboolean(L, luaL_testudata(L, 1, SL_ARRAY) != NULL);
  return 1;
}

SL_MODULE(array) {
  static const luaL_Reg functions[] = {
      {"new", new_array}, {"steps", steps},   {"list", list},   {"levels", levels},
      {"take", take},     {"recode", recode}, {"is", is_array}, {"complete_rows", complete_rows},
      {NULL, NULL}};
  luaL_newlib(L, functions);
  sl_push_metatable(L, SL_ARRAY);
  lua_pushcfunction(L, length);
  lua_setfield(L, -2, "__len");
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_setfield(L, -4, "methods");
  lua_pushcclosure(L, index_array, 1);
  lua_setfield(L, -2, "__index");
  lua_setfield(L, -2, "metatable");
  return 1;
}
