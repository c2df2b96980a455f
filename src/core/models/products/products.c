#include "core/models/products/products.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"

#include <math.h>

size_t sl_products_block(const sl_products *model) {
  const size_t cached_values = 16384;
  return 16 *
         sl_min(sl_max(cached_values / (16 * model->factor_count + 1), 1), SL_LARGEST_BLOCK / 16);
}

void sl_products_factors(const sl_products *model, sl_rows rows, size_t first, size_t count,
                         double *out) {
  for (size_t b = 0; b < model->terms.basis_count; b++) {
    const sl_basis *basis = model->terms.bases[b];
    basis->type->values(basis, count, rows.columns[model->terms.input_of_basis[b]] + first,
                        out + model->offsets[b] * count);
  }
}

SL_KERNEL(sum_terms, (const sl_products *model, const double *values, size_t count, double *out),
          (model, values, count, out)) {
  const sl_terms *terms = &model->terms;
  double sum[SL_LARGEST_BLOCK], product[SL_LARGEST_BLOCK];
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    sum[i] = 0;
  for (size_t term = 0; term < terms->term_count; term++) {
    const sl_factor *factor = terms->factors + terms->starts[term];
    const sl_factor *const end = terms->factors + terms->starts[term + 1];
    const double *so_far = values + sl_factor_number(model, *factor) * count;
    while (++factor < end) {
      const double *next = values + sl_factor_number(model, *factor) * count;
#pragma omp simd
      for (size_t i = 0; i < count; i++)
        product[i] = so_far[i] * next[i];
      so_far = product;
    }
    const double coefficient = terms->coefficients[term];
#pragma omp simd
    for (size_t i = 0; i < count; i++)
      sum[i] += coefficient * so_far[i];
  }
  const double intercept = terms->intercept;
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    out[i] = intercept + sum[i];
}

static sl_status predict(const sl_model *self, sl_rows rows, double *outputs, sl_error *error) {
  const sl_products *model = (const sl_products *)self;
  const size_t block = sl_min(sl_products_block(model), rows.count);
  sl_pool scratch = {0};
  double *values = SL_ALLOC(&scratch, double, model->factor_count *block);
  if (!values)
    return sl_out_of_memory(error);
  for (size_t first = 0; first < rows.count; first += block) {
    const size_t count = sl_min(block, rows.count - first);
    sl_products_factors(model, rows, first, count, values);
    sum_terms(model, values, count, outputs + first);
  }
  sl_pool_free(&scratch);
  return SL_OK;
}

/* The product rule, with the products before and after each factor. */
static void add_term_gradient(const sl_products *model, size_t term, const double *values,
                              const double *slopes, size_t count, double *before, size_t stride,
                              double *gradient) {
  const sl_factor *factors = model->terms.factors + model->terms.starts[term];
  const size_t length = model->terms.starts[term + 1] - model->terms.starts[term];
  sl_vector_fill(count, model->terms.coefficients[term], before);
  for (size_t k = 1; k < length; k++)
    sl_vector_multiply(count, before + (k - 1) * count,
                       values + sl_factor_number(model, factors[k - 1]) * count,
                       before + k * count);
  double after[SL_LARGEST_BLOCK];
  sl_vector_fill(count, 1, after);
  for (size_t k = length; k-- > 0;) {
    const size_t at = sl_factor_number(model, factors[k]) * count;
    double *sum = gradient + sl_factor_input(model, factors[k]) * stride;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
      sum[i] += before[k * count + i] * slopes[at + i] * after[i];
      after[i] *= values[at + i];
    }
  }
}

static sl_status gradient(const sl_model *self, sl_rows rows, double *out, sl_error *error) {
  const sl_products *model = (const sl_products *)self;
  const size_t block = sl_min(sl_products_block(model), rows.count);
  sl_pool scratch = {0};
  double *values = SL_ALLOC(&scratch, double, model->factor_count *block);
  double *slopes = SL_ALLOC(&scratch, double, model->factor_count *block);
  double *before = SL_ALLOC(&scratch, double, model->longest_term *block);
  const sl_status status = scratch.failed ? sl_out_of_memory(error) : SL_OK;
  sl_vector_fill(rows.count * rows.width, 0, out);
  for (size_t first = 0; first < rows.count && status == SL_OK; first += block) {
    const size_t count = sl_min(block, rows.count - first);
    sl_products_factors(model, rows, first, count, values);
    for (size_t b = 0; b < model->terms.basis_count; b++)
      sl_basis_slopes(model->terms.bases[b], count,
                      rows.columns[model->terms.input_of_basis[b]] + first,
                      slopes + model->offsets[b] * count);
    for (size_t term = 0; term < model->terms.term_count; term++)
      add_term_gradient(model, term, values, slopes, count, before, rows.count, out + first);
  }
  sl_pool_free(&scratch);
  return status;
}

static const sl_model_type products_type = {"products", predict, gradient};

const sl_products *sl_as_products(const sl_model *model) {
  return model->type == &products_type ? (const sl_products *)model : NULL;
}

/* Sorts a term's factors by input. False if one is unknown, or two share an input. */
static bool order_term(const sl_terms *terms, sl_factor *factors, size_t length) {
  for (size_t next = 0; next < length; next++) {
    const sl_factor moved = factors[next];
    if (moved.basis >= terms->basis_count || moved.index >= terms->bases[moved.basis]->factor_count)
      return false;
    const size_t input = terms->input_of_basis[moved.basis];
    size_t place = next;
    for (; place > 0 && terms->input_of_basis[factors[place - 1].basis] > input; place--)
      factors[place] = factors[place - 1];
    factors[place] = moved;
    if (place > 0 && terms->input_of_basis[factors[place - 1].basis] == input)
      return false;
  }
  return true;
}

static sl_status copy_terms(sl_products *model, const sl_terms *terms, sl_error *error) {
  sl_pool *pool = &model->model.object.pool;
  const size_t uses = terms->term_count > 0 ? terms->starts[terms->term_count] : 0;
  size_t *offsets = SL_ALLOC(pool, size_t, terms->basis_count);
  size_t *starts = SL_ALLOC(pool, size_t, terms->term_count + 1);
  double *coefficients = SL_ALLOC(pool, double, terms->term_count);
  sl_factor *factors = SL_ALLOC(pool, sl_factor, uses);
  model->offsets = offsets;
  model->terms = (sl_terms){
      .intercept = terms->intercept,
      .basis_count = terms->basis_count,
      .bases = sl_pool_copy(pool, terms->bases, terms->basis_count, sizeof *terms->bases),
      .input_of_basis =
          sl_pool_copy(pool, terms->input_of_basis, terms->basis_count, sizeof(size_t)),
      .coefficients = coefficients,
      .starts = starts,
      .factors = factors};
  if (pool->failed)
    return sl_out_of_memory(error);

  for (size_t b = 0; b < terms->basis_count; b++) {
    if (terms->input_of_basis[b] >= model->model.inputs->count)
      return sl_fail(error, SL_INVALID, "a factor belongs to no input");
    sl_pool_hold(pool, terms->bases[b]);
    offsets[b] = model->factor_count;
    model->factor_count += terms->bases[b]->factor_count;
  }
  for (size_t term = 0; term < terms->term_count; term++) {
    const size_t from = terms->starts[term], to = terms->starts[term + 1];
    const size_t kept = model->terms.term_count;
    if (to < from || to > uses)
      return sl_fail(error, SL_INVALID, "term %zu has no list of factors", term + 1);
    if (to == from) {
      model->terms.intercept += terms->coefficients[term];
      continue;
    }
    for (size_t k = from; k < to; k++)
      factors[starts[kept] + k - from] = terms->factors[k];
    if (!order_term(terms, factors + starts[kept], to - from))
      return sl_fail(error, SL_INVALID, "term %zu has an unknown factor, or an input twice",
                     term + 1);
    if (!isfinite(terms->coefficients[term]))
      return sl_fail(error, SL_NUMERIC, "term %zu has a coefficient that is not finite", term + 1);
    coefficients[kept] = terms->coefficients[term];
    starts[++model->terms.term_count] = starts[kept] + to - from;
    model->longest_term = sl_max(model->longest_term, to - from);
  }
  model->model.row_seconds = 1e-9 * (double)model->factor_count + 2e-10 * (double)(uses + 1);
  return SL_OK;
}

sl_products *sl_products_new(const sl_inputs *inputs, const sl_terms *terms, sl_error *error) {
  sl_products *model = sl_model_new(sizeof *model, &products_type, inputs, error);
  if (model && copy_terms(model, terms, error) != SL_OK) {
    sl_release(model);
    return NULL;
  }
  return sl_object_checked(model, error);
}
