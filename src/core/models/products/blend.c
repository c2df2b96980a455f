#include "core/models/products/blend.h"

sl_products *sl_blend(const sl_inputs *inputs, double intercept, size_t count,
                      const sl_products *const *parts, const double *weights, sl_error *error) {
  size_t basis_count = 0, term_count = 0, factor_count = 0;
  for (size_t part = 0; part < count; part++) {
    basis_count += parts[part]->terms.basis_count;
    term_count += parts[part]->terms.term_count;
    factor_count += parts[part]->terms.starts[parts[part]->terms.term_count];
  }
  sl_pool scratch = {0};
  const sl_basis **bases = SL_ALLOC(&scratch, const sl_basis *, basis_count);
  size_t *input_of_basis = SL_ALLOC(&scratch, size_t, basis_count);
  double *coefficients = SL_ALLOC(&scratch, double, term_count);
  size_t *starts = SL_ALLOC(&scratch, size_t, term_count + 1);
  sl_factor *factors = SL_ALLOC(&scratch, sl_factor, factor_count);
  sl_terms all = {intercept, 0, bases, input_of_basis, 0, coefficients, starts, factors};

  sl_status status = scratch.failed ? sl_out_of_memory(error) : SL_OK;
  for (size_t part = 0; part < count && status == SL_OK; part++) {
    const sl_terms *terms = &parts[part]->terms;
    const size_t first_factor = starts[all.term_count];
    all.intercept += weights[part] * terms->intercept;
    for (size_t i = 0; i < terms->starts[terms->term_count]; i++)
      factors[first_factor + i] =
          (sl_factor){terms->factors[i].basis + (uint32_t)all.basis_count, terms->factors[i].index};
    for (size_t term = 0; term < terms->term_count; term++) {
      coefficients[all.term_count++] = weights[part] * terms->coefficients[term];
      starts[all.term_count] = first_factor + terms->starts[term + 1];
    }
    for (size_t basis = 0; basis < terms->basis_count && status == SL_OK; basis++) {
      bases[all.basis_count] = terms->bases[basis];
      status = sl_find_input(inputs, parts[part]->model.inputs->names[terms->input_of_basis[basis]],
                             &input_of_basis[all.basis_count++], error);
    }
  }
  sl_products *blend = status == SL_OK ? sl_products_new(inputs, &all, error) : NULL;
  sl_pool_free(&scratch);
  return blend;
}
