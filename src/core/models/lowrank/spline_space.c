#include "core/models/lowrank/spline_space.h"

#include "core/base/sort.h"

#include <math.h>

/* The edges continue beyond each end at that end's spacing. */
static double knot(const sl_spline_space *space, ptrdiff_t at) {
  const double *edges = space->edges;
  const ptrdiff_t last = (ptrdiff_t)space->piece_count;
  if (at < 0)
    return (double)at * (edges[1] - edges[0]);
  if (at > last)
    return edges[last] - edges[0] + (double)(at - last) * (edges[last] - edges[last - 1]);
  return edges[at] - edges[0];
}

/* The Cox-de Boor recurrence, on polynomials in the fraction of the way across the piece. */
static void fill_shapes(const sl_spline_space *space, ptrdiff_t piece) {
  double(*shapes)[SL_CUBIC] = space->shapes[piece];
  const double left = knot(space, piece), width = knot(space, piece + 1) - left;
  shapes[0][0] = 1;
  for (ptrdiff_t degree = 1; degree <= (ptrdiff_t)space->degree; degree++)
    for (ptrdiff_t a = degree - 1; a >= 0; a--) {
      const double from = knot(space, piece + a + 1 - degree);
      const double span = knot(space, piece + a + 1) - from;
      for (ptrdiff_t power = degree; power >= 0; power--) {
        const double lower = power > 0 ? shapes[a][power - 1] : 0;
        const double rising = ((left - from) * shapes[a][power] + width * lower) / span;
        shapes[a + 1][power] += rising;
        shapes[a][power] -= rising;
      }
    }
}

/* Squared divided differences of the coefficients, each in units of its own spacing: the third for
   cubics, the second for lines, and the coefficients themselves for levels. */
static void fill_penalty(const sl_spline_space *space) {
  const size_t order = space->degree == 1 ? 2 : space->degree;
  for (size_t first = 0; first + order < space->size; first++) {
    double places[SL_CUBIC] = {0}, stencil[SL_CUBIC];
    for (size_t a = 0; a <= order; a++)
      for (size_t k = 0; k < space->degree; k++)
        places[a] += knot(space, (ptrdiff_t)(first + a) - (ptrdiff_t)k);
    for (size_t a = 0; a <= order; a++) {
      stencil[a] = 1;
      for (size_t b = 0; b <= order; b++)
        if (b != a)
          stencil[a] *= (places[order] - places[0]) / (double)order / (places[a] - places[b]);
      for (size_t b = 0; b <= a; b++)
        space->penalty[first + a][a - b] += stencil[a] * stencil[b];
    }
  }
}

static void add_space(sl_spline_input *input, size_t degree, size_t piece_count,
                      const double *edges, sl_pool *pool) {
  sl_spline_space *space = &input->spaces[input->space_count++];
  *space = (sl_spline_space){.degree = degree,
                             .piece_count = piece_count,
                             .size = piece_count + degree,
                             .edges = sl_pool_copy(pool, edges, piece_count + 1, sizeof *edges),
                             .first_row = SL_ALLOC(pool, size_t, piece_count + 1),
                             .shapes = sl_pool_alloc(pool, piece_count, sizeof *space->shapes)};
  if (piece_count > 1 || degree > 1)
    space->penalty = SL_ALLOC(pool, sl_band_row, space->size);
  if (pool->failed)
    return;
  for (size_t piece = 0; piece < piece_count; piece++) {
    space->first_row[piece + 1] = sl_count_at_most(input->rows, input->sorted, edges[piece + 1]);
    fill_shapes(space, (ptrdiff_t)piece);
  }
  space->first_row[piece_count] = input->rows;
  if (space->penalty)
    fill_penalty(space);
}

static void add_numeric_spaces(sl_spline_input *input, const sl_dist *law, sl_pool *pool) {
  const double least = input->sorted[0], most = input->sorted[input->rows - 1];
  size_t distinct = 1;
  for (size_t row = 1; row < input->rows; row++)
    distinct += input->sorted[row] != input->sorted[row - 1];
  /* The outer edges reach into the tails that the rows missed, but not far. */
  const double tail = 0.02 / (double)input->rows, reach = (most - least) / 4;
  const double low = fmax(fmin(sl_dist_quantile(law, tail), least), least - reach);
  const double high = fmin(fmax(sl_dist_upper_quantile(law, tail), most), most + reach);
  double edges[SL_MOST_PIECES + 1] = {low};
  for (size_t wanted = 1; wanted <= SL_MOST_PIECES && wanted < 2 * (distinct - 1) &&
                          (wanted == 1 || 6 * wanted <= input->rows);
       wanted *= 2) {
    size_t count = 0;
    for (size_t k = 1; k < wanted; k++) {
      const double edge = sl_dist_quantile(law, (double)k / (double)wanted);
      if (edge > edges[count] && edge > least && edge < most)
        edges[++count] = edge;
    }
    edges[++count] = high;
    add_space(input, 1, count, edges, pool);
    if (distinct > 3)
      add_space(input, 3, count, edges, pool);
  }
}

sl_status sl_spline_input_of(size_t rows, const double *x, const sl_dist *law, sl_pool *pool,
                             sl_spline_input *input, sl_error *error) {
  *input = (sl_spline_input){.rows = rows,
                             .order = SL_ALLOC(pool, uint32_t, rows),
                             .sorted = SL_ALLOC(pool, double, rows),
                             .level_count = law->level_count};
  double *between_levels = SL_ALLOC(pool, double, law->level_count + 2);
  if (pool->failed)
    return sl_out_of_memory(error);
  if (sl_order(rows, x, input->order, error) != SL_OK)
    return error->status;
  for (size_t row = 0; row < rows; row++)
    input->sorted[row] = x[input->order[row]];
  for (size_t edge = 0; edge < law->level_count + 2; edge++)
    between_levels[edge] = (double)edge - 0.5;
  add_space(input, 0, 1, between_levels, pool);
  if (law->level_count > 1)
    add_space(input, 0, law->level_count, between_levels, pool);
  else if (law->level_count == 0)
    add_numeric_spaces(input, law, pool);
  return pool->failed ? sl_out_of_memory(error) : SL_OK;
}
