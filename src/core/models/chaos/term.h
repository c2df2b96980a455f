/* A term of a polynomial chaos: a degree for each of a few inputs. */
#ifndef SL_CHAOS_TERM_H
#define SL_CHAOS_TERM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SL_LONGEST_TERM = 8 };

/* For a categorical input, the degree numbers a contrast. */
typedef struct {
  uint32_t input, degree;
} sl_power;

/* {0} is the constant. The powers are in the order of their inputs, and the unused ones zero. */
typedef struct {
  uint32_t length;
  sl_power powers[SL_LONGEST_TERM];
} sl_chaos_term;

/* 0 if the term lacks the input. */
uint32_t sl_term_degree(const sl_chaos_term *term, uint32_t input);

/* A copy with the input's degree set; 0 removes it. There must be room for a new input. */
sl_chaos_term sl_term_with(const sl_chaos_term *term, sl_power power);

/* Sorts the terms, the constant first, and drops repeats. Returns how many are left. */
size_t sl_sort_terms(size_t count, sl_chaos_term *terms);

bool sl_terms_hold(size_t count, const sl_chaos_term *sorted, const sl_chaos_term *term);

bool sl_same_term(const sl_chaos_term *a, const sl_chaos_term *b);

#endif
