#include "core/base/column.h"

sl_column *sl_column_new(size_t count, sl_error *error) {
  sl_column *column = sl_object_new(sizeof *column, error);
  if (!column)
    return NULL;
  column->count = count;
  column->values = SL_ALLOC(&column->object.pool, double, count);
  return sl_object_checked(column, error);
}

sl_status sl_column_set_levels(sl_column *column, size_t count, const char *const *levels,
                               sl_error *error) {
  sl_pool *pool = &column->object.pool;
  const char **copies = SL_ALLOC(pool, const char *, count);
  for (size_t level = 0; level < count && !pool->failed; level++)
    copies[level] = sl_pool_string(pool, levels[level]);
  if (pool->failed)
    return sl_out_of_memory(error);
  column->level_count = count;
  column->levels = copies;
  return SL_OK;
}

void sl_column_share_levels(sl_column *column, const sl_column *other) {
  if (other->level_count > 0)
    sl_pool_hold(&column->object.pool, other);
  column->level_count = other->level_count;
  column->levels = other->levels;
}
