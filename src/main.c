/* Starts Lua, loads the sobolab module, and hands it the arguments. */
#include "io/limit.h"

#include <lauxlib.h>
#include <libgen.h>
#include <limits.h>
#include <locale.h>
#include <lua.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Libraries read these as they load. OpenBLAS would start threads that we never use. OpenMP's idle
   threads would spin for milliseconds, and it would bind this process, and so its children, to one
   core. Programs that we run get the user's own settings. */
static const struct {
  const char *name, *value;
  bool overrides;
} load_settings[] = {{"OPENBLAS_NUM_THREADS", "1", false},
                     {"GOMP_SPINCOUNT", "20000", false},
                     {"OMP_PROC_BIND", "false", true}};
enum { SETTINGS = sizeof load_settings / sizeof *load_settings };

/* The module is beside the executable. Where /proc is not mounted, the name that it was called by
   has to serve. */
static void find_module_first(lua_State *L, const char *called) {
  char own[PATH_MAX];
  if (!realpath("/proc/self/exe", own) && !realpath(called, own))
    return;
  lua_getglobal(L, "package");
  lua_pushfstring(L, "%s/?.so;", dirname(own));
  lua_getfield(L, -2, "cpath");
  lua_concat(L, 2);
  lua_setfield(L, -2, "cpath");
  lua_pop(L, 1);
}

static void load_module(lua_State *L) {
  const char *given[SETTINGS];
  for (size_t i = 0; i < SETTINGS; i++) {
    given[i] = lua_pushstring(L, getenv(load_settings[i].name));
    setenv(load_settings[i].name, load_settings[i].value, load_settings[i].overrides);
  }
  /* Asks the C searcher alone, so that a user's own sobolab.lua is not taken for the module. */
  if (luaL_dostring(L, "local open, place = package.searchers[3]('sobolab')\n"
                       "if type(open) ~= 'function' then\n"
                       "  error('sobolab.so is not beside the executable; link to that, "
                       "and do not copy it', 0)\n"
                       "end\n"
                       "package.loaded.sobolab = open('sobolab', place)"))
    lua_error(L);
  for (size_t i = 0; i < SETTINGS; i++)
    if (given[i])
      setenv(load_settings[i].name, given[i], true);
    else
      unsetenv(load_settings[i].name);
  lua_pop(L, SETTINGS);
}

static int run(lua_State *L) {
  char *const *arguments = lua_touserdata(L, 1);
  luaL_openlibs(L);
  find_module_first(L, arguments[0]);
  load_module(L);
  if (luaL_dostring(L, "return require('sobolab.ui.cli').main"))
    lua_error(L);
  lua_newtable(L);
  for (int i = 0; arguments[i]; i++) {
    lua_pushstring(L, arguments[i]);
    lua_rawseti(L, -2, i);
  }
  lua_call(L, 1, 1);
  return 1;
}

/* The libraries and the work buffers of one thread take most of this. */
static bool enough_address_space(void) {
  enum { LEAST_MEGABYTES = 400 };
  if (sl_memory_limit() >> 20 >= LEAST_MEGABYTES)
    return true;
  fprintf(stderr,
          "sobolab: the memory limit (ulimit -v or -d) is %zu MB; at least %d MB is needed\n",
          sl_memory_limit() >> 20, LEAST_MEGABYTES);
  return false;
}

int main(int argc, char **argv) {
  (void)argc;
  if (!enough_address_space())
    return EXIT_FAILURE;
  setlocale(LC_CTYPE, ""); /* not LC_NUMERIC: numbers keep their point */
  lua_State *L = luaL_newstate();
  if (!L) {
    fputs("sobolab: not enough memory\n", stderr);
    return EXIT_FAILURE;
  }
  lua_pushcfunction(L, run);
  lua_pushlightuserdata(L, argv);
  int status = EXIT_FAILURE;
  if (lua_pcall(L, 1, 1, 0) == LUA_OK)
    status = (int)lua_tointeger(L, -1);
  else
    fprintf(stderr, "sobolab: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "failed");
  lua_close(L);
  return status;
}
