#include "core/models/lowrank/spline_fit.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"
#include "core/models/products/levels.h"

#include <math.h>
#include <string.h>

enum { LEAST_SMOOTHING = -9, MOST_SMOOTHING = 9, BAND = SL_CUBIC };

struct sl_spline_work {
  double *others, *rest; /* by sorted row; `rest` is the target less the best constant's fit */
  double weight, rest_squares; /* the sums of their squares */
  sl_band_row *gram, *factor, *inverse;
  double *moment, *shift_moment, *solution, *shift_solution;
};

sl_spline_work *sl_spline_work_new(size_t rows, size_t size, sl_pool *pool) {
  const sl_spline_work work = {.others = SL_ALLOC(pool, double, rows),
                               .rest = SL_ALLOC(pool, double, rows),
                               .gram = SL_ALLOC(pool, sl_band_row, size),
                               .factor = SL_ALLOC(pool, sl_band_row, size),
                               .inverse = SL_ALLOC(pool, sl_band_row, size),
                               .moment = SL_ALLOC(pool, double, size),
                               .shift_moment = SL_ALLOC(pool, double, size),
                               .solution = SL_ALLOC(pool, double, size),
                               .shift_solution = SL_ALLOC(pool, double, size)};
  return sl_pool_copy(pool, &work, 1, sizeof work);
}

/* The normal equations, from each piece's sums of powers of u. */
SL_KERNEL(normal_equations, (const sl_spline_space *space, const double *x, sl_spline_work *work),
          (space, x, work)) {
  memset(work->gram, 0, space->size * sizeof *work->gram);
  memset(work->moment, 0, space->size * sizeof *work->moment);
  memset(work->shift_moment, 0, space->size * sizeof *work->shift_moment);
  const double *others = work->others, *rest = work->rest;
  for (size_t piece = 0; piece < space->piece_count; piece++) {
    const double left = space->edges[piece], scale = 1 / (space->edges[piece + 1] - left);
    sl_quad sums[4] = {{0}}; /* g^2 u^k for k < 8; then g r u^k and g u^k for k < 4 */
    for (size_t row = space->first_row[piece]; row < space->first_row[piece + 1]; row++) {
      const double u = space->degree > 0 ? (x[row] - left) * scale : 0, u2 = u * u;
      const sl_quad weighted = others[row] * (sl_quad){1, u, u2, u2 * u};
      const sl_quad twice = others[row] * weighted;
      sums[0] += twice;
      sums[1] += u2 * u2 * twice;
      sums[2] += rest[row] * weighted;
      sums[3] += weighted;
    }
    double squares[2 * SL_CUBIC], mixed[2 * SL_CUBIC];
    memcpy(squares, sums, sizeof squares);
    memcpy(mixed, sums + 2, sizeof mixed);
    double(*shapes)[SL_CUBIC] = space->shapes[piece];
    for (size_t a = 0; a <= space->degree; a++) {
      double against[SL_CUBIC] = {0};
      for (size_t k = 0; k < SL_CUBIC; k++) {
        work->moment[piece + a] += shapes[a][k] * mixed[k];
        work->shift_moment[piece + a] += shapes[a][k] * mixed[SL_CUBIC + k];
        for (size_t l = 0; l < SL_CUBIC; l++)
          against[l] += shapes[a][k] * squares[k + l];
      }
      for (size_t b = 0; b <= a; b++)
        for (size_t l = 0; l < SL_CUBIC; l++)
          work->gram[piece + a][a - b] += against[l] * shapes[b][l];
    }
  }
}

/* Gram + penalty = L D L', with 1 / D on the diagonal. */
static void factorise(const sl_spline_space *space, int smoothing, sl_spline_work *work) {
  const double typical = work->weight / (double)space->size, weight = ldexp(typical, 2 * smoothing);
  sl_band_row *l = work->factor;
  for (size_t i = 0; i < space->size; i++) {
    double row[BAND]; /* of L D */
    for (size_t k = 0; k < BAND; k++)
      row[k] = work->gram[i][k] + (space->penalty ? weight * space->penalty[i][k] : 0);
    for (size_t k = sl_min(i, BAND - 1); k > 0; k--) {
      for (size_t m = k + 1; m <= sl_min(i, BAND - 1); m++)
        row[k] -= row[m] * l[i - k][m - k];
      l[i][k] = row[k] * l[i - k][0];
      row[0] -= row[k] * l[i][k];
    }
    l[i][0] = 1 / fmax(row[0], 1e-12 * typical);
  }
}

static void solve(size_t size, const sl_spline_work *work, const double *b, double *x) {
  for (size_t i = 0; i < size; i++) {
    x[i] = b[i];
    for (size_t k = sl_min(i, BAND - 1); k > 0; k--)
      x[i] -= work->factor[i][k] * x[i - k];
  }
  for (size_t i = size; i-- > 0;) {
    x[i] *= work->factor[i][0];
    for (size_t k = sl_min(size - 1 - i, BAND - 1); k > 0; k--)
      x[i] -= work->factor[i + k][k] * x[i + k];
  }
}

/* The trace of the smoother, from the band of the inverse by Takahashi's recurrence. */
static double trace(size_t size, sl_spline_work *work) {
  sl_band_row *z = work->inverse, *l = work->factor;
  double sum = 0;
  for (size_t i = size; i-- > 0;) {
    const size_t reach = sl_min(size - 1 - i, BAND - 1);
    z[i][0] = l[i][0];
    for (size_t k = 1; k <= reach; k++) {
      double entry = 0;
      for (size_t m = 1; m <= reach; m++)
        entry -= l[i + m][m] * (m > k ? z[i + m][m - k] : z[i + k][k - m]);
      z[i + k][k] = entry;
      z[i][0] -= l[i + k][k] * entry;
      sum += 2 * entry * work->gram[i + k][k];
    }
    sum += z[i][0] * work->gram[i][0];
  }
  return sum;
}

static double gcv(const sl_spline_space *space, int smoothing, double spare_rows,
                  sl_spline_work *work) {
  factorise(space, smoothing, work);
  solve(space->size, work, work->moment, work->solution);
  const double *c = work->solution;
  double squares = work->rest_squares;
  for (size_t i = 0; i < space->size; i++) {
    double row = work->gram[i][0] * c[i] - 2 * work->moment[i];
    for (size_t k = sl_min(i, BAND - 1); k > 0; k--)
      row += 2 * work->gram[i][k] * c[i - k];
    squares += c[i] * row;
  }
  const double left = spare_rows - SL_FREEDOM_COST * (trace(space->size, work) - 1);
  return left > 1 ? fmax(squares, 1e-13 * work->rest_squares) / (left * left) : INFINITY;
}

/* In each space, walks downhill in GCV from a moderate smoothing, in long steps and then short. */
static void search(const sl_spline_input *input, double spare_rows, sl_spline_work *work,
                   sl_spline *spline) {
  double least = INFINITY;
  spline->space = 0;
  for (size_t candidate = 0; candidate < input->space_count; candidate++) {
    const sl_spline_space *space = &input->spaces[candidate];
    normal_equations(space, input->sorted, work);
    int smoothing = 0;
    double score = gcv(space, smoothing, spare_rows, work);
    static const int steps[] = {-3, 3, -1, 1};
    for (size_t k = 0; k < 4 && space->penalty; k++) {
      const int from = smoothing;
      for (int next = from + steps[k]; next >= LEAST_SMOOTHING && next <= MOST_SMOOTHING;
           next += steps[k]) {
        const double tried = gcv(space, next, spare_rows, work);
        if (!(tried < score) && (isfinite(score) || steps[k] < 0))
          break;
        score = tried;
        smoothing = next;
      }
      k += steps[k] < 0 && smoothing != from;
    }
    if (score < least) {
      least = score;
      spline->space = candidate;
      spline->smoothing = smoothing;
    }
  }
}

static void piece_polynomial(const sl_spline_space *space, const double *coefficients, size_t piece,
                             double *cubic) {
  for (size_t k = 0; k < SL_CUBIC; k++) {
    cubic[k] = 0;
    for (size_t a = 0; a <= space->degree; a++)
      cubic[k] += coefficients[piece + a] * space->shapes[piece][a][k];
  }
}

static void evaluate(const sl_spline_input *input, const sl_spline *spline) {
  const sl_spline_space *space = &input->spaces[spline->space];
  for (size_t piece = 0; piece < space->piece_count; piece++) {
    const double left = space->edges[piece], scale = 1 / (space->edges[piece + 1] - left);
    double cubic[SL_CUBIC];
    piece_polynomial(space, spline->coefficients, piece, cubic);
    for (size_t row = space->first_row[piece]; row < space->first_row[piece + 1]; row++)
      spline->values[input->order[row]] = sl_cubic(cubic, (input->sorted[row] - left) * scale);
  }
}

/* Eliminates the spline from the equation of the shift, which is then solved with a little ridge:
   while `others` is constant, the two cannot be told apart. */
static double fit_shift(size_t rows, size_t size, sl_spline_work *work) {
  solve(size, work, work->shift_moment, work->shift_solution);
  const double unexplained = (double)rows * sl_vector_mean(rows, work->rest) -
                             sl_vector_dot(size, work->shift_moment, work->solution);
  const double room = (double)rows - sl_vector_dot(size, work->shift_moment, work->shift_solution);
  const double shift = unexplained / (fmax(room, 0) + 1e-4 * (double)rows);
  sl_vector_add_scaled(size, -shift, work->shift_solution, work->solution);
  return shift;
}

void sl_spline_fit(const sl_spline_input *input, const sl_spline_problem *problem,
                   sl_spline_work *work, sl_spline *spline) {
  const size_t rows = input->rows;
  work->weight = fmax(sl_vector_dot(rows, problem->others, problem->others), 1e-200);
  const double constant = sl_vector_dot(rows, problem->others, problem->target) / work->weight;
  for (size_t row = 0; row < rows; row++) {
    work->others[row] = problem->others[input->order[row]];
    work->rest[row] = problem->target[input->order[row]] - constant * work->others[row];
  }
  work->rest_squares = sl_vector_dot(rows, work->rest, work->rest);
  if (problem->search)
    search(input, problem->spare_rows, work, spline);
  const sl_spline_space *space = &input->spaces[spline->space];
  normal_equations(space, input->sorted, work);
  factorise(space, spline->smoothing, work);
  solve(space->size, work, work->moment, work->solution);
  if (problem->search)
    spline->freedom = fmax(trace(space->size, work) - 1, 0);
  if (problem->shift)
    *problem->shift = fit_shift(rows, space->size, work);
  sl_vector_affine(space->size, constant, 1, work->solution, spline->coefficients);
  evaluate(input, spline);
}

sl_basis *sl_spline_basis(const sl_spline_input *input, const sl_spline *spline, bool exponential,
                          sl_error *error) {
  const sl_spline_space *space = &input->spaces[spline->space];
  const size_t pieces = space->piece_count, levels = input->level_count;
  const size_t count = levels > 0 ? levels + 1 : 2 + (SL_CUBIC + 1) * pieces;
  sl_pool scratch = {0};
  double *parameters = SL_ALLOC(&scratch, double, count);
  if (!parameters) {
    sl_out_of_memory(error);
    return NULL;
  }
  parameters[0] = levels > 0 ? (double)levels : exponential;
  for (size_t level = 0; level < levels; level++) {
    const double value = spline->coefficients[sl_min(level, pieces - 1)];
    parameters[1 + level] = exponential ? exp(value) : value;
  }
  if (levels == 0) {
    memcpy(parameters + 1, space->edges, (pieces + 1) * sizeof *parameters);
    for (size_t piece = 0; piece < pieces; piece++)
      piece_polynomial(space, spline->coefficients, piece,
                       parameters + pieces + 2 + SL_CUBIC * piece);
  }
  sl_basis *basis =
      sl_basis_new(levels > 0 ? &sl_levels_basis : &sl_pieces_basis, count, parameters, error);
  sl_pool_free(&scratch);
  return basis;
}
