#include "core/models/chaos/term.h"

#include <stdlib.h>

uint32_t sl_term_degree(const sl_chaos_term *term, uint32_t input) {
  for (size_t k = 0; k < term->length; k++)
    if (term->powers[k].input == input)
      return term->powers[k].degree;
  return 0;
}

sl_chaos_term sl_term_with(const sl_chaos_term *term, sl_power power) {
  sl_chaos_term changed = {0};
  size_t k = 0;
  for (; k < term->length && term->powers[k].input < power.input; k++)
    changed.powers[changed.length++] = term->powers[k];
  if (power.degree > 0)
    changed.powers[changed.length++] = power;
  for (; k < term->length; k++)
    if (term->powers[k].input != power.input)
      changed.powers[changed.length++] = term->powers[k];
  return changed;
}

static int compare_terms(const void *left, const void *right) {
  const sl_chaos_term *a = left, *b = right;
  if (a->length != b->length)
    return a->length < b->length ? -1 : 1;
  for (size_t k = 0; k < a->length; k++) {
    const sl_power p = a->powers[k], q = b->powers[k];
    if (p.input != q.input)
      return p.input < q.input ? -1 : 1;
    if (p.degree != q.degree)
      return p.degree < q.degree ? -1 : 1;
  }
  return 0;
}

bool sl_same_term(const sl_chaos_term *a, const sl_chaos_term *b) {
  return compare_terms(a, b) == 0;
}

size_t sl_sort_terms(size_t count, sl_chaos_term *terms) {
  qsort(terms, count, sizeof *terms, compare_terms);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (kept == 0 || !sl_same_term(&terms[kept - 1], &terms[i]))
      terms[kept++] = terms[i];
  return kept;
}

bool sl_terms_hold(size_t count, const sl_chaos_term *sorted, const sl_chaos_term *term) {
  return bsearch(term, sorted, count, sizeof *sorted, compare_terms) != NULL;
}
