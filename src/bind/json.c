/* Lua values to JSON and back, through Jansson. It takes a failed allocation for a fault in the
   text, or overlooks it, so its allocations are watched. */
#include "bind/pool.h"
#include "io/signals.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 100, KEYS_OF = 2, LONG_TEXT = 1 << 20 };

static bool was_refused;

static void *watched_malloc(size_t size) {
  void *block = malloc(size);
  was_refused |= !block;
  return block;
}

static void drop_json(void *json) {
  json_decref(json);
}

static void check_depth(lua_State *L, int depth) {
  if (depth > DEEPEST)
    luaL_error(L, "the value is nested more than %d deep", DEEPEST);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
}

/* Hands `child` to an object under `key`, or to a list, so that an error cannot leak it. */
static json_t *attach(lua_State *L, json_t *parent, const char *key, json_t *child) {
  if (key ? json_object_set_new(parent, key, child) : json_array_append_new(parent, child))
    luaL_error(L, "JSON needs text in UTF-8, and enough memory");
  return child;
}

static json_t *from_number(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

static void add_column(lua_State *L, json_t *list, const sl_column *column) {
  for (size_t row = 0; row < column->count; row++) {
    const double value = column->values[row];
    const bool is_level = value >= 0 && value < (double)column->level_count;
    attach(L, list, NULL,
           is_level ? json_string(column->levels[(size_t)value]) : from_number(value));
  }
}

static void add_value(lua_State *L, json_t *parent, const char *key, int depth);

static void add_table(lua_State *L, json_t *parent, const char *key, int depth) {
  const int table = lua_gettop(L), keys = table + 1;
  lua_pushvalue(L, KEYS_OF);
  lua_pushvalue(L, table);
  lua_call(L, 1, 1);
  const bool is_object = lua_istable(L, keys);
  json_t *node = attach(L, parent, key, is_object ? json_object() : json_array());
  const lua_Integer count = (lua_Integer)lua_rawlen(L, is_object ? keys : table);
  for (lua_Integer i = 1; i <= count; i++) {
    is_object ? (void)lua_rawgeti(L, keys, i) : lua_pushinteger(L, i);
    const char *name = is_object ? luaL_checkstring(L, -1) : NULL;
    lua_pushvalue(L, -1);
    lua_rawget(L, table);
    add_value(L, node, name, depth + 1);
    lua_settop(L, keys);
  }
}

/* Adds the value on top of the stack. */
static void add_value(lua_State *L, json_t *parent, const char *key, int depth) {
  check_depth(L, depth);
  const int type = lua_type(L, -1);
  if (type == LUA_TNIL)
    attach(L, parent, key, json_null());
  else if (type == LUA_TBOOLEAN)
    attach(L, parent, key, json_boolean(lua_toboolean(L, -1)));
  else if (lua_isinteger(L, -1))
    attach(L, parent, key, json_integer(lua_tointeger(L, -1)));
  else if (type == LUA_TNUMBER)
    attach(L, parent, key, from_number(lua_tonumber(L, -1)));
  else if (type == LUA_TSTRING)
    attach(L, parent, key, json_stringn(lua_tostring(L, -1), lua_rawlen(L, -1)));
  else if (type == LUA_TTABLE)
    add_table(L, parent, key, depth);
  else if (sl_test_object(L, -1, SL_ARRAY))
    add_column(L, attach(L, parent, key, json_array()), sl_test_object(L, -1, SL_ARRAY));
  else
    luaL_error(L, "JSON cannot hold a %s", lua_typename(L, type));
}

/* encode(value, keys_of, indent): keys_of(table) lists an object's keys, and is nil for a list. */
static int encode(lua_State *L) {
  const size_t flags = JSON_ENCODE_ANY | JSON_INDENT(sl_check_size(L, 3));
  sl_pool *pool = sl_push_pool(L);
  json_t *holder = json_array();
  sl_pool_defer(pool, drop_json, holder);
  sl_check_pool(L, pool);
  lua_pushvalue(L, 1);
  add_value(L, holder, NULL, 0);
  was_refused = false;
  char *text = json_dumps(json_array_get(holder, 0), flags);
  pool->failed |= !text || was_refused;
  sl_pool_defer(pool, free, text);
  sl_check_pool(L, pool);
  json_array_clear(holder);
  lua_pushstring(L, text);
  return 1;
}

static void push_json(lua_State *L, json_t *json, int depth, bool is_long) {
  check_depth(L, depth);
  const char *key;
  json_t *member;
  if (json_is_object(json)) {
    lua_newtable(L);
    json_object_foreach(json, key, member) {
      if (json_is_null(member))
        continue;
      push_json(L, member, depth + 1, is_long);
      lua_setfield(L, -2, key);
    }
  } else if (json_is_array(json)) {
    lua_newtable(L);
    for (size_t i = 0; i < json_array_size(json); i++) {
      if (is_long)
        sl_check_interrupt(L);
      push_json(L, json_array_get(json, i), depth + 1, is_long);
      lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
  } else if (json_is_string(json)) {
    lua_pushlstring(L, json_string_value(json), json_string_length(json));
  } else if (json_is_integer(json)) {
    lua_pushinteger(L, json_integer_value(json));
  } else if (json_is_boolean(json)) {
    lua_pushboolean(L, json_is_true(json));
  } else {
    lua_pushnumber(L, json_is_null(json) ? NAN : json_real_value(json));
  }
}

typedef struct {
  const char *text;
  size_t length;
  bool is_long; /* a short text is read even while interrupted work cleans up */
} unread;

/* An interrupt looks like the end of the text. */
static size_t read_more(void *buffer, size_t room, void *context) {
  unread *rest = context;
  const size_t count = rest->is_long && sl_pending_interrupt() ? 0 : sl_min(room, rest->length);
  memcpy(buffer, rest->text, count);
  rest->text += count;
  rest->length -= count;
  return count;
}

static int decode(lua_State *L) {
  unread rest;
  rest.text = luaL_checklstring(L, 1, &rest.length);
  rest.is_long = rest.length > LONG_TEXT;
  sl_pool *pool = sl_push_pool(L);
  json_error_t problem;
  was_refused = false;
  json_t *json = json_load_callback(read_more, &rest, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
  pool->failed |= was_refused;
  sl_pool_defer(pool, drop_json, json);
  sl_check_pool(L, pool);
  if (rest.is_long)
    sl_check_interrupt(L);
  if (!json)
    return luaL_error(L, "line %d, column %d: %s", problem.line, problem.column, problem.text);
  push_json(L, json, 0, rest.is_long);
  sl_pool_free(pool);
  return 1;
}

SL_MODULE(json) {
  static const luaL_Reg functions[] = {{"encode", encode}, {"decode", decode}, {NULL, NULL}};
  json_set_alloc_funcs(watched_malloc, free);
  luaL_newlib(L, functions);
  return 1;
}
