/* `require "sobolab"`: finds the Lua files, and returns the public names. */
#include "bind/bind.h"
#include "core/base/setup.h"
#include "io/worker.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The folder that holds lua/ and scripts/: the module's own when uninstalled. */
static const char *push_root(lua_State *L, const char *module) {
  const char *slash = strrchr(module, '/');
  lua_pushlstring(L, module, slash ? (size_t)(slash - module) : 0);
  const char *marker = lua_pushfstring(L, "%s/lua/sobolab/public.lua", lua_tostring(L, -1));
  const bool uninstalled = access(marker, R_OK) == 0;
  lua_pop(L, uninstalled ? 1 : 2);
  return uninstalled ? lua_tostring(L, -1) : lua_pushstring(L, SL_DATA_DIR);
}

static void search_first(lua_State *L, const char *field, const char *pattern) {
  lua_getglobal(L, "package");
  lua_pushfstring(L, "%s;", pattern);
  lua_getfield(L, -2, field);
  lua_concat(L, 2);
  lua_setfield(L, -2, field);
  lua_pop(L, 1);
}

SL_EXPORT int luaopen_sobolab(lua_State *L);
int luaopen_sobolab(lua_State *L) {
  static const char anchor = 0;
  Dl_info self;
  char module[PATH_MAX];
  if (!dladdr(&anchor, &self) || !realpath(self.dli_fname, module))
    return luaL_error(L, "the sobolab module cannot find its own file");
  sl_setup();
  sl_worker_setup();
  const char *root = push_root(L, module);
  search_first(L, "path", lua_pushfstring(L, "%s/lua/?.lua", root));
  search_first(L, "cpath", luaL_gsub(L, module, "sobolab.so", "?.so"));
  lua_pushstring(L, root);
  lua_setfield(L, LUA_REGISTRYINDEX, SL_ROOT_KEY);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "sobolab.public");
  lua_call(L, 1, 1);
  return 1;
}
