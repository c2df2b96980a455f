#include "core/base/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEW = 24, MOST_BITS = 11 };

typedef struct {
  uint64_t key;
  uint32_t position;
} __attribute__((packed)) item;

/* An integer that orders as the double does. */
static uint64_t key_of(double value) {
  if (isnan(value))
    return UINT64_MAX;
  uint64_t bits;
  value += 0.0; /* -0 ties with 0 */
  memcpy(&bits, &value, sizeof bits);
  return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

static void insertion_sort(size_t count, item *items) {
  for (size_t next = 1; next < count; next++) {
    const item moved = items[next];
    size_t place = next;
    for (; place > 0 && items[place - 1].key > moved.key; place--)
      items[place] = items[place - 1];
    items[place] = moved;
  }
}

/* Splits the keys' range into equal buckets and recurses, leaving runs of FEW unsorted. */
static void distribute(size_t count, item *items, item *spare) {
  uint64_t low = UINT64_MAX, high = 0;
  for (size_t i = 0; i < count; i++) {
    low = items[i].key < low ? items[i].key : low;
    high = items[i].key > high ? items[i].key : high;
  }
  if (low == high)
    return;
  const int count_bits = 65 - __builtin_clzll(count), range_bits = 64 - __builtin_clzll(high - low);
  const int bits = count_bits < MOST_BITS ? count_bits : MOST_BITS;
  const int shift = range_bits > bits ? range_bits - bits : 0;
  const size_t buckets = ((high - low) >> shift) + 1;

  uint32_t ends[(1 << MOST_BITS) + 1];
  memset(ends, 0, (buckets + 1) * sizeof *ends);
  for (size_t i = 0; i < count; i++)
    ends[((items[i].key - low) >> shift) + 1]++;
  for (size_t bucket = 1; bucket < buckets; bucket++)
    ends[bucket] += ends[bucket - 1];
  for (size_t i = 0; i < count; i++)
    spare[ends[(items[i].key - low) >> shift]++] = items[i];
  memcpy(items, spare, count * sizeof *items);

  for (size_t bucket = 0, start = 0; bucket < buckets; start = ends[bucket++])
    if (ends[bucket] - start > FEW)
      distribute(ends[bucket] - start, items + start, spare);
}

sl_status sl_order(size_t count, const double *values, uint32_t *order, sl_error *error) {
  if (count > UINT32_MAX)
    return sl_fail(error, SL_INVALID, "cannot sort more than %u values", UINT32_MAX);
  item *items = malloc((2 * count + 1) * sizeof *items);
  if (!items)
    return sl_out_of_memory(error);
  for (size_t i = 0; i < count; i++)
    items[i] = (item){key_of(values[i]), (uint32_t)i};
  if (count > FEW)
    distribute(count, items, items + count);
  insertion_sort(count, items);
  for (size_t i = 0; i < count; i++)
    order[i] = items[i].position;
  free(items);
  return SL_OK;
}

size_t sl_count_at_most(size_t count, const double *sorted, double value) {
  size_t below = 0;
  while (count > 1) {
    const size_t half = count / 2;
    below += sorted[below + half - 1] <= value ? half : 0;
    count -= half;
  }
  return below + (count == 1 && sorted[below] <= value);
}
