/* A link in Lua is {low, high, values}. */
#ifndef SL_BIND_LINK_H
#define SL_BIND_LINK_H

#include "bind/bind.h"
#include "core/models/link.h"

void sl_push_link(lua_State *L, const sl_link *link);

/* Its values last while they are on the stack. */
sl_link sl_check_link(lua_State *L, int index);

#endif
