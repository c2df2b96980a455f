/* Fitting a sparse polynomial chaos. */
#ifndef SL_CHAOS_H
#define SL_CHAOS_H

#include "core/models/chaos/expansion.h"
#include "core/models/products/products.h"

enum { SL_MOST_CHAOS_TERMS = 1000 };

typedef struct {
  uint64_t seed;
  double effort;     /* in (0, 1] */
  size_t degree;     /* the highest total degree of a term */
  size_t most_terms; /* the constant included; 0 leaves it to the effort */
  /* The terms of an earlier fit, to solve for without a search, or NULL; and its kind of scale. */
  size_t known_count;
  const sl_chaos_term *known;
  bool curved;
} sl_chaos_options;

/* The best fit so far. It all belongs to the job, and lasts until its next step. */
typedef struct {
  const sl_products *model; /* NULL before the first step */
  size_t count;
  const sl_chaos_term *terms;
  bool curved;
  double error;         /* corrected leave-one-out, as a share of the variance; NaN if not known */
  const sl_column *loo; /* leave-one-out predictions, when done and if they are cheap; or NULL */
} sl_chaos_result;

sl_job *sl_chaos_start(const sl_data *data, const sl_chaos_options *options, sl_error *error);

sl_chaos_result sl_chaos_result_of(const sl_job *job);

#endif
