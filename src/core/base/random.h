/* Counter-based random streams. Each unit of work (a tree, a column, a block of rows) derives its
   own stream from the seed, so no result depends on the number of threads. */
#ifndef SL_RANDOM_H
#define SL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t key;
  uint64_t counter; /* set it to jump to any draw */
} sl_random;

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t sl_mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

#define SL_GOLDEN_GAMMA 0x9e3779b97f4a7c15U

/* The seed of a unit of work. */
static inline uint64_t sl_subseed(uint64_t seed, uint64_t unit) {
  return sl_mix(sl_mix(seed + SL_GOLDEN_GAMMA) + (unit + 1) * SL_GOLDEN_GAMMA);
}

static inline sl_random sl_random_stream(uint64_t seed, uint64_t unit) {
  return (sl_random){.key = sl_subseed(seed, unit)};
}

static inline uint64_t sl_random_bits(sl_random *stream) {
  return sl_mix(stream->key + ++stream->counter * SL_GOLDEN_GAMMA);
}

/* The top 52 bits as the midpoint of a cell of (0, 1): never 0 or 1. */
static inline double sl_unit_from_bits(uint64_t bits) {
  const union {
    uint64_t bits;
    double value;
  } one_to_two = {.bits = 0x3ff0000000000000U | bits >> 12};
  return one_to_two.value - (1 - 0x1p-53);
}

static inline double sl_random_unit(sl_random *stream) {
  return sl_unit_from_bits(sl_random_bits(stream));
}

/* An integer in [0, limit). */
static inline size_t sl_random_below(sl_random *stream, size_t limit) {
  return (size_t)(((unsigned __int128)sl_random_bits(stream) * limit) >> 64);
}

double sl_random_normal(sl_random *stream);

/* Fills `order` with a random permutation of 0 .. count - 1. */
void sl_random_permutation(sl_random *stream, size_t count, uint32_t *order);

#endif
