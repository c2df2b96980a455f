/* `require "sobolab"`: finds the Lua files, and returns the public names. */
#include "bind/bind.h"
#include "core/base/setup.h"
#include "io/resources.h"
#include "io/worker.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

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
  sl_unbind_thread();
  sl_worker_setup(); /* first: an OpenMP build of OpenBLAS sets OpenMP's count with its own */
  sl_setup();
  const char *root = dirname(module); /* lua/ and scripts/ are beside the module */
  search_first(L, "path", lua_pushfstring(L, "%s/lua/?.lua", root));
  search_first(L, "cpath", lua_pushfstring(L, "%s/?.so", root));
  lua_pushstring(L, root);
  lua_setfield(L, LUA_REGISTRYINDEX, SL_ROOT_KEY);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "sobolab.public");
  lua_call(L, 1, 1);
  return 1;
}
