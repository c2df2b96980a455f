#include "core/indices/links.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { DEGREE = 3, BLOCK = 16 };

/* The chance that a column which is independent of all others gets a link. */
static const double FALSE_LINK = 0.01;

typedef struct {
  sl_rows ranks;
  sl_column *const *links;
  double *features; /* DEGREE orthonormal vectors a column, of which the last may be 0 */
  size_t *degrees;
  double least[DEGREE * DEGREE + 1]; /* the least link that counts, by degrees of freedom */
} linking;

/* Gram-Schmidt on 1, u, u^2, u^3. A column with k values has only k - 1 such polynomials. */
static size_t fill_features(size_t count, const double *ranks, double *features) {
  for (size_t degree = 0; degree < DEGREE; degree++) {
    double *next = features + degree * count;
    sl_vector_affine(count, -0.5, 1 / (double)count, ranks, next);
    if (degree > 0)
      sl_vector_multiply(count, next, next - count, next);
    sl_vector_affine(count, -sl_vector_mean(count, next), 1, next, next);
    for (const double *earlier = features; earlier < next; earlier += count)
      sl_vector_add_scaled(count, -sl_vector_dot(count, earlier, next), earlier, next);
    const double length = sqrt(sl_vector_dot(count, next, next));
    sl_vector_affine(count, 0, length > 1e-9 ? 1 / length : 0, next, next);
    if (length <= 1e-9)
      return degree;
  }
  return DEGREE;
}

static sl_status link_block(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const linking *self = context;
  const size_t count = self->ranks.count, first = unit * BLOCK;
  const size_t end = sl_min(first + BLOCK, self->ranks.width), stride = DEGREE * end;
  double *products = SL_ALLOC(scratch, double, DEGREE *BLOCK *stride);
  if (!products)
    return sl_out_of_memory(error);
  sl_add_product(DEGREE * (end - first), stride, count, 1,
                 (sl_matrix){self->features + DEGREE * first * count, count, false},
                 (sl_matrix){self->features, count, true}, products, stride);
  for (size_t j = first; j < end; j++)
    for (size_t k = 0; k < j; k++) {
      double link = 0;
      for (size_t degree = 0; degree < DEGREE; degree++) {
        const double *row = products + (DEGREE * (j - first) + degree) * stride + DEGREE * k;
        link += sl_vector_dot(DEGREE, row, row);
      }
      /* On few rows, the correlation of the ranks alone is the more powerful test. */
      const double linear = products[DEGREE * (j - first) * stride + DEGREE * k];
      const bool counts = link > self->least[self->degrees[j] * self->degrees[k]] ||
                          linear * linear > self->least[1];
      link = counts ? link : 0;
      self->links[j]->values[k] = self->links[k]->values[j] = link;
    }
  return SL_OK;
}

sl_status sl_find_links(const sl_job *job, sl_rows ranks, sl_column *const *links,
                        sl_error *error) {
  sl_pool pool = {0};
  linking self = {.ranks = ranks, .links = links};
  self.features = SL_ALLOC(&pool, double, DEGREE *ranks.width *ranks.count);
  self.degrees = SL_ALLOC(&pool, size_t, ranks.width);
  for (size_t j = 0; j < ranks.width && !pool.failed; j++)
    self.degrees[j] =
        fill_features(ranks.count, ranks.columns[j], self.features + DEGREE * j * ranks.count);
  /* Between independent columns, n times the link is chi-squared. */
  for (int freedom = 1; freedom <= DEGREE * DEGREE; freedom++)
    self.least[freedom] =
        gsl_cdf_chisq_Qinv(FALSE_LINK / (double)ranks.width, freedom) / (double)ranks.count;
  const sl_status status =
      pool.failed ? sl_out_of_memory(error)
                  : sl_parallel(job, sl_blocks(ranks.width, BLOCK), link_block, &self, error);
  sl_pool_free(&pool);
  return status;
}
