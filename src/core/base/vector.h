/* Operations on arrays of doubles, through the vector kernels. `out` may be the input itself. */
#ifndef SL_VECTOR_H
#define SL_VECTOR_H

#include <stddef.h>

void sl_vector_fill(size_t count, double value, double *out);

/* out = offset + scale * x */
void sl_vector_affine(size_t count, double offset, double scale, const double *x, double *out);

/* out += scale * x */
void sl_vector_add_scaled(size_t count, double scale, const double *x, double *out);

/* out = x * y */
void sl_vector_multiply(size_t count, const double *x, const double *y, double *out);

double sl_vector_dot(size_t count, const double *x, const double *y);

/* Both keep their digits when the values lie far from 0. The variance divides by `count`. */
double sl_vector_mean(size_t count, const double *x);
double sl_vector_variance(size_t count, const double *x);

void sl_vector_exp(size_t count, const double *x, double *out);
void sl_vector_log(size_t count, const double *x, double *out);
void sl_vector_sin(size_t count, const double *x, double *out);
void sl_vector_cos(size_t count, const double *x, double *out);
void sl_vector_pow(size_t count, const double *x, const double *power, double *out);

#endif
