/* Preloaded by the tests to make allocations fail. It is also a Lua module, whose one function
   `fail(k, lua)` fails the k-th allocation from now: Lua's own, or else anyone else's. It returns
   how many there were since its last call. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct lua_State lua_State;
typedef void *allocator(void *context, void *block, size_t old_size, size_t size);

static atomic_long count, doomed;
static atomic_bool of_lua;
static _Thread_local bool in_lua __attribute__((tls_model("initial-exec")));
static allocator *lua_allocator;

/* Lua collects garbage and asks again, so it is refused twice. */
static bool refused(void) {
  if (in_lua != of_lua)
    return false;
  const long number = ++count;
  if (doomed == 0 || number < doomed || number > doomed + of_lua)
    return false;
  errno = ENOMEM;
  return true;
}

#define NEXT(result, name, ...)                                                                    \
  static result (*next)(__VA_ARGS__);                                                              \
  if (!next)                                                                                       \
  next = dlsym(RTLD_NEXT, name)

void *malloc(size_t size) {
  NEXT(void *, "malloc", size_t);
  return refused() ? NULL : next(size);
}

void *calloc(size_t items, size_t size) {
  NEXT(void *, "calloc", size_t, size_t);
  return refused() ? NULL : next(items, size);
}

void *realloc(void *block, size_t size) {
  NEXT(void *, "realloc", void *, size_t);
  return size > 0 && refused() ? NULL : next(block, size);
}

static void *allocate_for_lua(void *context, void *block, size_t old_size, size_t size) {
  in_lua = true;
  block = lua_allocator(context, block, old_size, size);
  in_lua = false;
  return block;
}

/* Weak, since shells that inherit the preloading have no Lua. */
#define FROM_LUA __attribute__((weak))
FROM_LUA allocator *lua_getallocf(lua_State *L, void **context);
FROM_LUA void lua_setallocf(lua_State *L, allocator *function, void *context);
FROM_LUA long long luaL_checkinteger(lua_State *L, int index);
FROM_LUA int lua_toboolean(lua_State *L, int index);
FROM_LUA void lua_pushinteger(lua_State *L, long long value);

int fail(lua_State *L) {
  if (!lua_allocator) {
    void *context;
    lua_allocator = lua_getallocf(L, &context);
    lua_setallocf(L, allocate_for_lua, context);
  }
  doomed = luaL_checkinteger(L, 1);
  of_lua = lua_toboolean(L, 2);
  lua_pushinteger(L, atomic_exchange(&count, 0));
  return 1;
}
