#include "bind/bind.h"
#include "io/resources.h"

#include <limits.h>
#include <string.h>

void sl_check_status(lua_State *L, sl_status status, const sl_error *error) {
  if (status >= SL_CANCELLED) {
    lua_pushstring(L, error->message);
    lua_error(L);
  }
}

void sl_check_pool(lua_State *L, const sl_pool *pool) {
  sl_error error;
  if (pool->failed)
    sl_check_status(L, sl_out_of_memory(&error), &error);
}

static int free_box(lua_State *L) {
  void **object = luaL_checkudata(L, 1, lua_tostring(L, lua_upvalueindex(1)));
  sl_release(*object);
  *object = NULL;
  return 0;
}

void sl_push_metatable(lua_State *L, const char *type) {
  if (luaL_newmetatable(L, type)) {
    lua_pushstring(L, type);
    lua_pushcclosure(L, free_box, 1);
    lua_setfield(L, -2, "__gc");
  }
}

/* A userdata that starts with the pointer to its object. */
static void *push_holder(lua_State *L, const char *type, size_t size) {
  void **object = lua_newuserdatauv(L, size, 0);
  *object = NULL;
  sl_push_metatable(L, type);
  lua_setmetatable(L, -2);
  return object;
}

sl_box *sl_push_box(lua_State *L, const char *type) {
  return push_holder(L, type, sizeof(sl_box));
}

static void *fill_holder(lua_State *L, void **holder, void *object, const sl_error *error) {
  static size_t untold; /* bytes that the collector does not know of */
  if (!object) {
    lua_pushstring(L, error->message);
    lua_error(L);
  }
  *holder = object;
  untold += ((const sl_object *)object)->pool.bytes;
  if (untold >= 16384 && lua_gc(L, LUA_GCISRUNNING) == 1) {
    const size_t kilobytes = sl_min(untold / 1024, INT_MAX / 2048);
    untold = 0;
    lua_gc(L, LUA_GCSTEP, (int)kilobytes);
  }
  return object;
}

void *sl_fill_box(lua_State *L, sl_box *box, void *object) {
  return fill_holder(L, &box->object, object, &box->error);
}

void sl_push_object(lua_State *L, const char *type, const void *object) {
  sl_box *box = sl_push_box(L, type);
  sl_fill_box(L, box, sl_retain(object));
}

static void *const *test_holder(lua_State *L, int index, const char *type) {
  index = lua_absindex(L, index);
  if (lua_istable(L, index)) {
    lua_pushliteral(L, "handle");
    lua_rawget(L, index);
  } else {
    lua_pushvalue(L, index);
  }
  void *const *holder = luaL_testudata(L, -1, type);
  lua_pop(L, 1);
  return holder;
}

const void *sl_test_object(lua_State *L, int index, const char *type) {
  void *const *holder = test_holder(L, index, type);
  if (holder && !*holder)
    luaL_error(L, "the %s can no longer be used, having been freed", type);
  return holder ? *holder : NULL;
}

const void *sl_check_object(lua_State *L, int index, const char *type) {
  const void *object = lua_isnone(L, index) ? NULL : sl_test_object(L, index, type);
  if (!object) {
    lua_pushfstring(L, "%s expected, got %s", type, luaL_typename(L, index));
    lua_error(L);
  }
  return object;
}

void *sl_push_scratch(lua_State *L, size_t count, size_t size) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  sl_check_pool(L, &(sl_pool){.failed = size != 0 && count > PTRDIFF_MAX / size});
  return memset(lua_newuserdatauv(L, count * size, 0), 0, count * size);
}

static void *scratch_for_list(lua_State *L, int *index, size_t size, size_t *count) {
  *index = lua_absindex(L, *index);
  luaL_checktype(L, *index, LUA_TTABLE);
  *count = lua_rawlen(L, *index);
  return sl_push_scratch(L, *count, size);
}

const void **sl_check_objects(lua_State *L, int index, const char *type, size_t *count) {
  const void **objects = scratch_for_list(L, &index, sizeof *objects, count);
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    objects[i] = sl_check_object(L, -1, type);
    lua_pop(L, 1);
  }
  return objects;
}

static void push_entry(lua_State *L, int list, size_t position, int type) {
  if (lua_rawgeti(L, list, (lua_Integer)position + 1) != type) {
    lua_pushfstring(L, "entry %I of the list should be a %s, not a %s", (lua_Integer)position + 1,
                    lua_typename(L, type), luaL_typename(L, -1));
    lua_error(L);
  }
}

const char **sl_check_strings(lua_State *L, int index, size_t *count) {
  const char **strings = scratch_for_list(L, &index, sizeof *strings, count);
  for (size_t i = 0; i < *count; i++) {
    push_entry(L, index, i, LUA_TSTRING);
    strings[i] = lua_tostring(L, -1);
    lua_pop(L, 1);
  }
  return strings;
}

double *sl_check_numbers(lua_State *L, int index, size_t *count) {
  double *numbers = scratch_for_list(L, &index, sizeof *numbers, count);
  for (size_t i = 0; i < *count; i++) {
    push_entry(L, index, i, LUA_TNUMBER);
    numbers[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  return numbers;
}

sl_rows sl_check_rows(lua_State *L, int index, size_t width, sl_pool *holder) {
  sl_rows rows = {0};
  const void **entries = sl_check_objects(L, index, SL_ARRAY, &rows.width);
  if (rows.width != width)
    luaL_error(L, "%I columns expected, got %I", (lua_Integer)width, (lua_Integer)rows.width);
  const double **columns = sl_push_scratch(L, width, sizeof *columns);
  for (size_t i = 0; i < width; i++) {
    const sl_column *column = entries[i];
    if (i > 0 && column->count != rows.count)
      luaL_error(L, "the columns differ in length");
    rows.count = column->count;
    columns[i] = column->values;
    if (holder)
      sl_pool_hold(holder, column);
  }
  lua_remove(L, -2);
  rows.columns = holder ? sl_pool_copy(holder, columns, width, sizeof *columns) : columns;
  if (holder)
    sl_check_pool(L, holder);
  return rows;
}

sl_units sl_check_units(lua_State *L, int index, size_t rows, sl_pool *holder) {
  const sl_column *numbers = sl_check_object(L, index, SL_ARRAY);
  luaL_argcheck(L, numbers->count == rows, index, "one unit a row expected");
  sl_units units = {0, numbers->values};
  for (size_t row = 0; row < rows; row++) {
    luaL_argcheck(L, numbers->values[row] >= 1 && numbers->values[row] <= 0x1p32, index,
                  "units are numbered from 1");
    units.count = sl_max(units.count, (size_t)numbers->values[row]);
  }
  if (holder) {
    sl_pool_hold(holder, numbers);
    sl_check_pool(L, holder);
  }
  return units;
}

sl_groups sl_check_groups(lua_State *L, int index, size_t input_count, sl_pool *holder) {
  index = lua_absindex(L, index);
  const bool listed = lua_istable(L, index);
  size_t *of_input = sl_push_scratch(L, input_count, sizeof *of_input);
  sl_groups groups = {0, of_input};
  for (size_t input = 0; input < input_count; input++) {
    of_input[input] = input;
    if (listed) {
      push_entry(L, index, input, LUA_TNUMBER);
      of_input[input] = (size_t)lua_tointeger(L, -1) - 1;
      lua_pop(L, 1);
    }
    if (of_input[input] >= input_count)
      luaL_error(L, "groups are numbered from 1 to the number of inputs");
    groups.count = sl_max(groups.count, of_input[input] + 1);
  }
  if (holder) {
    groups.of_input = sl_pool_copy(holder, of_input, input_count, sizeof *of_input);
    sl_check_pool(L, holder);
  }
  return groups;
}

size_t sl_check_size(lua_State *L, int index) {
  const lua_Integer size = luaL_checkinteger(L, index);
  luaL_argcheck(L, size >= 0, index, "must not be negative");
  return (size_t)size;
}

/* Arrays come by the million, so they do without a box's room for a message. */
sl_column *sl_push_array(lua_State *L, size_t count) {
  void **holder = push_holder(L, SL_ARRAY, sizeof *holder);
  sl_error error;
  return fill_holder(L, holder, sl_column_new(count, &error), &error);
}

/* The system would grant each column on its own, and kill the process as they were filled. */
static void check_room(lua_State *L, size_t count, size_t rows) {
  const double needed = (double)count * (double)rows * sizeof(double);
  if (needed < 1e8)
    return;
  const double present = sl_usable_memory();
  if (present > 0 && needed > present)
    luaL_error(L, "%I columns of %I rows need %I GB, more memory than this machine has",
               (lua_Integer)count, (lua_Integer)rows, (lua_Integer)(needed / 1e9) + 1);
}

sl_column **sl_new_columns(lua_State *L, sl_pool *pool, size_t count, size_t rows) {
  check_room(L, count, rows);
  sl_error error;
  sl_column **columns = SL_ALLOC(pool, sl_column *, count);
  for (size_t i = 0; i < count && !pool->failed; i++)
    columns[i] = sl_pool_adopt(pool, sl_column_new(rows, &error));
  sl_check_pool(L, pool);
  return columns;
}

void sl_push_columns(lua_State *L, size_t count, sl_column *const *columns) {
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    sl_push_object(L, SL_ARRAY, columns[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

void sl_push_numbers(lua_State *L, size_t count, const double *values) {
  if (!values) {
    lua_pushnil(L);
    return;
  }
  lua_createtable(L, (int)sl_min(count, INT_MAX), 0);
  for (size_t i = 0; i < count; i++) {
    lua_pushnumber(L, values[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

void sl_set_numbers(lua_State *L, const char *key, size_t count, const double *values) {
  sl_push_numbers(L, count, values);
  lua_setfield(L, -2, key);
}

void sl_set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

void sl_set_integer(lua_State *L, const char *key, size_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, key);
}

double sl_number_field(lua_State *L, int index, const char *key, double otherwise) {
  lua_getfield(L, index, key);
  const double value = luaL_optnumber(L, -1, otherwise);
  lua_pop(L, 1);
  return value;
}

size_t sl_size_field(lua_State *L, int index, const char *key, size_t otherwise) {
  const size_t value = lua_getfield(L, index, key) == LUA_TNIL ? otherwise : sl_check_size(L, -1);
  lua_pop(L, 1);
  return value;
}

bool sl_flag_field(lua_State *L, int index, const char *key) {
  lua_getfield(L, index, key);
  const bool value = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

uint64_t sl_seed_field(lua_State *L, int index) {
  lua_getfield(L, index, "seed");
  const uint64_t seed = (uint64_t)luaL_checkinteger(L, -1);
  lua_pop(L, 1);
  return seed;
}
