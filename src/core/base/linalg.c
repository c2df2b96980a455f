/* Fortran stores columns where we store rows, so it sees every matrix transposed. */
#include "core/base/linalg.h"

#include "core/base/vector.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

void dpotrf_(const char *triangle, const int *size, double *a, const int *stride, int *info);
void dlauum_(const char *triangle, const int *size, double *a, const int *stride, int *info);
void dtrtri_(const char *triangle, const char *diagonal, const int *size, double *a,
             const int *stride, int *info);

bool sl_cholesky(size_t size, double *a, size_t stride) {
  int info = 0;
  if (size > 0)
    dpotrf_("U", &(int){(int)size}, a, &(int){(int)stride}, &info);
  return info == 0 && (size == 0 || isfinite(a[(size - 1) * (stride + 1)]));
}

double sl_cholesky_log_det(size_t size, const double *l, size_t stride) {
  double sum = 0;
  for (size_t i = 0; i < size; i++)
    sum += log(l[i * (stride + 1)]);
  return 2 * sum;
}

static void solve(size_t size, const double *l, size_t stride, bool upper, size_t count,
                  double *b) {
  if (size == 0 || count == 0)
    return;
  if (count == 1)
    cblas_dtrsv(CblasRowMajor, CblasLower, upper ? CblasTrans : CblasNoTrans, CblasNonUnit,
                (int)size, l, (int)stride, b, 1);
  else
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, upper ? CblasNoTrans : CblasTrans,
                CblasNonUnit, (int)count, (int)size, 1, l, (int)stride, b, (int)size);
}

void sl_solve_lower(size_t size, const double *l, size_t stride, size_t count, double *b) {
  solve(size, l, stride, false, count, b);
}

void sl_solve_upper(size_t size, const double *l, size_t stride, size_t count, double *b) {
  solve(size, l, stride, true, count, b);
}

void sl_cholesky_solve(size_t size, const double *l, size_t stride, size_t count, double *b) {
  sl_solve_lower(size, l, stride, count, b);
  sl_solve_upper(size, l, stride, count, b);
}

void sl_invert_lower(size_t size, double *l, size_t stride) {
  if (size > 0)
    dtrtri_("U", "N", &(int){(int)size}, l, &(int){(int)stride}, &(int){0});
}

void sl_cholesky_invert(size_t size, double *l, size_t stride) {
  sl_invert_lower(size, l, stride);
  if (size > 0)
    dlauum_("U", &(int){(int)size}, l, &(int){(int)stride}, &(int){0});
}

void sl_add_row_products(size_t size, size_t length, double scale, const double *a, size_t a_stride,
                         double *out, size_t stride) {
  if (size > 0 && length > 0)
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)size, (int)length, scale, a,
                (int)a_stride, 1, out, (int)stride);
}

void sl_add_column_products(size_t size, size_t length, double scale, const double *a,
                            size_t a_stride, double *out, size_t stride) {
  if (size > 0 && length > 0)
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)size, (int)length, scale, a,
                (int)a_stride, 1, out, (int)stride);
}

static enum CBLAS_TRANSPOSE orientation(sl_matrix a) {
  return a.transposed ? CblasTrans : CblasNoTrans;
}

void sl_add_product(size_t rows, size_t columns, size_t inner, double scale, sl_matrix a,
                    sl_matrix b, double *out, size_t stride) {
  if (rows > 0 && columns > 0 && inner > 0)
    cblas_dgemm(CblasRowMajor, orientation(a), orientation(b), (int)rows, (int)columns, (int)inner,
                scale, a.values, (int)a.stride, b.values, (int)b.stride, 1, out, (int)stride);
}

void sl_add_symmetric_product(size_t rows, size_t size, const double *a, size_t a_stride,
                              const double *s, size_t stride, double *out) {
  if (rows > 0 && size > 0)
    cblas_dsymm(CblasRowMajor, CblasRight, CblasLower, (int)rows, (int)size, 1, s, (int)stride, a,
                (int)a_stride, 1, out, (int)size);
}

void sl_add_matrix_vector(size_t rows, size_t columns, double scale, sl_matrix a, const double *x,
                          double *out) {
  if (rows > 0 && columns > 0)
    cblas_dgemv(CblasRowMajor, orientation(a), (int)(a.transposed ? columns : rows),
                (int)(a.transposed ? rows : columns), scale, a.values, (int)a.stride, x, 1, 1, out,
                1);
}

void sl_mirror_lower(size_t size, double *a, size_t stride) {
  for (size_t i = 0; i < size; i++)
    for (size_t j = 0; j < i; j++)
      a[j * stride + i] = a[i * stride + j];
}

void sl_sweep_operator(size_t size, double *matrix, size_t pivot) {
  double *pivot_row = matrix + pivot * size;
  const double inverse = 1 / pivot_row[pivot];
  pivot_row[pivot] = 1;
  sl_vector_affine(size, 0, inverse, pivot_row, pivot_row);
  for (double *row = matrix; row < matrix + size * size; row += size)
    if (row != pivot_row) {
      const double factor = row[pivot];
      row[pivot] = 0;
      sl_vector_add_scaled(size, -factor, pivot_row, row);
    }
}
