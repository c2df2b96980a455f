/* The spline spaces of one input, from a constant to many pieces, among which a penalised fit
   chooses. Knots are quantiles of the input's distribution. */
#ifndef SL_SPLINE_SPACE_H
#define SL_SPLINE_SPACE_H

#include "core/inputs/dist.h"
#include "core/models/products/pieces.h"

#include <stdint.h>

enum { SL_MOST_PIECES = 128, SL_MOST_SPACES = 17 };

/* A symmetric matrix by its lower band: [i][k] is the entry of row i and column i - k. */
typedef double sl_band_row[SL_CUBIC];

/* B-splines, of which number piece + a is `shapes[piece][a]` on that piece. */
typedef struct {
  size_t degree, piece_count, size;
  double *edges;
  size_t *first_row; /* of each piece, among the sorted rows; then their count */
  double (*shapes)[SL_CUBIC][SL_CUBIC];
  sl_band_row *penalty; /* NULL where nothing is penalised */
} sl_spline_space;

typedef struct {
  size_t rows;
  uint32_t *order;
  double *sorted;
  size_t level_count; /* a categorical input has one piece for each level */
  size_t space_count;
  sl_spline_space spaces[SL_MOST_SPACES]; /* the first holds the constants alone */
} sl_spline_input;

sl_status sl_spline_input_of(size_t rows, const double *x, const sl_dist *law, sl_pool *pool,
                             sl_spline_input *input, sl_error *error);

#endif
