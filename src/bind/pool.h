/* A pool that lasts while it is on the Lua stack, for what an error must not leak. */
#ifndef SL_BIND_POOL_H
#define SL_BIND_POOL_H

#include "bind/bind.h"

static inline sl_pool *sl_push_pool(lua_State *L) {
  sl_box *box = sl_push_box(L, "pool");
  sl_object *owner = sl_fill_box(L, box, sl_object_new(sizeof *owner, &box->error));
  return &owner->pool;
}

#endif
