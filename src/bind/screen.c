/* The screen as Lua sees it. sobolab.screen.app drives this; nothing else should need to. */
#include "term/screen.h"
#include "bind/bind.h"

static void check_open(lua_State *L) {
  if (!sl_screen_is_open())
    luaL_error(L, "the screen is not open");
}

static int is_possible(lua_State *L) {
  lua_pushboolean(L, sl_screen_is_open() || sl_screen_is_possible());
  return 1;
}

/* Returns the descriptor to wait on for keys. */
static int open_screen(lua_State *L) {
  sl_error error;
  sl_check_status(L, sl_screen_open(&error), &error);
  lua_pushinteger(L, sl_screen_descriptor());
  return 1;
}

static int close_screen(lua_State *L) {
  (void)L;
  sl_screen_close();
  return 0;
}

/* Returns the width, the height, and whether everything must be drawn again. */
static int attend(lua_State *L) {
  check_open(L);
  int width = 0, height = 0;
  sl_error error;
  const sl_status status = sl_screen_attend(&width, &height, &error);
  sl_check_status(L, status, &error);
  lua_pushinteger(L, width);
  lua_pushinteger(L, height);
  lua_pushboolean(L, status == SL_DONE);
  return 3;
}

/* show(grid, colored, afresh) */
static int show(lua_State *L) {
  check_open(L);
  sl_screen_show(sl_check_object(L, 1, SL_GRID), lua_toboolean(L, 2), lua_toboolean(L, 3));
  return 0;
}

/* Returns a key's name and the mouse's column and row; nothing if no key waits. */
static int read_key(lua_State *L) {
  check_open(L);
  sl_key key;
  if (!sl_screen_read(&key))
    return 0;
  lua_pushstring(L, key.name);
  lua_pushinteger(L, key.x);
  lua_pushinteger(L, key.y);
  return 3;
}

SL_MODULE(screen) {
  static const luaL_Reg functions[] = {
      {"open", open_screen}, {"close", close_screen},      {"attend", attend}, {"show", show},
      {"read", read_key},    {"is_possible", is_possible}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
