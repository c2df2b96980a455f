/* A pool that lasts while it is on the Lua stack, for what an error must not leak. */
#ifndef SL_BIND_POOL_H
#define SL_BIND_POOL_H

#include "bind/bind.h"

static inline sl_pool *sl_push_pool(lua_State *L) {
  sl_box *box = sl_push_box(L, "pool");
  sl_object *owner = sl_fill_box(L, box, sl_object_new(sizeof *owner, &box->error));
  return &owner->pool;
}

/* Makes a pool from sl_push_pool last as long as `holder` too. */
static inline void sl_keep_pool(lua_State *L, const sl_pool *pool, sl_pool *holder) {
  sl_pool_hold(holder, (const char *)pool - offsetof(sl_object, pool));
  sl_check_pool(L, holder);
}

#endif
