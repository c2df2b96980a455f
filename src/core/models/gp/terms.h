#ifndef SL_GP_TERMS_H
#define SL_GP_TERMS_H

#include "core/models/gp/posterior.h"
#include "core/models/products/products.h"

/* One factor a level: the kernel between that level and each. NULL if `scratch` fails, too. */
sl_basis *sl_gp_level_basis(const sl_gp_axis *axis, size_t levels, sl_pool *scratch,
                            sl_error *error);

/* The posterior mean as a model of the output: a term for each part and each run of `fit`. */
sl_products *sl_posterior_model(const sl_process *process, const sl_posterior *fit,
                                sl_error *error);

#endif
