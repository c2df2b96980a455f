/* Conditional draws from a tied set, for one block of rows at a time, on one thread. */
#ifndef SL_DRAWER_H
#define SL_DRAWER_H

#include "core/base/random.h"
#include "core/dependence/tied_set.h"

typedef struct sl_drawer sl_drawer;

/* Draws go to `columns`: SL_DRAW_SIZE values a member, a row's donors side by side. A member
   whose column is NULL is not drawn. NULL if the pool fails. */
sl_drawer *sl_drawer_new(const sl_tied_set *set, double *const *columns, sl_pool *pool);

/* Starts on SL_DRAW_ROWS rows of the sample, with no member known. */
void sl_drawer_start(sl_drawer *self, const uint32_t *rows, sl_random *stream);

void sl_drawer_set_known(sl_drawer *self, size_t member, bool known);

/* Brings the columns up to date: the rows' own values where known, and draws elsewhere. */
void sl_drawer_draw(sl_drawer *self, sl_random *stream);

#endif
