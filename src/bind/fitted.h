/* What the results of fitting jobs share. */
#ifndef SL_BIND_FITTED_H
#define SL_BIND_FITTED_H

#include "bind/bind.h"
#include "core/models/products/products.h"

/* Pushes {handle, loo}. `loo` may be NULL; a NULL model raises an error. */
static inline void sl_push_fitted(lua_State *L, const sl_products *model, const sl_column *loo) {
  if (!model)
    luaL_error(L, "the fit has not begun");
  lua_newtable(L);
  sl_push_object(L, SL_MODEL, model);
  lua_setfield(L, -2, "handle");
  if (loo) {
    sl_push_object(L, SL_ARRAY, loo);
    lua_setfield(L, -2, "loo");
  }
}

#endif
