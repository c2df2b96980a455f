/* Waiting for the worker, for signals and for descriptors; and Ctrl-C inside a user's Lua code. */
#include "bind/bind.h"
#include "io/signals.h"

#include <math.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

#define RAISE_KEY "sobolab.raise_interrupt"

/* The coroutine that is running, so that a signal can hook it. */
static lua_State *_Atomic running;

static bool in_library(lua_State *L, lua_Debug *frame) {
  lua_getinfo(L, "S", frame);
  lua_getfield(L, LUA_REGISTRYINDEX, SL_ROOT_KEY);
  const size_t length = lua_rawlen(L, -1);
  const bool inside = frame->source[0] == '@' &&
                      strncmp(frame->source + 1, lua_tostring(L, -1), length) == 0 &&
                      strncmp(frame->source + 1 + length, "/lua/", 5) == 0;
  lua_pop(L, 1);
  return inside;
}

void sl_check_interrupt(lua_State *L) {
  if (sl_pending_interrupt()) {
    lua_getfield(L, LUA_REGISTRYINDEX, RAISE_KEY);
    lua_call(L, 0, 0);
  }
}

/* Raises at every instruction of the user's code, so that no pcall can swallow the interrupt. The
   library is left to clean up, and stops at its own checkpoints, unless the user insists. */
static void interrupt_hook(lua_State *L, lua_Debug *frame) {
  if (!sl_pending_interrupt()) {
    lua_sethook(L, NULL, 0, 0);
  } else if (!in_library(L, frame) || sl_take_insistence()) {
    sl_check_interrupt(L);
  }
}

static void hook_running(void) {
  if (running && sl_pending_interrupt())
    lua_sethook(running, interrupt_hook, LUA_MASKCOUNT, 1);
}

static int forget_running(lua_State *L) {
  (void)L;
  running = NULL;
  return 0;
}

/* catch(raise): installs the signal handlers. `raise` raises the interrupt as an error. */
static int catch_signals(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  lua_setfield(L, LUA_REGISTRYINDEX, RAISE_KEY);
  lua_newuserdatauv(L, 0, 0); /* collected when the state closes */
  luaL_newmetatable(L, "signal guard");
  lua_pushcfunction(L, forget_running);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  luaL_ref(L, LUA_REGISTRYINDEX);
  running = L;
  sl_catch_signals(hook_running);
  return 0;
}

/* coroutine.resume, which is the upvalue, keeping track of who runs. */
static int tracked_resume(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTHREAD);
  running = lua_tothread(L, 1);
  hook_running();
  lua_pushvalue(L, 1); /* stays below the call, so the coroutine outlives `running` */
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_rotate(L, 1, 2);
  const int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
  running = L;
  hook_running();
  return status == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

static int track(lua_State *L) {
  lua_settop(L, 1);
  lua_pushcclosure(L, tracked_resume, 1);
  return 1;
}

/* wait([seconds], [descriptors]) returns the set of descriptors that can be read. It also returns
   when the worker ends a turn or a signal arrives. */
static int wait_for_event(lua_State *L) {
  const double seconds = luaL_optnumber(L, 1, INFINITY);
  size_t count = 0;
  const double *descriptors = lua_isnoneornil(L, 2) ? NULL : sl_check_numbers(L, 2, &count);
  struct pollfd *polled = sl_push_scratch(L, count + 1, sizeof *polled);
  for (size_t i = 0; i <= count; i++)
    polled[i] = (struct pollfd){i < count ? (int)descriptors[i] : sl_wake_descriptor(), POLLIN, 0};
  poll(polled, count + 1, seconds > 1e6 ? -1 : (int)ceil(fmax(seconds, 0) * 1000));
  if (polled[count].revents)
    sl_wake_drain();
  lua_newtable(L);
  for (size_t i = 0; i < count; i++)
    if (polled[i].revents) {
      lua_pushboolean(L, true);
      lua_rawseti(L, -2, polled[i].fd);
    }
  return 1;
}

static int pending(lua_State *L) {
  lua_pushinteger(L, sl_pending_interrupt());
  return sl_pending_interrupt() != 0;
}

static int clear(lua_State *L) {
  (void)L;
  sl_clear_interrupt();
  return 0;
}

static int take(lua_State *L) {
  static const char *const names[] = {"resize", "continue", "child", NULL};
  static const int numbers[] = {SIGWINCH, SIGCONT, SIGCHLD};
  lua_pushboolean(L, sl_take_signal(numbers[luaL_checkoption(L, 1, NULL, names)]));
  return 1;
}

static int now(lua_State *L) {
  lua_pushnumber(L, omp_get_wtime());
  return 1;
}

SL_MODULE(events) {
  static const luaL_Reg functions[] = {{"catch", catch_signals},
                                       {"track", track},
                                       {"wait", wait_for_event},
                                       {"pending", pending},
                                       {"clear", clear},
                                       {"take", take},
                                       {"now", now},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, SIGINT);
  lua_setfield(L, -2, "SIGINT");
  return 1;
}
