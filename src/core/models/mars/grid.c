#include "core/models/mars/grid.h"

#include "core/base/sort.h"

#include <math.h>

/* Long columns get about this many evenly spread knots, and closer ones towards each end. */
enum { EVEN_KNOTS = 200 };

void sl_grid_allocate(sl_grid *grid, size_t rows, sl_spacing spacing, sl_pool *pool) {
  const size_t room = sl_min(rows / spacing.between + 2, SL_MOST_KNOTS);
  grid->knots = SL_ALLOC(pool, sl_lanes, room);
  grid->gaps = SL_ALLOC(pool, sl_lanes, room);
  grid->rows = SL_ALLOC(pool, sl_binned_row, rows);
}

/* The rank of the next knot, from 0. */
static size_t next_rank(size_t rank, size_t rows, sl_spacing spacing) {
  const size_t to_end = sl_min(rank, rows - 1 - rank);
  return rank + sl_max(spacing.between, sl_min(sl_blocks(rows, EVEN_KNOTS), to_end / 3));
}

/* Returns the number of knots. */
static size_t fill_lane(sl_grid *grid, size_t lane, size_t rows, const double *x,
                        const uint32_t *order, sl_spacing spacing) {
  const double low = grid->low[lane], inverse_range = 1 / grid->range[lane];
  const size_t inner = rows > 2 * spacing.ends ? rows - 2 * spacing.ends - 1 : 0;
  size_t rank = spacing.ends + inner % spacing.between / 2, count = 0;
  for (size_t binned = 0; binned < rows; count++) {
    while (rank < binned)
      rank = next_rank(rank, rows, spacing);
    if (rank + spacing.ends >= rows || count == SL_MOST_KNOTS - 1)
      rank = rows - 1;
    const double knot = x[order[rank]];
    grid->knots[count][lane] = knot;
    grid->gaps[count][lane] = (knot - (count ? grid->knots[count - 1][lane] : low)) * inverse_range;
    for (; binned < rows && (binned <= rank || x[order[binned]] == knot); binned++) {
      sl_binned_row *row = &grid->rows[order[binned]];
      row->bin[lane] = (uint16_t)count;
      row->depth[lane] = (float)((knot - x[order[binned]]) * inverse_range);
    }
  }
  return count;
}

sl_status sl_grid_fill(sl_grid *grid, sl_rows x, sl_spacing spacing, const sl_job *job,
                       sl_pool *scratch, sl_error *error) {
  uint32_t *order = SL_ALLOC(scratch, uint32_t, x.count);
  if (!order)
    return sl_out_of_memory(error);
  size_t counts[SL_GRID_LANES] = {0};
  for (size_t lane = 0; lane < grid->lane_count; lane++) {
    const double *values = x.columns[grid->inputs[lane]];
    if (sl_job_cancelled(job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    if (sl_order(x.count, values, order, error) != SL_OK)
      return error->status;
    grid->low[lane] = values[order[0]];
    const double range = values[order[x.count - 1]] - grid->low[lane];
    grid->range[lane] = range > 0 ? range : 1;
    if (!isnormal(grid->range[lane]))
      return sl_fail(error, SL_INVALID, "the range of input %zu is beyond double precision",
                     grid->inputs[lane] + 1);
    counts[lane] = fill_lane(grid, lane, x.count, values, order, spacing);
    grid->knot_count = sl_max(grid->knot_count, counts[lane]);
  }
  for (size_t lane = 0; lane < grid->lane_count; lane++)
    for (size_t knot = counts[lane]; knot < grid->knot_count; knot++)
      grid->knots[knot][lane] = grid->knots[knot - 1][lane];
  /* An idle lane takes varied bins, since adding to one bin over and over stalls the others. */
  for (size_t lane = grid->lane_count; lane < SL_GRID_LANES; lane++)
    for (size_t row = 0; row < x.count; row++)
      grid->rows[row].bin[lane] = grid->rows[row].bin[0];
  return SL_OK;
}
