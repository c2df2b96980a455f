/* One input's factor of the product kernel. With r the distance between two warped values,

     k = constant + smooth (1 + r^2 / 96)^-16
         + (matern5 (1 + r + r^2 / 3) + matern3 (1 + r) + matern1) exp(-r)

   and the five weights sum to 1. The constant lets the process be additive or ignore the input;
   the rest mix a stand-in for the Gaussian kernel with those of Matern 5/2, 3/2 and 1/2. Between
   categories, k is 1 if they are the same and the constant if not. */
#ifndef SL_GP_AXIS_H
#define SL_GP_AXIS_H

#include "core/models/products/basis.h"
#include "core/models/scale.h"

enum { SL_BENDS = 3 };

/* What is learnt of an axis. */
enum {
  SL_SHARE,   /* log (smooth / constant) */
  SL_RATE,    /* the warp is exp(rate) (u + sum of bend * its shape), with u on the input's scale */
  SL_MATERN5, /* log (matern5 / smooth), and so on */
  SL_MATERN3,
  SL_MATERN1,
  SL_FIRST_BEND,
  SL_TRAITS = SL_FIRST_BEND + SL_BENDS
};

typedef struct {
  size_t input;
  size_t part; /* of the process */
  bool categorical;
  sl_scale scale;
  double traits[SL_TRAITS];
  size_t learnt; /* how many of the traits, from the first, the search may change */
} sl_gp_axis;

typedef struct {
  double constant, smooth, matern5, matern3, matern1;
} sl_mixture;

sl_mixture sl_gp_axis_mixture(const sl_gp_axis *axis);

/* The length scale of the smooth kernel, in the input's units, at the middle of its scale. */
double sl_gp_axis_length(const sl_gp_axis *axis);

/* Values of an input, made ready for the kernel: SL_PLACE_ROWS rows, `stride` apart. */
enum { SL_WARPED, SL_GROWTH, SL_DECAY, SL_FIRST_SHAPE, SL_PLACE_ROWS = SL_FIRST_SHAPE + SL_BENDS };
typedef struct {
  double *values;
  size_t stride;
} sl_places;

static inline double *sl_place_row(sl_places places, size_t row) {
  return places.values + row * places.stride;
}

static inline sl_places sl_places_from(sl_places places, size_t first) {
  return (sl_places){places.values + first, places.stride};
}

/* Fills the places whose first row holds `count` values of the input. */
void sl_gp_axis_place(const sl_gp_axis *axis, size_t count, sl_places places);

/* out[i * stride + j] *= k(a[i], b[j]) */
void sl_gp_axis_multiply(const sl_gp_axis *axis, size_t a_count, sl_places a, size_t b_count,
                         sl_places b, double *out, size_t stride);

/* out[trait * places.stride + j] = product[j] * d log k(row, j) / d trait, for each learnt trait.
 */
void sl_gp_axis_differentiate(const sl_gp_axis *axis, const sl_mixture *mixture, sl_places places,
                              size_t row, size_t count, const double *product, double *out);

/* A factor k(x, centre) for each centre. Parameters: the scale, the traits, then the centres. */
extern const sl_basis_type sl_kernel_basis;

/* For a numeric axis. */
sl_basis *sl_gp_axis_basis(const sl_gp_axis *axis, size_t count, const double *centres,
                           sl_error *error);

#endif
