/* A sum of ridge functions: a plane, plus units that each bend or step along a direction of their
   own. They follow the oblique kinks, jumps and ridges that one-input factors cannot.

     f = a.z + sum over units of v (sqrt(1 + t^2) - 1) + u t / sqrt(1 + t^2),   t = w.z

   The features z are those of features.h. */
#ifndef SL_RIDGES_H
#define SL_RIDGES_H

#include "core/models/features.h"
#include "core/models/parametric.h"

/* Its parameters are each input's scaling; then the weights: a, and each unit's w, v, u */
typedef sl_parametric sl_ridges;

/* Checks the number of parameters, which may come from a file. */
sl_ridges *sl_ridges_new(const sl_inputs *inputs, size_t count, const double *parameters,
                         sl_error *error);

/* NULL if `model` is of another type. */
const sl_ridges *sl_as_ridges(const sl_model *model);

/* The outputs of a whole block and, unless NULL, their slopes in each weight, laid out as z is. */
void sl_ridge_block(size_t features, size_t units, const double *weights, const double *z,
                    double *outputs, double *jacobian);

#endif
