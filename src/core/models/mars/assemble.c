/* Turns the terms that pruning kept into a sum of products, with one basis for each input used. */
#include "core/models/mars/forward.h"
#include "core/models/products/hinge.h"
#include "core/models/products/levels.h"

#include <string.h>

typedef struct {
  size_t count;
  const sl_mars_term **parts; /* each stands for its last factor */
  sl_factor *factors;         /* and where that factor went */
} factor_uses;

/* Adds the factor to a basis's parameters unless it is there, and returns its index. */
static uint32_t place_factor(const sl_mars_term *part, size_t width, double *parameters,
                             size_t *count) {
  const double hinge[] = {part->knot, part->side};
  const double *wanted = part->subset ? part->subset : hinge;
  double *table = parameters + 1;
  uint32_t index = 0;
  memcpy(table + *count * width, wanted, width * sizeof *table);
  while (memcmp((const void *)(table + index * width), wanted, width * sizeof *table) != 0)
    index++;
  *count += index == *count;
  return index;
}

/* Makes basis number `position`, for the input of use `first`, and ticks off that input's uses. */
static sl_basis *make_basis(const sl_inputs *inputs, factor_uses uses, size_t first,
                            size_t position, sl_pool *scratch, sl_error *error) {
  const sl_mars_term *example = uses.parts[first];
  const size_t levels = inputs->laws[example->input]->level_count, width = levels ? levels : 2;
  double *parameters = SL_ALLOC(scratch, double, 1 + (uses.count - first) * width);
  if (!parameters) {
    sl_out_of_memory(error);
    return NULL;
  }
  parameters[0] = levels ? (double)levels : example->scale;
  size_t count = 0;
  for (size_t use = first; use < uses.count; use++)
    if (uses.parts[use] && uses.parts[use]->input == example->input) {
      uses.factors[use] =
          (sl_factor){(uint32_t)position, place_factor(uses.parts[use], width, parameters, &count)};
      uses.parts[use] = NULL;
    }
  return sl_basis_new(levels ? &sl_levels_basis : &sl_hinge_basis, 1 + count * width, parameters,
                      error);
}

static sl_products *assemble(const sl_forward *pass, const double *standardized, sl_pool *scratch,
                             sl_error *error) {
  const sl_span *span = &pass->span;
  size_t room = 0;
  for (size_t term = 0; term < span->count; term++)
    room += pass->terms[term]->degree;
  factor_uses uses = {0, SL_ALLOC(scratch, const sl_mars_term *, room),
                      SL_ALLOC(scratch, sl_factor, room)};
  const sl_basis **bases = SL_ALLOC(scratch, const sl_basis *, room);
  size_t *input_of_basis = SL_ALLOC(scratch, size_t, room);
  double *coefficients = SL_ALLOC(scratch, double, span->count);
  size_t *starts = SL_ALLOC(scratch, size_t, span->count);
  sl_terms terms = {.intercept = span->mean + span->scale * standardized[0],
                    .bases = bases,
                    .input_of_basis = input_of_basis,
                    .coefficients = coefficients,
                    .starts = starts,
                    .factors = uses.factors};
  for (size_t term = 1; term < span->count && !scratch->failed; term++) {
    if (standardized[term] == 0)
      continue;
    for (const sl_mars_term *part = pass->terms[term]; part->parent; part = part->parent)
      uses.parts[uses.count++] = part;
    coefficients[terms.term_count++] = span->scale * standardized[term];
    starts[terms.term_count] = uses.count;
  }
  for (size_t use = 0; use < uses.count && !scratch->failed; use++) {
    if (!uses.parts[use])
      continue;
    input_of_basis[terms.basis_count] = uses.parts[use]->input;
    sl_basis *basis = make_basis(pass->data->inputs, uses, use, terms.basis_count, scratch, error);
    if (!basis)
      return NULL;
    bases[terms.basis_count++] = sl_pool_adopt(scratch, basis);
  }
  if (!scratch->failed)
    return sl_products_new(pass->data->inputs, &terms, error);
  sl_out_of_memory(error);
  return NULL;
}

sl_products *sl_mars_assemble(const sl_forward *pass, const double *coefficients, sl_error *error) {
  sl_pool scratch = {0};
  sl_products *model = assemble(pass, coefficients, &scratch, error);
  sl_pool_free(&scratch);
  return model;
}
