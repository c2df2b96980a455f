/* The backward pass. With U the inverse of R, the coefficients are U Q'y, and dropping term j
   raises the residual sum of squares by coefficient^2 / |u_j|^2, u_j being row j of U. Taking the
   direction u_j out of the other rows then gives the same form for the terms that are left. */
#include "core/base/vector.h"
#include "core/models/mars/forward.h"

#include <math.h>

enum { BLOCK = 256 };

typedef struct {
  const sl_forward *pass;
  size_t count;         /* of the forward pass's terms */
  double *inverse;      /* U, by rows */
  double *coefficients; /* row k is for the model of k + 1 terms, and has 0 for the others */
  double *unexplained;  /* for each size */
  double *errors;       /* held-out sums of squares, for each block of rows and each size */
} pruning;

static void invert(const sl_span *span, double *inverse) {
  const size_t count = span->count;
  for (size_t i = 0; i < count; i++) {
    double *row = inverse + i * count;
    for (size_t k = i; k < count; k++) {
      const double *column = span->triangle + k * span->capacity;
      row[k] = ((k == i) - sl_vector_dot(k - i, row + i, column + i)) / column[k];
    }
  }
}

/* `kept` lists the model's terms, and the intercept stays first. Ties drop the later term. */
static size_t cheapest(const size_t *kept, size_t size, const double *coefficients,
                       const double *norms) {
  size_t found = size - 1;
  double least = INFINITY;
  for (size_t place = size - 1; place > 0; place--) {
    const double cost = coefficients[kept[place]] * coefficients[kept[place]] / norms[kept[place]];
    if (cost < least * (1 - 1e-7)) {
      least = cost;
      found = place;
    }
  }
  return found;
}

static sl_status eliminate(pruning *self, const sl_job *job, sl_pool *scratch, sl_error *error) {
  const sl_span *span = &self->pass->span;
  const size_t count = self->count;
  size_t *kept = SL_ALLOC(scratch, size_t, count);
  double *norms = SL_ALLOC(scratch, double, count);
  if (scratch->failed)
    return sl_out_of_memory(error);
  invert(span, self->inverse);
  double *coefficients = self->coefficients + (count - 1) * count;
  for (size_t term = 0; term < count; term++) {
    const double *row = self->inverse + term * count;
    kept[term] = term;
    coefficients[term] = sl_vector_dot(count, row, span->along);
    norms[term] = sl_vector_dot(count, row, row);
  }
  self->unexplained[count - 1] = span->unexplained;
  for (size_t size = count; size > 1; size--, coefficients -= count) {
    if (sl_job_cancelled(job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    const size_t place = cheapest(kept, size, coefficients, norms), dropped = kept[place];
    const double *direction = self->inverse + dropped * count, lost = coefficients[dropped];
    self->unexplained[size - 2] = self->unexplained[size - 1] + lost * lost / norms[dropped];
    for (size_t i = 0; i < size - 1; i++) {
      const size_t term = kept[i] = kept[i + (i >= place)];
      double *row = self->inverse + term * count;
      const double share = sl_vector_dot(count, row, direction) / norms[dropped];
      sl_vector_add_scaled(count, -share, direction, row);
      norms[term] = sl_vector_dot(count, row, row);
      (coefficients - count)[term] = coefficients[term] - share * lost;
    }
  }
  self->unexplained[0] = span->total;
  self->coefficients[0] = 0; /* the target's mean */
  return SL_OK;
}

static sl_status validate_block(void *context, size_t block, sl_pool *scratch, sl_error *error) {
  const pruning *self = context;
  const sl_forward *pass = self->pass;
  const sl_data *held_out = pass->options.validation;
  const size_t first = block * BLOCK, rows = sl_min(BLOCK, held_out->x.count - first);
  double *values = SL_ALLOC(scratch, double, self->count *rows);
  if (!values)
    return sl_out_of_memory(error);
  sl_vector_fill(self->count * rows, 1, values);
  for (size_t term = 0; term < self->count; term++)
    for (const sl_mars_term *part = pass->terms[term]; part->parent; part = part->parent)
      for (size_t i = 0; i < rows; i++)
        values[term * rows + i] *=
            sl_mars_factor(part, held_out->x.columns[part->input][first + i]);
  double residual[BLOCK];
  for (size_t size = 0; size < self->count; size++) {
    const double *coefficients = self->coefficients + size * self->count;
    sl_vector_affine(rows, -pass->span.mean, 1, held_out->y + first, residual);
    for (size_t term = 0; term < self->count; term++)
      if (coefficients[term] != 0)
        sl_vector_add_scaled(rows, -coefficients[term] * pass->span.scale, values + term * rows,
                             residual);
    self->errors[block * self->count + size] = sl_vector_dot(rows, residual, residual);
  }
  return SL_OK;
}

/* Returns the number of terms to keep. Residuals at the level of rounding all count as equal. */
static size_t choose_size(const pruning *self, size_t longest) {
  const sl_forward *pass = self->pass;
  if (pass->options.terms > 0)
    return sl_min(pass->options.terms, longest);
  size_t best = 1;
  double least = INFINITY;
  for (size_t size = 1; size <= longest; size++) {
    const double gcv =
        sl_mars_gcv(pass, self->unexplained[size - 1] + 1e-20 * pass->span.total, size);
    if (gcv < least * (1 - 1e-9)) {
      least = gcv;
      best = size;
    }
  }
  return best;
}

static sl_status prune(const sl_forward *pass, const sl_job *job, sl_pool *scratch, sl_pool *pool,
                       sl_mars_result *result, sl_error *error) {
  const sl_span *span = &pass->span;
  const size_t count = span->count, longest = sl_min(count, pass->options.max_terms);
  const size_t held_out = pass->options.validation ? pass->options.validation->x.count : 0;
  const size_t blocks = sl_blocks(held_out, BLOCK);
  pruning self = {pass,
                  count,
                  SL_ALLOC(scratch, double, count *count),
                  SL_ALLOC(scratch, double, count *count),
                  SL_ALLOC(scratch, double, count),
                  SL_ALLOC(scratch, double, blocks *count)};
  sl_mars_size *path = SL_ALLOC(pool, sl_mars_size, longest);
  if (scratch->failed || !path)
    return sl_out_of_memory(error);
  if (eliminate(&self, job, scratch, error) != SL_OK ||
      sl_parallel(job, blocks, validate_block, &self, error) != SL_OK)
    return error->status;
  for (size_t k = 0; k < longest; k++) {
    path[k].r2 = span->total > 0 ? 1 - self.unexplained[k] / span->total : 1;
    path[k].gcv = sl_mars_gcv(pass, self.unexplained[k], k + 1) * span->scale * span->scale;
    for (size_t block = 0; block < blocks; block++)
      path[k].error += self.errors[block * count + k] / (double)held_out;
  }
  const double *chosen = self.coefficients + (choose_size(&self, longest) - 1) * count;
  sl_products *model = sl_mars_assemble(pass, chosen, error);
  if (!model)
    return error->status;
  *result = (sl_mars_result){sl_pool_adopt(pool, model), longest, path,
                             pass->stopped ? pass->stopped : "unfinished"};
  return result->model ? SL_OK : sl_out_of_memory(error);
}

sl_status sl_mars_prune(const sl_forward *pass, const sl_job *job, sl_pool *pool,
                        sl_mars_result *result, sl_error *error) {
  sl_pool scratch = {0};
  const sl_status status = prune(pass, job, &scratch, pool, result, error);
  sl_pool_free(&scratch);
  return status;
}
