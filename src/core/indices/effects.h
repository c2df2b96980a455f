/* Conditional means of a sum of products at given rows, under independent inputs. */
#ifndef SL_EFFECTS_H
#define SL_EFFECTS_H

#include "core/models/products/products.h"

/* For each group g, fills main[g] with E[f | x_g] - E f, whose mean square is V S_g. Any entry
   may be NULL. */
sl_status sl_effects(const sl_products *model, sl_groups groups, sl_rows rows, double *const *main,
                     const sl_job *job, sl_error *error);

/* The first-order ANOVA of `model`: its mean plus all main effects, the nearest additive model. */
sl_products *sl_additive_part(const sl_products *model, sl_error *error);

#endif
