/* The types of boxed paths and draws. */
#ifndef SL_BIND_DRAWS_H
#define SL_BIND_DRAWS_H

#include "bind/bind.h"

#define SL_PATHS "paths"
#define SL_DRAWS "draws"

/* Sets a field of the table on top to a list of arrays, with a gap for each NULL. */
void sl_set_columns(lua_State *L, const char *key, size_t count, sl_column *const *columns);

#endif
