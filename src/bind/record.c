/* The file under a record. These bypass the stream's buffer and position, which forks share. */
#include "bind/bind.h"
#include "io/log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static int check_descriptor(lua_State *L) {
  const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  luaL_argcheck(L, stream->closef, 1, "the record is closed");
  return fileno(stream->f);
}

/* prepare(file): true if it is a regular file, now ready for appending. */
static int prepare(lua_State *L) {
  const int descriptor = check_descriptor(L);
  struct stat file;
  lua_pushboolean(L, fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) &&
                         fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 &&
                         fcntl(descriptor, F_SETFL, O_APPEND) == 0);
  return 1;
}

/* append(file, line, sync): true, or nil and the cause. */
static int append(lua_State *L) {
  size_t length;
  const char *line = luaL_checklstring(L, 2, &length);
  const bool written = sl_log_append(check_descriptor(L), line, length, lua_toboolean(L, 3));
  return luaL_fileresult(L, written, NULL);
}

/* read(file, offset): some bytes from there on, none at the end; or nil and the cause. */
static int read_from(lua_State *L) {
  char bytes[1 << 16];
  const ssize_t count =
      sl_log_read(check_descriptor(L), bytes, sizeof bytes, luaL_checkinteger(L, 2));
  if (count < 0)
    return luaL_fileresult(L, false, NULL);
  lua_pushlstring(L, bytes, (size_t)count);
  return 1;
}

/* reserve(file, bytes): true, or nil and the cause. */
static int reserve(lua_State *L) {
  return luaL_fileresult(L, sl_log_reserve(check_descriptor(L), sl_check_size(L, 2)), NULL);
}

/* lock(file, byte, "own" | "share" | "free"), on one byte of a lock file: false if another process
   is in the way; nil and the cause if it cannot be locked at all. */
static int lock(lua_State *L) {
  static const char *const names[] = {"own", "share", "free", NULL};
  static const short types[] = {F_WRLCK, F_RDLCK, F_UNLCK};
  struct flock byte = {.l_type = types[luaL_checkoption(L, 3, NULL, names)],
                       .l_whence = SEEK_SET,
                       .l_start = luaL_checkinteger(L, 2),
                       .l_len = 1};
  const bool granted = fcntl(check_descriptor(L), F_SETLK, &byte) == 0;
  if (!granted && errno != EAGAIN && errno != EACCES)
    return luaL_fileresult(L, false, NULL);
  lua_pushboolean(L, granted);
  return 1;
}

SL_MODULE(record) {
  static const luaL_Reg functions[] = {{"prepare", prepare}, {"append", append},
                                       {"read", read_from},  {"reserve", reserve},
                                       {"lock", lock},       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
