/* Formulas as models, and as the factors of a sum of products. */
#ifndef SL_FORMULA_H
#define SL_FORMULA_H

#include "core/functions/program.h"
#include "core/models/model.h"
#include "core/models/products/basis.h"

/* `code` is the program of the value, and then perhaps that of the gradient. */
sl_model *sl_formula_new(const sl_inputs *inputs, sl_code code, sl_error *error);

/* One factor. Parameters: the programs of its value and of its slope, then its breaks. */
extern const sl_basis_type sl_formula_basis;

/* The factor whose two programs are `code`, with the breaks that integrate it under `law`. Fails
   with SL_NUMERIC if there are none. */
sl_basis *sl_formula_factor(const sl_dist *law, sl_code code, sl_error *error);

#endif
