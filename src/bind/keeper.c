/* Running a program from a forked worker, and the folders that it runs in. */
#include "io/keeper.h"
#include "bind/bind.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_KEPT = 1 << 20, ERRORS_KEPT = 1 << 16, NEARLY_FULL = 1 << 16 };

static int begin(lua_State *L) {
  return sl_keeper_begin() ? 0 : luaL_error(L, "cannot start a worker: %s", strerror(errno));
}

static int dismissed(lua_State *L) {
  lua_pushboolean(L, sl_keeper_dismissed());
  return 1;
}

static void set_text(lua_State *L, const char *key, const char *bytes, size_t length) {
  lua_pushlstring(L, bytes, length);
  lua_setfield(L, -2, key);
}

/* run(words, folder, [timeout]): how the program ended and what it last wrote; or nil and why it
   could not start. */
static int run(lua_State *L) {
  static char output[2 * OUTPUT_KEPT], errors[2 * ERRORS_KEPT];
  sl_launch launch = {.folder = luaL_checkstring(L, 2),
                      .timeout = luaL_optnumber(L, 3, INFINITY),
                      .output = {output, sizeof output, 0},
                      .errors = {errors, sizeof errors, 0}};
  size_t count;
  const char **given = sl_check_strings(L, 1, &count);
  luaL_argcheck(L, count > 0, 1, "a program expected");
  launch.words = memcpy(sl_push_scratch(L, count + 1, sizeof *given), given, count * sizeof *given);
  if (!sl_keeper_run(&launch))
    return luaL_fileresult(L, false, given[0]);
  lua_newtable(L);
  set_text(L, "stdout", output, launch.output.length);
  set_text(L, "stderr", errors, launch.errors.length);
  lua_pushboolean(L, launch.timed_out);
  lua_setfield(L, -2, "timed_out");
  lua_pushboolean(L, launch.cut_short);
  lua_setfield(L, -2, "cut_short");
  if (WIFSIGNALED(launch.status)) {
    lua_pushstring(L, strsignal(WTERMSIG(launch.status)));
    lua_setfield(L, -2, "signal");
  } else {
    sl_set_integer(L, "status", WEXITSTATUS(launch.status));
  }
  return 1;
}

/* real_path(path): the absolute path without links, or nil and why. */
static int real_path(lua_State *L) {
  char resolved[PATH_MAX];
  const char *path = luaL_checkstring(L, 1);
  if (!realpath(path, resolved))
    return luaL_fileresult(L, false, path);
  lua_pushstring(L, resolved);
  return 1;
}

static int is_executable(lua_State *L) {
  lua_pushboolean(L, access(luaL_checkstring(L, 1), X_OK) == 0);
  return 1;
}

static int disk_is_full(lua_State *L) {
  struct statvfs disk;
  lua_pushboolean(L, statvfs(luaL_checkstring(L, 1), &disk) == 0 && disk.f_blocks > 0 &&
                         disk.f_bavail * disk.f_frsize < NEARLY_FULL);
  return 1;
}

/* temporary_folder(prefix): a new private folder, or nil and why. */
static int temporary_folder(lua_State *L) {
  const char *pattern = lua_pushfstring(L, "%sXXXXXX", luaL_checkstring(L, 1));
  const size_t size = strlen(pattern) + 1;
  char *path = memcpy(sl_push_scratch(L, size, 1), pattern, size);
  if (!mkdtemp(path))
    return luaL_fileresult(L, false, pattern);
  lua_pushstring(L, path);
  return 1;
}

/* copy_file(from, to): true, or nil and why. `to` must be new. It takes the modification time of
   `from`, so that a write to it shows however soon it comes. */
static int copy_file(lua_State *L) {
  const char *from = luaL_checkstring(L, 1), *to = luaL_checkstring(L, 2);
  struct stat file;
  const int source = open(from, O_RDONLY | O_CLOEXEC);
  if (source < 0)
    return luaL_fileresult(L, false, from);
  const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  const int copy = fstat(source, &file) == 0 ? open(to, flags, file.st_mode & 0777) : -1;
  ssize_t sent = copy < 0 ? -1 : 1;
  while (sent > 0)
    sent = sendfile(copy, source, NULL, 1 << 30);
  bool copied = sent == 0 && futimens(copy, (struct timespec[]){file.st_atim, file.st_mtim}) == 0;
  if (copy >= 0)
    copied &= close(copy) == 0;
  close(source);
  return luaL_fileresult(L, copied, to);
}

/* modified(path): when a file was last written, as text; nothing if it is absent. */
static int modified(lua_State *L) {
  struct stat file;
  if (stat(luaL_checkstring(L, 1), &file) != 0)
    return 0;
  lua_pushfstring(L, "%I.%I", (lua_Integer)file.st_mtim.tv_sec, (lua_Integer)file.st_mtim.tv_nsec);
  return 1;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place) {
  (void)file, (void)kind, (void)place;
  return remove(path);
}

/* remove_folder(path): true once it is gone, or nil and why. Links are not followed. */
static int remove_folder(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  const bool removed = nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0;
  return luaL_fileresult(L, removed || errno == ENOENT, path);
}

SL_MODULE(keeper) {
  static const luaL_Reg functions[] = {{"begin", begin},
                                       {"dismissed", dismissed},
                                       {"run", run},
                                       {"real_path", real_path},
                                       {"is_executable", is_executable},
                                       {"disk_is_full", disk_is_full},
                                       {"temporary_folder", temporary_folder},
                                       {"copy_file", copy_file},
                                       {"modified", modified},
                                       {"remove_folder", remove_folder},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  sl_set_integer(L, "output_kept", OUTPUT_KEPT);
  return 1;
}
