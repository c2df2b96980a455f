/* Which terms to try next, and how much evidence each needs. Candidates differ from a term of the
   expansion in one input, so the basis grows only where the output has shown structure. */
#ifndef SL_CHAOS_CANDIDATES_H
#define SL_CHAOS_CANDIDATES_H

#include "core/models/chaos/expansion.h"

/* The squared t statistic that each of `terms` must reach beside those of `fit`. The less a term
   is expected, the more rivals it was picked from, and the higher its bar. */
sl_status sl_term_bars(const sl_chaos_space *space, const sl_expansion *fit, size_t count,
                       const sl_chaos_term *terms, double *bars, sl_error *error);

typedef struct {
  const double *residuals; /* weighted */
  size_t degree;           /* the highest total degree */
  bool far;                /* whether to look well beyond the terms in use */
} sl_quest;

/* Writes the candidates that match the residuals best. `*count` is the room for them, and then
   their number. */
sl_status sl_find_candidates(const sl_chaos_space *space, const sl_expansion *fit, sl_quest quest,
                             size_t *count, sl_chaos_term *candidates, sl_error *error);

#endif
