/* The pick-freeze estimators, each a formula in the moments of a few outputs.

   A, B and C are independent samples of the inputs, and P[Q] is P with the picked inputs from Q. */
#ifndef SL_ESTIMATORS_H
#define SL_ESTIMATORS_H

#include <stdbool.h>
#include <stddef.h>

/* f(A), f(B), f(A[B]), f(B[A]), f(A[C]) and f(C[B]). The first two are the same for every pick. */
typedef enum { SL_A, SL_B, SL_AB, SL_BA, SL_AC, SL_CB, SL_RUN_KINDS } sl_run_kind;

#define SL_RUN(kind) (1U << (kind))

/* Of the outputs less their overall mean. */
typedef struct {
  double mean[SL_RUN_KINDS];
  double product[SL_RUN_KINDS][SL_RUN_KINDS];
} sl_run_moments;

typedef double sl_share_formula(const sl_run_moments *moments);

typedef struct {
  const char *name;
  unsigned runs; /* the kinds that it reads */
  sl_share_formula *first;
  sl_share_formula *total; /* NULL if it gives none */
  bool permutes;           /* B is A with each pick's rows shuffled, so f(B[A]) costs no runs */
  bool salib_pairs;        /* second order by SALib's formula */
} sl_estimator;

/* Ends with an entry that has no name. */
extern const sl_estimator sl_estimators[];

/* NULL for an unknown name. */
const sl_estimator *sl_estimator_named(const char *name);

/* The variance of two kinds of run together. */
double sl_pooled_variance(const sl_run_moments *moments, sl_run_kind x, sl_run_kind y);

#endif
