/* Dense linear algebra, by OpenBLAS on the calling thread. A matrix is stored row after row; a
   set of vectors is a matrix with one vector a row. Of a symmetric or triangular matrix, only the
   lower triangle, a[i * stride + j] for j <= i, is read or written. */
#ifndef SL_LINALG_H
#define SL_LINALG_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces A by L, where A = L L'. False if A is not positive definite. */
bool sl_cholesky(size_t size, double *a, size_t stride);

/* log det (L L') */
double sl_cholesky_log_det(size_t size, const double *l, size_t stride);

/* Replace each of `count` vectors b, of `size` values, by L^-1 b; L'^-1 b; and (L L')^-1 b. */
void sl_solve_lower(size_t size, const double *l, size_t stride, size_t count, double *b);
void sl_solve_upper(size_t size, const double *l, size_t stride, size_t count, double *b);
void sl_cholesky_solve(size_t size, const double *l, size_t stride, size_t count, double *b);

/* Replace L by L^-1, and by (L L')^-1. */
void sl_invert_lower(size_t size, double *l, size_t stride);
void sl_cholesky_invert(size_t size, double *l, size_t stride);

/* out += scale * A A': the dot products of A's `size` rows, each of `length` values. */
void sl_add_row_products(size_t size, size_t length, double scale, const double *a, size_t a_stride,
                         double *out, size_t stride);

/* out += scale * A' A, where A has `length` rows of `size` values. */
void sl_add_column_products(size_t size, size_t length, double scale, const double *a,
                            size_t a_stride, double *out, size_t stride);

/* A borrowed matrix, or its transpose. */
typedef struct {
  const double *values;
  size_t stride;
  bool transposed;
} sl_matrix;

/* out += scale * A B, where A is rows x inner and B is inner x columns, after any transposing. */
void sl_add_product(size_t rows, size_t columns, size_t inner, double scale, sl_matrix a,
                    sl_matrix b, double *out, size_t stride);

/* out += A S, where A and out are rows x size, S is symmetric, and out's stride is `size`. */
void sl_add_symmetric_product(size_t rows, size_t size, const double *a, size_t a_stride,
                              const double *s, size_t stride, double *out);

/* out += scale * A x, where A is rows x columns, after any transposing. */
void sl_add_matrix_vector(size_t rows, size_t columns, double scale, sl_matrix a, const double *x,
                          double *out);

/* Copies the lower triangle to the upper. */
void sl_mirror_lower(size_t size, double *a, size_t stride);

/* The sweep operator (Goodnight, 1979) on a whole square matrix; it is its own inverse. Of a
   covariance matrix, a swept row holds the slopes of the unswept variables on that one. */
void sl_sweep_operator(size_t size, double *matrix, size_t pivot);

#endif
