/* Splitting a product kernel into a sum of smaller ones, along the graph of the inputs that
   interact (Muehlenstaedt, Roustant, Carraro and Kuhnt, 2012). */
#ifndef SL_GP_SPLIT_H
#define SL_GP_SPLIT_H

#include "core/models/gp/posterior.h"

typedef struct {
  size_t count;      /* the axes */
  double *strengths; /* of each pair: the variance of all the effects that hold both */
  double *means;     /* of each axis's kernel */
} sl_interactions;

/* Measures them in the posterior mean of a process of one part, and allocates from `pool`. */
sl_status sl_find_interactions(const sl_process *process, const sl_posterior *fit, sl_pool *pool,
                               sl_interactions *found, sl_error *error);

/* Makes a part of each clique of pairs stronger than `least`, and one of the axes in none. `split`
   has room for `room` axes; it is left with no parts if the graph needs more, or is complete. */
sl_status sl_split_process(const sl_process *process, const sl_interactions *graph, double least,
                           size_t room, sl_process *split, sl_error *error);

#endif
