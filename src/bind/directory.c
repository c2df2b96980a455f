/* Making a directory. */
#include "bind/bind.h"

#include <errno.h>
#include <sys/stat.h>

/* make(path): true if it was made or the name is taken; else nil and why, as from io.open. */
static int make(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  return luaL_fileresult(L, mkdir(path, 0777) == 0 || errno == EEXIST, path);
}

SL_MODULE(directory) {
  static const luaL_Reg functions[] = {{"make", make}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
