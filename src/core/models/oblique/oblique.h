/* A Gaussian process whose kernel also measures distance along a few learnt directions, which need
   not be axes (Vivarelli and Williams, 1999). The features z of features.h have the place

     e = (rates * z, directions z),   and   f = constant + sum of weight_i k(|e - e_i|^2),

   with k(s) = (1 + s / 16)^-8, a stand-in for the Gaussian kernel. */
#ifndef SL_OBLIQUE_H
#define SL_OBLIQUE_H

#include "core/models/features.h"
#include "core/models/parametric.h"

enum { SL_DIRECTIONS = 2 };

/* Its parameters are each input's scaling; the rates; each direction; the constant; the weights;
   and each coordinate of all the centres e_i. */
typedef sl_parametric sl_oblique;

/* Checks the number of parameters, which may come from a file. */
sl_oblique *sl_oblique_new(const sl_inputs *inputs, size_t count, const double *parameters,
                           sl_error *error);

/* NULL if `model` is of another type. */
const sl_oblique *sl_as_oblique(const sl_model *model);

/* `map` holds the rates and the directions. Each feature, and each coordinate, of the `count` rows
   is `stride` from the next. */
void sl_oblique_places(size_t features, const double *map, size_t count, size_t stride,
                       const double *z, double *places);

/* Writes k(s) and, unless NULL, dk/ds, between `count` places and another, whose coordinates are
   `other_stride` apart. */
void sl_oblique_compare(size_t width, size_t count, size_t stride, const double *places,
                        size_t other_stride, const double *other, double *values, double *slopes);

#endif
