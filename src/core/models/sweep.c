#include "core/models/sweep.h"

#include "core/base/vector.h"

enum { MOST_CHUNKS = 8, LEAST_BLOCKS = 4, MOST_SUMS = 1 << 22 };

typedef struct {
  const sl_sweep *sweep;
  const sl_job *job;
  size_t first, end, chunks;
  double *sums[MOST_CHUNKS];
} sweeping;

static sl_status add_chunk(void *context, size_t chunk, sl_pool *scratch, sl_error *error) {
  const sweeping *all = context;
  double *work = SL_ALLOC(scratch, double, all->sweep->work_size);
  if (!work)
    return sl_out_of_memory(error);
  for (size_t first = all->first + chunk * SL_SWEEP_BLOCK; first < all->end;
       first += all->chunks * SL_SWEEP_BLOCK) {
    if (sl_job_cancelled(all->job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    all->sweep->add(all->sweep->context, first, sl_min(SL_SWEEP_BLOCK, all->end - first), work,
                    all->sums[chunk]);
  }
  return SL_OK;
}

sl_status sl_sweep_rows(const sl_sweep *sweep, size_t first, size_t count, const sl_job *job,
                        double *sums, sl_error *error) {
  const size_t affordable = sl_min(MOST_CHUNKS, 2 + MOST_SUMS / (sweep->sum_count + 1) / 2 * 2);
  sweeping all = {.sweep = sweep,
                  .job = job,
                  .first = first,
                  .end = first + count,
                  .chunks = sl_min(affordable, sl_blocks(count, LEAST_BLOCKS * SL_SWEEP_BLOCK)),
                  .sums = {sums}};
  sl_pool scratch = {0};
  for (size_t chunk = 1; chunk < all.chunks; chunk++)
    all.sums[chunk] = SL_ALLOC(&scratch, double, sweep->sum_count);
  const sl_status status = scratch.failed ? sl_out_of_memory(error)
                                          : sl_parallel(job, all.chunks, add_chunk, &all, error);
  for (size_t chunk = 1; chunk < all.chunks && status == SL_OK; chunk++)
    sl_vector_add_scaled(sweep->sum_count, 1, all.sums[chunk], sums);
  sl_pool_free(&scratch);
  return status;
}
