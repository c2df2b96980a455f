/* Replacing files. sobolab.files is the module to use. */
#include "bind/bind.h"
#include "io/replacement.h"

#define REPLACEMENT "file being written"

static sl_replacement *check_file(lua_State *L) {
  return (sl_replacement *)sl_check_object(L, 1, REPLACEMENT);
}

static int open_file(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  sl_box *box = sl_push_box(L, REPLACEMENT);
  sl_fill_box(L, box, sl_replacement_open(path, &box->error));
  return 1;
}

static int write_file(lua_State *L) {
  size_t count;
  const char *bytes = luaL_checklstring(L, 2, &count);
  sl_error error;
  sl_check_status(L, sl_replacement_write(check_file(L), bytes, count, &error), &error);
  return 0;
}

static int draft(lua_State *L) {
  lua_pushstring(L, sl_replacement_draft(check_file(L)));
  return 1;
}

static int is_terminal(lua_State *L) {
  lua_pushboolean(L, sl_replacement_is_terminal(check_file(L)));
  return 1;
}

static int commit(lua_State *L) {
  sl_error error;
  sl_check_status(L, sl_replacement_commit(check_file(L), &error), &error);
  return 0;
}

SL_MODULE(files) {
  static const luaL_Reg functions[] = {{"open", open_file}, {"write", write_file},
                                       {"draft", draft},    {"is_terminal", is_terminal},
                                       {"commit", commit},  {NULL, NULL}};
  sl_push_metatable(L, REPLACEMENT);
  lua_getfield(L, -1, "__gc");
  lua_setfield(L, -2, "__close");
  luaL_newlib(L, functions);
  return 1;
}
