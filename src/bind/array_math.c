/* Elementwise operations, on arrays and numbers alike. */
#include "bind/bind.h"
#include "core/functions/operations.h"

#include <stdint.h>

static const sl_column *check_numeric(lua_State *L, int index, const char *name) {
  if (!luaL_testudata(L, index, SL_ARRAY))
    luaL_error(L, "%s takes numbers and arrays, not %s", name,
               lua_isnoneornil(L, index) ? "nil"
                                         : lua_pushfstring(L, "a %s", luaL_typename(L, index)));
  const sl_column *column = sl_check_object(L, index, SL_ARRAY);
  if (column->level_count > 0)
    luaL_error(L, "%s takes numbers, not categories; compare those with a:eq(name)", name);
  return column;
}

/* The operation is the upvalue. Numbers alone give a number. */
static int operate(lua_State *L) {
  const sl_operation *operation = &sl_operations[lua_tointeger(L, lua_upvalueindex(1))];
  sl_operand operands[SL_MOST_OPERANDS];
  double numbers[SL_MOST_OPERANDS];
  size_t count = SIZE_MAX;
  for (int k = 0; k < (int)operation->arity; k++) {
    if (lua_type(L, k + 1) == LUA_TNUMBER) {
      numbers[k] = lua_tonumber(L, k + 1);
      operands[k] = (sl_operand){&numbers[k], true};
      continue;
    }
    const sl_column *column = check_numeric(L, k + 1, operation->name);
    if (count != SIZE_MAX && count != column->count)
      return luaL_error(L, "the arrays differ in length: %I and %I", (lua_Integer)count,
                        (lua_Integer)column->count);
    count = column->count;
    operands[k] = (sl_operand){column->values, false};
  }
  if (count == SIZE_MAX) {
    double result;
    sl_operate(operation, 1, operands, &result);
    lua_pushnumber(L, result);
  } else {
    sl_operate(operation, count, operands, sl_push_array(L, count)->values);
  }
  return 1;
}

/* The upvalues are a function of Lua's math library, and its counterpart for arrays. */
static int dispatch(lua_State *L) {
  const int count = lua_gettop(L);
  for (int index = 1; index <= count; index++)
    if (lua_type(L, index) == LUA_TUSERDATA) {
      lua_pushvalue(L, lua_upvalueindex(2));
      lua_insert(L, 1);
      lua_call(L, count, 1);
      return 1;
    }
  return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

/* overload(for_numbers, for_arrays): one function for both, at no cost to numbers. The first comes
   back as it is unless it is a plain C function. */
static int overload(lua_State *L) {
  luaL_checktype(L, 2, LUA_TFUNCTION);
  if (!lua_iscfunction(L, 1) || lua_getupvalue(L, 1, 1)) {
    lua_settop(L, 1);
    return 1;
  }
  lua_settop(L, 2);
  lua_pushcclosure(L, dispatch, 2);
  return 1;
}

/* `operations` has for each name: {apply, arity, number}, with the number that programs know it by.
 */
SL_MODULE(array_math) {
  static const luaL_Reg functions[] = {{"overload", overload}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_newtable(L);
  for (size_t number = 0; number < sl_operation_count; number++) {
    lua_newtable(L);
    lua_pushinteger(L, (lua_Integer)number);
    lua_pushcclosure(L, operate, 1);
    lua_setfield(L, -2, "apply");
    sl_set_integer(L, "arity", sl_operations[number].arity);
    sl_set_integer(L, "number", number);
    lua_setfield(L, -2, sl_operations[number].name);
  }
  lua_setfield(L, -2, "operations");
  return 1;
}
