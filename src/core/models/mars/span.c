#include "core/models/mars/span.h"

#include "core/base/vector.h"

#include <math.h>

/* Work under about 60 microseconds stays on one thread: on a busy machine, waiting costs more. */
enum { CHUNK = 2560, WORTH_SHARING = 100000 };

sl_status sl_share_work(const sl_job *job, size_t operations, size_t count, sl_unit *run,
                        void *context, sl_error *error) {
  if (operations >= WORTH_SHARING)
    return sl_parallel(job, count, run, context, error);
  sl_pool scratch = {0};
  sl_status status = SL_OK;
  for (size_t unit = 0; unit < count && status == SL_OK; unit++)
    status = run(context, unit, &scratch, error);
  sl_pool_free(&scratch);
  return status;
}

static sl_status standardize(sl_span *span, const double *y, sl_error *error) {
  double reach = 0;
  for (size_t row = 0; row < span->rows; row++) {
    span->target[row] = y[row] - y[0];
    reach = fabs(span->target[row]) > reach ? fabs(span->target[row]) : reach;
  }
  if (reach != 0 && !isnormal(reach))
    return sl_fail(error, SL_INVALID, "the output's range is beyond double precision; rescale it");
  span->scale = reach > 0 ? reach : 1;
  sl_vector_affine(span->rows, 0, 1 / span->scale, span->target, span->target);
  const double offset = sl_vector_mean(span->rows, span->target);
  sl_vector_affine(span->rows, -offset, 1, span->target, span->target);
  span->mean = y[0] + offset * span->scale;
  return SL_OK;
}

sl_status sl_span_start(sl_span *span, size_t rows, const double *y, size_t capacity, sl_pool *pool,
                        sl_error *error) {
  *span = (sl_span){.rows = rows,
                    .count = 1,
                    .capacity = capacity,
                    .columns = SL_ALLOC(pool, double *, capacity),
                    .triangle = SL_ALLOC(pool, double, capacity *capacity),
                    .along = SL_ALLOC(pool, double, capacity),
                    .target = SL_ALLOC(pool, double, rows),
                    .residual = SL_ALLOC(pool, double, rows),
                    .overlaps = SL_ALLOC(pool, double, capacity),
                    .sums = SL_ALLOC(pool, double, capacity *sl_blocks(rows, CHUNK))};
  double *constant = SL_ALLOC(pool, double, rows);
  if (pool->failed)
    return sl_out_of_memory(error);
  if (standardize(span, y, error) != SL_OK)
    return error->status;
  span->triangle[0] = sqrt((double)rows);
  sl_vector_fill(rows, 1 / span->triangle[0], constant);
  span->columns[0] = constant;
  sl_vector_affine(rows, 0, 1, span->target, span->residual);
  span->total = span->unexplained = sl_vector_dot(rows, span->target, span->target);
  return SL_OK;
}

static sl_status measure_chunk(void *context, size_t chunk, sl_pool *scratch, sl_error *error) {
  (void)scratch, (void)error;
  const sl_span *span = context;
  const size_t first = chunk * CHUNK, rows = sl_min(CHUNK, span->rows - first);
  for (size_t k = 0; k < span->count; k++)
    span->sums[chunk * span->capacity + k] =
        sl_vector_dot(rows, span->columns[k] + first, span->columns[span->count] + first);
  return SL_OK;
}

static sl_status subtract_chunk(void *context, size_t chunk, sl_pool *scratch, sl_error *error) {
  (void)scratch, (void)error;
  const sl_span *span = context;
  const size_t first = chunk * CHUNK, rows = sl_min(CHUNK, span->rows - first);
  for (size_t k = span->count; k-- > 0;)
    sl_vector_add_scaled(rows, -span->overlaps[k], span->columns[k] + first,
                         span->columns[span->count] + first);
  return SL_OK;
}

/* One round of classical Gram-Schmidt on the newest column. */
static sl_status orthogonalize(sl_span *span, const sl_job *job, sl_error *error) {
  const size_t chunks = sl_blocks(span->rows, CHUNK), operations = span->rows * span->count / 4;
  if (sl_share_work(job, operations, chunks, measure_chunk, span, error) != SL_OK)
    return error->status;
  sl_vector_fill(span->count, 0, span->overlaps);
  for (size_t chunk = 0; chunk < chunks; chunk++)
    sl_vector_add_scaled(span->count, 1, span->sums + chunk * span->capacity, span->overlaps);
  sl_vector_add_scaled(span->count, 1, span->overlaps,
                       span->triangle + span->count * span->capacity);
  return sl_share_work(job, operations, chunks, subtract_chunk, span, error);
}

sl_status sl_span_add(sl_span *span, double *column, const sl_job *job, sl_error *error) {
  const size_t rows = span->rows, k = span->count;
  double *coordinates = span->triangle + k * span->capacity;
  span->columns[k] = column;
  sl_vector_fill(k, 0, coordinates);
  const double whole = sl_vector_dot(rows, column, column);
  double before, left = whole;
  do { /* again if so much cancelled that rounding would show */
    if (orthogonalize(span, job, error) != SL_OK)
      return error->status;
    before = left;
    left = sl_vector_dot(rows, column, column);
    if (!(left > SL_DEPENDENT * whole))
      return SL_OK;
  } while (left < 0.02 * before);
  coordinates[k] = sqrt(left);
  sl_vector_affine(rows, 0, 1 / coordinates[k], column, column);
  span->along[k] = sl_vector_dot(rows, column, span->residual);
  sl_vector_add_scaled(rows, -span->along[k], column, span->residual);
  span->unexplained = sl_vector_dot(rows, span->residual, span->residual);
  span->count++;
  return SL_OK;
}
