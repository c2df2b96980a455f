/* A Markov chain on the hyperparameters. It first climbs towards a mode by Adam's steps (Kingma and
   Ba, 2015). Then it follows Langevin's dynamics with momentum, in the BAOAB order (Leimkuhler and
   Matthews, 2013) and with no Metropolis test. Each number's mass is its mean squared gradient,
   which at equilibrium is its mean curvature. */
#ifndef SL_POSTERIOR_CHAIN_H
#define SL_POSTERIOR_CHAIN_H

#include "core/models/posterior/likelihood.h"

typedef struct {
  double *theta, *excess;
  double cost; /* minus the log posterior */
} sl_chain_state;

/* Takes `steps` steps in all, and fills `count` states, which have their room, along the way.
   `wiggly` chooses its start, as in sl_prior_start. */
sl_status sl_run_chain(const sl_evidence *evidence, bool wiggly, size_t steps, sl_random stream,
                       size_t count, sl_chain_state *states, sl_pool *scratch, sl_error *error);

#endif
