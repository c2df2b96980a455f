#include "core/models/mars/forward.h"

#include "core/base/vector.h"
#include "core/models/products/hinge.h"

#include <math.h>

/* Gains closer than this are ties, which go to the earlier candidate whatever the rounding. */
#define TIE 1e-6
/* A share of the total sum of squares that rounding alone could leave. */
#define NEGLIGIBLE 1e-20
/* A knot brings a place and a slope, which Mallows's Cp charges two residual variances each. */
#define KNOT_COST 4

/* A product in the span that may take one more factor. */
typedef struct sl_mars_parent {
  const sl_mars_term *term;
  sl_support support;
  sl_spacing spacing;
  sl_knot_search *knots;     /* one a grid */
  sl_subset_search *subsets; /* one a categorical input */
} parent;

typedef struct {
  double gain;
  const parent *parent;
  sl_mars_term halves[2];
  size_t half_count;
  bool *closed; /* set it to search this parent and input no more */
} candidate;

double sl_mars_factor(const sl_mars_term *term, double x) {
  return term->subset ? term->subset[(size_t)x]
                      : sl_hinge(x, term->knot, term->side, 1 / term->scale);
}

double sl_mars_gcv(const sl_forward *pass, double unexplained, size_t terms) {
  const double rows = (double)pass->span.rows;
  const double freedom = 1 - ((double)terms + pass->options.penalty * (terms - 1.0) / 2) / rows;
  return freedom > 0 ? unexplained / (rows * freedom * freedom) : INFINITY;
}

/* Friedman's equations 43 and 45, with alpha = 0.05. Interactions keep further from the ends. */
static sl_spacing spacing_for(const sl_forward *pass, size_t rows, size_t parent_degree) {
  const double width = (double)sl_max(pass->data->x.width, 1);
  sl_spacing spacing = {pass->options.minspan, pass->options.endspan};
  if (spacing.between == 0)
    spacing.between = (size_t)(log2(width * (double)rows / -log(0.95)) / 2.5);
  if (spacing.ends == 0)
    spacing.ends = sl_min((size_t)(3 + log2(width / 0.05)) * (parent_degree > 0 ? 3 : 1),
                          sl_max((rows - 1) / 2, 1));
  return spacing;
}

static bool holds_input(const sl_mars_term *term, size_t input) {
  for (; term->parent; term = term->parent)
    if (term->input == input)
      return true;
  return false;
}

static void open_searches(const sl_forward *pass, parent *added, sl_pool *pool) {
  for (size_t g = 0; g < pass->grid_count; g++) {
    const sl_grid *grid = &pass->grids[g];
    added->knots[g].sums = SL_ALLOC(pool, sl_knot_sums, grid->knot_count);
    for (size_t lane = 0; lane < SL_GRID_LANES; lane++)
      added->knots[g].closed[lane] =
          lane >= grid->lane_count || holds_input(added->term, grid->inputs[lane]);
  }
  for (size_t c = 0; c < pass->categorical_count; c++) {
    sl_subset_search *search = &added->subsets[c];
    search->input = pass->categorical[c];
    search->level_count = pass->data->inputs->laws[search->input]->level_count;
    search->closed =
        holds_input(added->term, search->input) || search->level_count >= added->support.count;
    if (!search->closed)
      sl_subset_search_allocate(search, pass->span.capacity, pool);
  }
}

/* `column` has the term's values, which are never negative. */
static sl_status add_parent(sl_forward *pass, const sl_mars_term *term, const double *column,
                            sl_error *error) {
  sl_pool *pool = &pass->job->object.pool;
  size_t count = 0;
  for (size_t row = 0; row < pass->span.rows; row++)
    count += column[row] > 0;
  if (count < 2)
    return SL_OK;
  parent *added = &pass->parents[pass->parent_count];
  *added = (parent){term,
                    {count, SL_ALLOC(pool, uint32_t, count), SL_ALLOC(pool, double, count)},
                    spacing_for(pass, count, term->degree),
                    SL_ALLOC(pool, sl_knot_search, pass->grid_count),
                    SL_ALLOC(pool, sl_subset_search, pass->categorical_count)};
  if (!pool->failed)
    open_searches(pass, added, pool);
  if (pool->failed)
    return sl_out_of_memory(error);
  for (size_t row = 0, kept = 0; kept < count; row++) {
    added->support.rows[kept] = (uint32_t)row;
    added->support.values[kept] = column[row];
    kept += column[row] > 0;
  }
  pass->parent_count++;
  return SL_OK;
}

sl_status sl_forward_start(sl_forward *pass, sl_error *error) {
  static const sl_mars_term constant = {0};
  sl_pool *pool = &pass->job->object.pool;
  const sl_rows x = pass->data->x;
  /* The last pair may go one past the limit, which pruning then restores. */
  const size_t capacity = sl_min(pass->options.max_terms, x.count) + 1;
  pass->terms = SL_ALLOC(pool, const sl_mars_term *, capacity);
  pass->parents = SL_ALLOC(pool, parent, 2 * capacity);
  pass->grids = SL_ALLOC(pool, sl_grid, sl_blocks(x.width, SL_GRID_LANES));
  pass->categorical = SL_ALLOC(pool, size_t, x.width);
  if (pool->failed)
    return sl_out_of_memory(error);
  pass->terms[0] = &constant;
  for (size_t input = 0, numeric = 0; input < x.width; input++) {
    if (pass->data->inputs->laws[input]->level_count > 0) {
      pass->categorical[pass->categorical_count++] = input;
      continue;
    }
    sl_grid *grid = &pass->grids[numeric++ / SL_GRID_LANES];
    grid->inputs[grid->lane_count++] = input;
    pass->grid_count = sl_blocks(numeric, SL_GRID_LANES);
  }
  return sl_span_start(&pass->span, x.count, pass->data->y, capacity, pool, error);
}

static sl_status fill_grid(void *context, size_t g, sl_pool *scratch, sl_error *error) {
  const sl_forward *pass = context;
  return sl_grid_fill(&pass->grids[g], pass->data->x, spacing_for(pass, pass->span.rows, 0),
                      pass->job, scratch, error);
}

static sl_status add_first_parent(sl_forward *pass, sl_error *error) {
  sl_pool *pool = &pass->job->object.pool;
  const size_t rows = pass->span.rows;
  for (size_t g = 0; g < pass->grid_count; g++)
    sl_grid_allocate(&pass->grids[g], rows, spacing_for(pass, rows, 0), pool);
  pass->spare_column = SL_ALLOC(pool, double, rows);
  if (pool->failed)
    return sl_out_of_memory(error);
  if (sl_share_work(pass->job, 20 * rows * pass->data->x.width, pass->grid_count, fill_grid, pass,
                    error) != SL_OK)
    return error->status;
  sl_vector_fill(rows, 1, pass->spare_column);
  return add_parent(pass, pass->terms[0], pass->spare_column, error);
}

/* The newest parents have the most to catch up with, so they go first. */
static sl_status search_one(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const sl_forward *pass = context;
  const sl_span *span = &pass->span;
  const size_t searches = pass->grid_count + pass->categorical_count, which = unit % searches;
  const parent *own = &pass->parents[pass->parent_count - 1 - unit / searches];
  if (which < pass->grid_count) {
    const double knot_cost = KNOT_COST * span->unexplained / (double)span->rows;
    sl_search_knots(&own->knots[which], &pass->grids[which], &own->support, span, own->spacing,
                    knot_cost, pass->job);
    return SL_OK;
  }
  sl_subset_search *search = &own->subsets[which - pass->grid_count];
  if (search->closed)
    return SL_OK;
  return sl_search_subsets(search, pass->data->x.columns[search->input], &own->support, span,
                           pass->job, scratch, error);
}

/* The shorter hinge goes first: if only one of the two is needed, it is the better conditioned. */
static candidate hinge_candidate(const parent *own, const sl_grid *grid, sl_knot_search *search,
                                 size_t lane) {
  const bool linear = search->knot[lane] == grid->knot_count - 1;
  sl_mars_term half = {.parent = own->term,
                       .degree = own->term->degree + 1,
                       .input = grid->inputs[lane],
                       .knot = linear ? grid->low[lane] : grid->knots[search->knot[lane]][lane],
                       .scale = grid->range[lane]};
  candidate found = {search->gain[lane], own, {half, half}, linear ? 1 : 2, &search->closed[lane]};
  if (!linear) {
    found.halves[0].side = half.knot - grid->low[lane] < 0.4999 * half.scale ? -1 : 1;
    found.halves[1].side = -found.halves[0].side;
  }
  return found;
}

static candidate subset_candidate(const parent *own, sl_subset_search *search) {
  const sl_mars_term half = {.parent = own->term,
                             .degree = own->term->degree + 1,
                             .input = search->input,
                             .subset = search->subset};
  return (candidate){search->gain, own, {half, half}, 2, &search->closed};
}

static candidate best_candidate(const sl_forward *pass) {
  candidate best = {.gain = NEGLIGIBLE * pass->span.total};
  for (const parent *own = pass->parents; own < pass->parents + pass->parent_count; own++) {
    for (size_t g = 0; g < pass->grid_count; g++)
      for (size_t lane = 0; lane < SL_GRID_LANES; lane++)
        if (own->knots[g].gain[lane] > best.gain * (1 + TIE))
          best = hinge_candidate(own, &pass->grids[g], &own->knots[g], lane);
    for (size_t c = 0; c < pass->categorical_count; c++)
      if (!own->subsets[c].closed && own->subsets[c].gain > best.gain * (1 + TIE))
        best = subset_candidate(own, &own->subsets[c]);
  }
  return best;
}

/* A lasting copy of one half. The second half of a subset is its complement. */
static const sl_mars_term *keep_half(sl_forward *pass, const candidate *chosen, size_t half) {
  sl_pool *pool = &pass->job->object.pool;
  sl_mars_term *term = sl_pool_copy(pool, &chosen->halves[half], 1, sizeof *term);
  if (!term || !term->subset)
    return term;
  const size_t levels = pass->data->inputs->laws[term->input]->level_count;
  double *subset = sl_pool_copy(pool, term->subset, levels, sizeof *subset);
  if (subset && half == 1)
    sl_vector_affine(levels, 1, -1, subset, subset);
  term->subset = subset;
  return term;
}

/* A half that the span already holds is no new term, but it still becomes a parent. */
static sl_status add_half(sl_forward *pass, const candidate *chosen, size_t half, sl_error *error) {
  sl_pool *pool = &pass->job->object.pool;
  sl_span *span = &pass->span;
  const sl_mars_term *term = keep_half(pass, chosen, half);
  if (!pass->spare_column)
    pass->spare_column = SL_ALLOC(pool, double, span->rows);
  if (pool->failed)
    return sl_out_of_memory(error);
  double *column = pass->spare_column;
  const sl_support *support = &chosen->parent->support;
  const double *x = pass->data->x.columns[term->input];
  const sl_mars_term factor = *term;
  sl_vector_fill(span->rows, 0, column);
  for (size_t i = 0; i < support->count; i++)
    column[support->rows[i]] = support->values[i] * sl_mars_factor(&factor, x[support->rows[i]]);
  if (term->degree < pass->options.degree && add_parent(pass, term, column, error) != SL_OK)
    return error->status;
  const size_t position = span->count;
  pass->terms[position] = term;
  const sl_status status = sl_span_add(span, column, pass->job, error);
  if (span->count > position)
    pass->spare_column = NULL;
  return status;
}

static const char *reason_to_stop(const sl_forward *pass) {
  const sl_span *span = &pass->span;
  if (span->unexplained <= fmax(pass->options.threshold, NEGLIGIBLE) * span->total)
    return "fitted";
  if (span->count >= pass->options.max_terms)
    return "max_terms";
  const bool overfitted =
      sl_mars_gcv(pass, span->unexplained, span->count) > 11 * sl_mars_gcv(pass, span->total, 1);
  return overfitted || span->count >= span->rows ? "rows" : NULL;
}

/* Pure interactions hide behind weak main effects, so a fit that has found nothing yet goes on. */
static bool too_weak(const sl_forward *pass, double gain) {
  const sl_span *span = &pass->span;
  return gain < pass->options.threshold * span->total &&
         (pass->options.degree == 1 || span->unexplained < 0.95 * span->total);
}

sl_status sl_forward_step(sl_forward *pass, sl_error *error) {
  pass->stopped = reason_to_stop(pass);
  if (pass->stopped)
    return SL_OK;
  if (pass->parent_count == 0 && add_first_parent(pass, error) != SL_OK)
    return error->status;
  const size_t units = pass->parent_count * (pass->grid_count + pass->categorical_count);
  if (sl_share_work(pass->job, units * pass->span.rows * SL_GRID_LANES, units, search_one, pass,
                    error) != SL_OK)
    return error->status;
  if (sl_job_cancelled(pass->job))
    return sl_fail(error, SL_CANCELLED, "interrupted");
  const candidate chosen = best_candidate(pass);
  if (!chosen.parent) {
    pass->stopped = "threshold";
    return SL_OK;
  }
  const size_t terms_before = pass->span.count, parents_before = pass->parent_count;
  const double before = pass->span.unexplained;
  for (size_t half = 0; half < chosen.half_count; half++)
    if (add_half(pass, &chosen, half, error) != SL_OK)
      return error->status;
  if (pass->span.count == terms_before) { /* the gain was rounding */
    *chosen.closed = true;
    pass->parent_count = parents_before;
  } else if (too_weak(pass, before - pass->span.unexplained)) {
    pass->stopped = "threshold";
  }
  return SL_OK;
}
