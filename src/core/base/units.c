#include "core/base/units.h"

#include "core/base/random.h"

#include <string.h>

static bool same_row(sl_rows rows, size_t a, size_t b) {
  for (size_t column = 0; column < rows.width; column++)
    if (rows.columns[column][a] != rows.columns[column][b])
      return false;
  return true;
}

static void hash_rows(sl_rows rows, uint64_t *hashes) {
  for (size_t column = 0; column < rows.width; column++)
    for (size_t row = 0; row < rows.count; row++) {
      const double value = rows.columns[column][row] + 0.0;
      uint64_t bits;
      memcpy(&bits, &value, sizeof bits);
      hashes[row] = sl_mix(hashes[row] + SL_GOLDEN_GAMMA) ^ bits;
    }
}

sl_status sl_number_rows(sl_rows rows, double *numbers, size_t *count, sl_error *error) {
  const size_t size = 2 * rows.count + 1;
  sl_pool scratch = {0};
  uint64_t *hashes = SL_ALLOC(&scratch, uint64_t, rows.count);
  size_t *slots = SL_ALLOC(&scratch, size_t, size); /* a row's position from 1, or 0 */
  const sl_status status = scratch.failed ? sl_out_of_memory(error) : SL_OK;
  *count = 0;
  if (status == SL_OK)
    hash_rows(rows, hashes);
  for (size_t row = 0; row < rows.count && status == SL_OK; row++) {
    size_t slot = sl_mix(hashes[row]) % size;
    while (slots[slot] &&
           !(hashes[slots[slot] - 1] == hashes[row] && same_row(rows, slots[slot] - 1, row)))
      slot = (slot + 1) % size;
    numbers[row] = slots[slot] ? numbers[slots[slot] - 1] : (double)++*count;
    slots[slot] = row + 1;
  }
  sl_pool_free(&scratch);
  return status;
}

size_t sl_number_stars(sl_rows rows, double *numbers) {
  size_t count = 0;
  for (size_t row = 0, base = 0; row < rows.count; row++) {
    size_t moved = 0;
    for (size_t column = 0; column < rows.width && moved < 2; column++)
      moved += rows.columns[column][row] != rows.columns[column][base];
    if (row == 0 || moved > 1) {
      base = row;
      count++;
    }
    numbers[row] = (double)count;
  }
  return count;
}

sl_status sl_deal_folds(size_t rows, sl_units units, size_t folds, size_t most, uint64_t seed,
                        double *fold_of_row, sl_error *error) {
  sl_pool scratch = {0};
  uint32_t *places = SL_ALLOC(&scratch, uint32_t, units.count);
  if (!places)
    return sl_out_of_memory(error);
  sl_random stream = sl_random_stream(seed, 0);
  sl_random_permutation(&stream, units.count, places);
  for (size_t row = 0; row < rows; row++) {
    const size_t place = places[(size_t)units.of_row[row] - 1];
    fold_of_row[row] = place < most ? (double)(place % folds + 1) : 0;
  }
  sl_pool_free(&scratch);
  return SL_OK;
}

void sl_unit_sums(size_t rows, sl_units units, const double *values, double *sums) {
  for (size_t row = 0; row < rows; row++)
    sums[(size_t)units.of_row[row] - 1] += values[row];
}

void sl_unit_means(size_t rows, sl_units units, const double *values, double *means,
                   double *sizes) {
  for (size_t row = 0; row < rows; row++) {
    const size_t unit = (size_t)units.of_row[row] - 1;
    means[unit] += (values[row] - means[unit]) / ++sizes[unit];
  }
}
