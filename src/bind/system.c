/* The little that Lua's own library lacks about files and the terminal. */
#include "bind/bind.h"

#include <glob.h>
#include <omp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

static int free_matches(lua_State *L) {
  globfree(lua_touserdata(L, 1));
  return 0;
}

/* The paths that match a shell pattern, in order. Folders end in a slash. */
static int match_paths(lua_State *L) {
  const char *pattern = luaL_checkstring(L, 1);
  glob_t *matches = sl_push_scratch(L, 1, sizeof *matches);
  luaL_newmetatable(L, "glob");
  lua_pushcfunction(L, free_matches);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  glob(pattern, GLOB_MARK | GLOB_TILDE, NULL, matches);
  lua_createtable(L, (int)matches->gl_pathc, 0);
  for (size_t i = 0; i < matches->gl_pathc; i++) {
    lua_pushstring(L, matches->gl_pathv[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/* The columns and rows of the terminal on a descriptor; nothing if it is none. */
static int terminal_size(lua_State *L) {
  const int descriptor = (int)luaL_checkinteger(L, 1);
  struct winsize size = {0};
  if (!isatty(descriptor))
    return 0;
  ioctl(descriptor, TIOCGWINSZ, &size);
  lua_pushinteger(L, size.ws_col > 0 ? size.ws_col : 80);
  lua_pushinteger(L, size.ws_row > 0 ? size.ws_row : 24);
  return 2;
}

/* The cells that a code point takes; -1 if the locale cannot print it. */
static int cell_width(lua_State *L) {
  lua_pushinteger(L, wcwidth((wchar_t)luaL_checkinteger(L, 1)));
  return 1;
}

/* Whether this is the job that the terminal on a descriptor is attending to. */
static int in_foreground(lua_State *L) {
  lua_pushboolean(L, tcgetpgrp((int)luaL_checkinteger(L, 1)) == getpgrp());
  return 1;
}

/* Whether any write to the standard output has failed. */
static int output_failed(lua_State *L) {
  lua_pushboolean(L, ferror(stdout));
  return 1;
}

/* random_state(math.random, [state]) returns the generator's state as a string, or restores one. */
static int random_state(lua_State *L) {
  size_t length = 0;
  const char *earlier = luaL_optlstring(L, 2, NULL, &length);
  if (!lua_iscfunction(L, 1) || !lua_getupvalue(L, 1, 1) || lua_type(L, -1) != LUA_TUSERDATA)
    return 0;
  if (earlier && length == lua_rawlen(L, -1))
    memcpy(lua_touserdata(L, -1), earlier, length);
  lua_pushlstring(L, lua_touserdata(L, -1), lua_rawlen(L, -1));
  return 1;
}

/* The size of a regular file; nothing for any other path. */
static int file_size(lua_State *L) {
  struct stat file;
  if (stat(luaL_checkstring(L, 1), &file) != 0 || !S_ISREG(file.st_mode))
    return 0;
  lua_pushinteger(L, file.st_size);
  return 1;
}

/* A regular file's identity, and a text that changes whenever the file does; nothing for any other
   path. */
static int file_stamp(lua_State *L) {
  struct stat file;
  if (stat(luaL_checkstring(L, 1), &file) != 0 || !S_ISREG(file.st_mode))
    return 0;
  lua_pushfstring(L, "%I:%I", (lua_Integer)file.st_dev, (lua_Integer)file.st_ino);
  lua_pushfstring(L, "%I %I %I.%I", (lua_Integer)file.st_ino, (lua_Integer)file.st_size,
                  (lua_Integer)file.st_ctim.tv_sec, (lua_Integer)file.st_ctim.tv_nsec);
  return 2;
}

/* The cores that this process may run on, whatever OMP_NUM_THREADS says. */
static int cores(lua_State *L) {
  lua_pushinteger(L, omp_get_num_procs());
  return 1;
}

SL_MODULE(system) {
  static const luaL_Reg functions[] = {{"glob", match_paths},
                                       {"terminal_size", terminal_size},
                                       {"cell_width", cell_width},
                                       {"file_size", file_size},
                                       {"file_stamp", file_stamp},
                                       {"cores", cores},
                                       {"in_foreground", in_foreground},
                                       {"output_failed", output_failed},
                                       {"random_state", random_state},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_getfield(L, LUA_REGISTRYINDEX, SL_ROOT_KEY);
  lua_setfield(L, -2, "root");
  lua_pushliteral(L, PACKAGE_VERSION);
  lua_setfield(L, -2, "version");
  return 1;
}
