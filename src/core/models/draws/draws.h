/* Many functions of the same inputs, each a constant plus a weighted sum of paths. Immutable. */
#ifndef SL_DRAWS_H
#define SL_DRAWS_H

#include "core/models/draws/paths.h"

/* The paths are numbered through all the sources. Draw d has the paths and weights from starts[d]
   up to starts[d + 1]. */
typedef struct {
  size_t count;
  const double *constants;
  const size_t *starts, *paths;
  const double *weights;
} sl_path_sums;

typedef struct {
  sl_object object;
  const sl_inputs *inputs;
  size_t source_count, path_count;
  const sl_paths *const *sources;
  const size_t *const *positions; /* of each source's inputs among `inputs` */
  const bool *used;               /* for each input: does any draw depend on it? */
  sl_path_sums sums;
  double row_seconds; /* roughly what all the draws take for one row */
} sl_draws;

/* Checks and copies `sums`. Each source's inputs are found among `inputs` by name. */
sl_draws *sl_draws_new(const sl_inputs *inputs, size_t source_count, const sl_paths *const *sources,
                       const sl_path_sums *sums, sl_error *error);

/* One draw's values, from `size` values of each path in turn. */
void sl_draws_combine(const sl_draws *draws, size_t draw, size_t size, const double *of_paths,
                      double *out);

/* Writes draw d at row i to out[d * rows.count + i], on the calling thread. */
sl_status sl_draws_predict(const sl_draws *draws, sl_rows rows, double *out, sl_error *error);

/* The same on all threads, to one array a draw. `job` is polled for cancelling. */
sl_status sl_draws_evaluate(const sl_draws *draws, sl_rows rows, double *const *out,
                            const sl_job *job, sl_error *error);

#endif
