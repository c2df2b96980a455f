/* A set of terms with their least-squares fit, and the passes over the runs that it takes. */
#ifndef SL_CHAOS_EXPANSION_H
#define SL_CHAOS_EXPANSION_H

#include "core/models/chaos/term.h"
#include "core/models/products/basis.h"
#include "core/models/runs.h"

/* What terms are made from, and the first `rows` runs to fit them to. */
typedef struct {
  const sl_runs *runs;
  const sl_job *job;
  size_t rows, width;
  const sl_basis **bases; /* orthonormal, for each input; NULL for one that is of no use */
  bool curved;            /* whether any scale is */
} sl_chaos_space;

typedef struct {
  size_t count;
  sl_chaos_term *terms; /* sorted, from the constant */
  double *coefficients;
  double *inverse; /* of the terms' matrix of products, count x count */
} sl_expansion;

/* Builds each input's factors, up to `degree`. They belong to `pool`. */
sl_status sl_chaos_space_of(const sl_runs *runs, size_t degree, bool may_curve, const sl_job *job,
                            sl_pool *pool, sl_chaos_space *space, sl_error *error);

/* For each input, where its factors start in a list of all those that `terms` use, and then the
   length of that list. NULL if the pool fails. */
size_t *sl_factor_starts(const sl_chaos_space *space, size_t count, const sl_chaos_term *terms,
                         sl_pool *pool);

/* Adds the weighted products of the terms, and of y after them, to a lower triangle. */
sl_status sl_term_products(const sl_chaos_space *space, size_t count, const sl_chaos_term *terms,
                           double *products, sl_error *error);

/* Each run's weighted residual and, unless `predictions` is NULL, its leave-one-out prediction. */
sl_status sl_expansion_residuals(const sl_chaos_space *space, const sl_expansion *fit,
                                 double *residuals, double *predictions, sl_error *error);

/* Adds to scores[stem * starts[width] + factor] the sum of residual * stem * factor. */
sl_status sl_score_products(const sl_chaos_space *space, size_t count, const sl_chaos_term *stems,
                            const size_t *starts, const double *residuals, double *scores,
                            sl_error *error);

#endif
