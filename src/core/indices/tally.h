/* Running sums of pick-freeze outputs, and the indices that follow from them. The base rows come
   in independent batches, and intervals are the jackknife's over those. */
#ifndef SL_TALLY_H
#define SL_TALLY_H

#include "core/base/job.h"
#include "core/indices/estimators.h"

/* A base row has one output in each slot: a, b, then every pick's run of each further kind. */
typedef struct {
  const sl_estimator *estimator;
  size_t picks, batches;
  bool second;
  unsigned runs; /* the kinds that have slots */
  size_t slots, first_slot[SL_RUN_KINDS];
  size_t pairs;       /* (0, 1), (0, 2), ... (1, 2), ...; none unless `second` */
  double shift, unit; /* the sums are of (y - shift) / unit; the unit is 0 until rows come */
  size_t width;       /* the sums of one batch */
  double *sums;
} sl_tally;

sl_status sl_tally_start(sl_tally *tally, const sl_estimator *estimator, size_t picks,
                         size_t batches, bool second, sl_pool *pool, sl_error *error);

static inline size_t sl_tally_slot(const sl_tally *tally, sl_run_kind kind, size_t pick) {
  return tally->first_slot[kind] + (kind > SL_B ? pick : 0);
}

/* Adds base rows, of which starts[b] .. starts[b + 1] - 1 are batch b's. `outputs` holds one slot
   after another, and is overwritten. A run that is not finite is left out where it is needed.
   This cannot be cancelled, so the sums are never of half a round: keep the rows few. */
sl_status sl_tally_add(sl_tally *tally, const size_t *starts, double *outputs, sl_error *error);

typedef struct {
  double value;
  double margin; /* half the interval's width; NaN with fewer than two batches */
} sl_share;

/* `first` and `total` have room for each pick, and `second` for each pair. Given a `baseline`,
   another model's tally on the same rows, the shares are less that model's. */
void sl_tally_shares(const sl_tally *tally, const sl_tally *baseline, double level, sl_share *first,
                     sl_share *total, sl_share *second);

/* Of all the runs. The kurtosis is about the shift, which is near the mean. */
typedef struct {
  double mean, deviation, kurtosis;
} sl_output_summary;

sl_output_summary sl_tally_summary(const sl_tally *tally);

#endif
