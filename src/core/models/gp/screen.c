#include "core/models/gp/screen.h"

#include "core/base/sort.h"
#include "core/base/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { BINS = 5, MOST_RUNS = 100000 };

static const double CHANCE = 1e-4;

typedef struct {
  const sl_runs *runs;
  sl_screening *screening;
  size_t count;
  double mean, variance;
} look;

static sl_status look_at_input(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  const look *all = context;
  all->screening->explained[input] = all->runs->extents[input].usable ? 0 : -1;
  if (!all->runs->extents[input].usable || all->variance == 0)
    return SL_OK;
  const sl_dist *law = all->runs->data->inputs->laws[input];
  const size_t bins = law->level_count > 0 ? law->level_count : BINS;
  double *x = SL_ALLOC(scratch, double, all->count), edges[BINS - 1];
  double *sums = SL_ALLOC(scratch, double, bins), *sizes = SL_ALLOC(scratch, double, bins);
  if (scratch->failed)
    return sl_out_of_memory(error);
  for (size_t i = 0; i + 1 < BINS; i++)
    edges[i] = sl_dist_quantile(law, (double)(i + 1) / BINS);
  sl_runs_gather(all->runs, input, 0, all->count, x);
  for (size_t run = 0; run < all->count; run++) {
    size_t bin = law->level_count > 0 ? (size_t)x[run] : 0;
    for (size_t i = 0; law->level_count == 0 && i + 1 < BINS; i++)
      bin += x[run] > edges[i];
    sums[bin] += all->runs->y[run] - all->mean;
    sizes[bin]++;
  }
  double chi_squared = 0, freedom = -1;
  for (size_t bin = 0; bin < bins; bin++)
    if (sizes[bin] > 0) {
      chi_squared += sums[bin] * sums[bin] / sizes[bin] / all->variance;
      freedom++;
    }
  all->screening->explained[input] = fmax(chi_squared - freedom, 0) / (double)all->count;
  all->screening->evident[input] = freedom > 0 && chi_squared > gsl_cdf_chisq_Qinv(CHANCE, freedom);
  return SL_OK;
}

sl_status sl_screen(const sl_runs *runs, size_t most, const sl_job *job, sl_pool *pool,
                    sl_screening *screening, sl_error *error) {
  const size_t width = runs->data->x.width, count = sl_min(runs->count, MOST_RUNS);
  *screening = (sl_screening){0, SL_ALLOC(pool, size_t, width), SL_ALLOC(pool, double, width),
                              SL_ALLOC(pool, bool, width)};
  uint32_t *order = SL_ALLOC(pool, uint32_t, width);
  bool *kept = SL_ALLOC(pool, bool, width);
  if (pool->failed)
    return sl_out_of_memory(error);
  look all = {runs, screening, count, sl_vector_mean(count, runs->y),
              sl_vector_variance(count, runs->y)};
  if (sl_parallel(job, width, look_at_input, &all, error) != SL_OK ||
      sl_order(width, screening->explained, order, error) != SL_OK)
    return error->status;
  for (size_t rank = width - sl_min(most, width); rank < width; rank++)
    kept[order[rank]] = runs->extents[order[rank]].usable;
  for (size_t input = 0; input < width; input++)
    if (kept[input])
      screening->inputs[screening->count++] = input;
  return SL_OK;
}
