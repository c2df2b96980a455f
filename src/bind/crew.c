/* Forked workers. Members are numbered from 1. */
#include "io/crew.h"
#include "bind/bind.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#define CREW "crew"

static sl_crew *check_crew(lua_State *L, size_t *member) {
  sl_crew *crew = (sl_crew *)sl_check_object(L, 1, CREW);
  *member = sl_check_size(L, 2) - 1;
  luaL_argcheck(L, *member < sl_crew_size(crew), 2, "no such member");
  return crew;
}

/* new(size, gentle): gentle workers are asked to end, and the others are killed. */
static int new_crew(lua_State *L) {
  const size_t size = sl_check_size(L, 1);
  luaL_argcheck(L, size <= 1024, 1, "at most 1024 expected");
  const int last_signal = lua_toboolean(L, 2) ? SIGTERM : SIGKILL;
  sl_box *box = sl_push_box(L, CREW);
  sl_fill_box(L, box, sl_crew_new(size, last_signal, &box->error));
  return 1;
}

/* start(crew, member, silent, work): the worker calls work(member), which cannot yield. */
static int start(lua_State *L) {
  size_t member;
  sl_crew *crew = check_crew(L, &member);
  luaL_checktype(L, 4, LUA_TFUNCTION);
  lua_settop(L, 4);
  const pid_t worker = sl_crew_fork(crew, member, lua_toboolean(L, 3));
  if (worker != 0)
    return worker > 0 ? 0 : luaL_error(L, "cannot start a worker: %s", strerror(errno));
  lua_pushvalue(L, 2);
  const bool failed = lua_pcall(L, 1, 0, 0) != LUA_OK;
  const char *problem = lua_isstring(L, -1) ? lua_tostring(L, -1) : "a worker failed";
  sl_crew_leave(crew, member, failed ? problem : NULL);
}

static int claim(lua_State *L) {
  size_t member;
  sl_crew *crew = check_crew(L, &member);
  lua_pushinteger(L, (lua_Integer)sl_crew_claim(crew, member));
  return 1;
}

/* reap(crew, member): nothing while it runs, then a table that says how it ended. */
static int reap(lua_State *L) {
  size_t member;
  sl_crew *crew = check_crew(L, &member);
  sl_departure departure;
  if (!sl_crew_reap(crew, member, &departure))
    return 0;
  lua_newtable(L);
  sl_set_integer(L, "task", departure.task);
  lua_pushstring(L, *departure.problem ? departure.problem : NULL);
  lua_setfield(L, -2, "problem");
  if (WIFSIGNALED(departure.status)) {
    sl_set_integer(L, "signal", WTERMSIG(departure.status));
    lua_pushstring(L, strsignal(WTERMSIG(departure.status)));
    lua_setfield(L, -2, "cause");
  } else {
    sl_set_integer(L, "status", WEXITSTATUS(departure.status));
  }
  return 1;
}

SL_MODULE(crew) {
  static const luaL_Reg functions[] = {
      {"new", new_crew}, {"start", start}, {"claim", claim}, {"reap", reap}, {NULL, NULL}};
  sl_push_metatable(L, CREW);
  lua_getfield(L, -1, "__gc");
  lua_setfield(L, -2, "__close");
  luaL_newlib(L, functions);
  return 1;
}
