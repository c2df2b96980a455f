#include "core/models/data.h"

#include "core/base/random.h"

#include <math.h>

static sl_status check_column(const sl_column *column, const char *name, size_t count,
                              size_t level_count, sl_error *error) {
  if (column->count != count)
    return sl_fail(error, SL_INVALID, "%s has %zu rows, and the output %zu", name, column->count,
                   count);
  for (size_t row = 0; row < count; row++) {
    const double value = column->values[row];
    if (!isfinite(value))
      return sl_fail(error, SL_INVALID, "%s is missing or infinite in row %zu", name, row + 1);
    if (level_count > 0 && !(value >= 0 && value < (double)level_count && value == floor(value)))
      return sl_fail(error, SL_INVALID, "%s is not one of its categories in row %zu", name,
                     row + 1);
  }
  return SL_OK;
}

sl_data *sl_data_new(const sl_inputs *inputs, const sl_column *const *x, const sl_column *y,
                     sl_error *error) {
  if (y->count > UINT32_MAX) {
    sl_fail(error, SL_INVALID, "a fit takes at most %u rows", UINT32_MAX);
    return NULL;
  }
  sl_status status = check_column(y, "the output", y->count, 0, error);
  for (size_t input = 0; input < inputs->count && status == SL_OK; input++)
    status = check_column(x[input], inputs->names[input], y->count,
                          inputs->laws[input]->level_count, error);
  sl_data *data = status == SL_OK ? sl_object_new(sizeof *data, error) : NULL;
  if (!data)
    return NULL;
  sl_pool *pool = &data->object.pool;
  const double **columns = SL_ALLOC(pool, const double *, inputs->count);
  for (size_t input = 0; input < inputs->count && columns; input++) {
    sl_pool_hold(pool, x[input]);
    columns[input] = x[input]->values;
  }
  sl_pool_hold(pool, y);
  data->inputs = sl_pool_hold(pool, inputs);
  data->x = (sl_rows){y->count, inputs->count, columns};
  data->y = y->values;
  return sl_object_checked(data, error);
}

static const double *gather(sl_pool *pool, const double *values, size_t count,
                            const uint32_t *rows) {
  double *chosen = SL_ALLOC(pool, double, count);
  for (size_t i = 0; i < count && chosen; i++)
    chosen[i] = values[rows[i]];
  return chosen;
}

static sl_data *copy_rows(const sl_data *data, size_t count, const uint32_t *rows,
                          sl_error *error) {
  sl_data *part = sl_object_new(sizeof *part, error);
  if (!part)
    return NULL;
  sl_pool *pool = &part->object.pool;
  const double **columns = SL_ALLOC(pool, const double *, data->x.width);
  for (size_t input = 0; input < data->x.width && columns; input++)
    columns[input] = gather(pool, data->x.columns[input], count, rows);
  part->inputs = sl_pool_hold(pool, data->inputs);
  part->x = (sl_rows){count, data->x.width, columns};
  part->y = gather(pool, data->y, count, rows);
  return sl_object_checked(part, error);
}

sl_data *sl_data_subsample(const sl_data *data, size_t most, uint64_t seed, sl_error *error) {
  if (data->x.count <= most)
    return sl_retain(data);
  sl_pool scratch = {0};
  uint32_t *rows = SL_ALLOC(&scratch, uint32_t, most);
  if (!rows) {
    sl_out_of_memory(error);
    return NULL;
  }
  sl_random stream = sl_random_stream(seed, 0);
  for (size_t row = 0, chosen = 0; chosen < most; row++)
    if (sl_random_below(&stream, data->x.count - row) < most - chosen)
      rows[chosen++] = (uint32_t)row;
  sl_data *part = copy_rows(data, most, rows, error);
  sl_pool_free(&scratch);
  return part;
}
