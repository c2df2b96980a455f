/* Stepwise least squares on a matrix of products, by the sweep operator (Goodnight, 1979). */
#ifndef SL_CHAOS_STEPWISE_H
#define SL_CHAOS_STEPWISE_H

#include "core/models/chaos/expansion.h"

typedef struct {
  size_t count;               /* of terms: those to start from, and then the candidates */
  size_t starting;            /* how many to start from; the constant is the first */
  const sl_chaos_term *terms; /* the starting ones sorted */
  const double *bars;         /* the squared t statistic that each needs; NULL to keep them all */
  size_t most;                /* terms in the result */
} sl_stepwise;

/* Adds and drops terms, and writes the fit to `chosen`, which has room for `most`. A term that the
   runs cannot tell from the others is left out. */
sl_status sl_choose_terms(const sl_chaos_space *space, const sl_stepwise *plan,
                          sl_expansion *chosen, sl_error *error);

#endif
