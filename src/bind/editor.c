/* The line editor. */
#include "term/editor.h"
#include "bind/bind.h"

enum { COMPLETE = 2, CANDIDATES = 3 }; /* places on the stack while a line is read */

static int call_completer(lua_State *L) {
  lua_pushlstring(L, lua_touserdata(L, 2), (size_t)lua_tointeger(L, 3));
  lua_replace(L, 2);
  lua_settop(L, 2);
  lua_call(L, 1, 2);
  return 2;
}

/* No error may jump through readline, so a completer that fails offers nothing. */
static size_t find(void *context, const char *line, size_t cursor) {
  lua_State *L = context;
  lua_settop(L, COMPLETE);
  lua_pushcfunction(L, call_completer);
  lua_pushvalue(L, COMPLETE);
  lua_pushlightuserdata(L, (void *)line);
  lua_pushinteger(L, (lua_Integer)cursor);
  return lua_pcall(L, 3, 2, 0) == LUA_OK ? lua_rawlen(L, CANDIDATES + 1) : 0;
}

static const char *candidate(void *context, size_t position) {
  lua_State *L = context;
  lua_settop(L, CANDIDATES);
  if (!lua_istable(L, CANDIDATES) ||
      lua_rawgeti(L, CANDIDATES, (lua_Integer)position + 1) != LUA_TSTRING)
    return NULL;
  return lua_tostring(L, -1);
}

/* read(prompt, complete): complete(text) gives a list of candidates and the word they replace. */
static int read_line(lua_State *L) {
  const char *prompt = luaL_checkstring(L, 1);
  luaL_checktype(L, COMPLETE, LUA_TFUNCTION);
  lua_pushstring(L, sl_editor_read(prompt, &(sl_completer){find, candidate, L}));
  return 1;
}

static int load_history(lua_State *L) {
  sl_editor_load_history(luaL_optstring(L, 1, NULL));
  return 0;
}

static int remember(lua_State *L) {
  sl_editor_remember(luaL_checkstring(L, 1), luaL_optstring(L, 2, NULL));
  return 0;
}

SL_MODULE(editor) {
  static const luaL_Reg functions[] = {
      {"read", read_line}, {"load_history", load_history}, {"remember", remember}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
