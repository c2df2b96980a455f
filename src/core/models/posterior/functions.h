/* A conditioned process as functions. A path is one from the prior, plus the kernel's correction of
   its misfit at the rows (Wilson, Borovitskiy, Terenin, Mostowsky and Deisenroth, 2020). A prior
   path of a product kernel is a random sum of products of prior paths in one input. */
#ifndef SL_POSTERIOR_FUNCTIONS_H
#define SL_POSTERIOR_FUNCTIONS_H

#include "core/models/draws/paths.h"
#include "core/models/posterior/likelihood.h"

/* They come in pairs that mirror each other about the mean. */
enum { SL_PATHS_A_STATE = 4 };

/* `fit` must not have been inverted. */
sl_paths *sl_draw_paths(const sl_conditioned *fit, const sl_link *link, sl_random *stream,
                        sl_error *error);

/* The mean, on the latent scale. */
sl_products *sl_latent_mean(const sl_conditioned *fit, sl_error *error);

#endif
