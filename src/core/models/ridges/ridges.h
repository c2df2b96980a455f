/* A sum of ridge functions: a plane, plus units that each bend or step along a direction of their
   own. They follow the oblique kinks, jumps and ridges that one-input factors cannot.

     f = a.z + sum over units of v (sqrt(1 + t^2) - 1) + u t / sqrt(1 + t^2),   t = w.z

   The features z are 1, each numeric input standardised, and one indicator for each level. */
#ifndef SL_RIDGES_H
#define SL_RIDGES_H

#include "core/models/model.h"

/* An input's feature is (x - centre) * scale, compressed by asinh if `tamed` is not 0. */
enum { SL_RIDGE_CENTRE, SL_RIDGE_SCALE, SL_RIDGE_TAMED, SL_RIDGE_SCALING };

typedef struct {
  sl_model model;
  size_t parameter_count;
  const double *parameters; /* each input's scaling; then the weights: a, and each unit's w, v, u */
} sl_ridges;

/* Checks the number of parameters, which may come from a file. */
sl_ridges *sl_ridges_new(const sl_inputs *inputs, size_t count, const double *parameters,
                         sl_error *error);

/* NULL if `model` is of another type. */
const sl_ridges *sl_as_ridges(const sl_model *model);

enum { SL_RIDGE_BLOCK = 128 };

size_t sl_ridge_feature_count(const sl_inputs *inputs);

/* Writes feature k of row first + i to z[k * SL_RIDGE_BLOCK + i], for one block of rows. */
void sl_ridge_features(const sl_inputs *inputs, const double *scaling, sl_rows rows, size_t first,
                       double *z);

/* The outputs of a whole block and, unless NULL, their slopes in each weight, laid out as z is. */
void sl_ridge_block(size_t features, size_t units, const double *weights, const double *z,
                    double *outputs, double *jacobian);

#endif
