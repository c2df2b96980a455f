/* The candidate knots of numeric inputs, and the bin between knots that each row falls in. Inputs
   go in fours, one to each lane of a vector. */
#ifndef SL_MARS_GRID_H
#define SL_MARS_GRID_H

#include "core/base/job.h"

#include <stdint.h>

enum { SL_GRID_LANES = 4, SL_MOST_KNOTS = 384 };

typedef double sl_lanes __attribute__((vector_size(SL_GRID_LANES * sizeof(double))));

/* Bin b holds the values over knot b - 1, up to knot b. Lengths are shares of the input's range. */
typedef struct {
  float depth[SL_GRID_LANES]; /* how far the value lies under its bin's knot */
  uint16_t bin[SL_GRID_LANES];
} sl_binned_row;

typedef struct {
  size_t lane_count;
  size_t inputs[SL_GRID_LANES];
  double low[SL_GRID_LANES], range[SL_GRID_LANES];
  size_t knot_count; /* each lane ends with its input's greatest value, repeated to this length */
  sl_lanes *knots;
  sl_lanes *gaps; /* from the knot before */
  sl_binned_row *rows;
} sl_grid;

/* The fewest rows between two knots, and beyond the outer ones. */
typedef struct {
  size_t between, ends;
} sl_spacing;

/* Gives a grid with lanes and inputs its arrays. The pool may fail. */
void sl_grid_allocate(sl_grid *grid, size_t rows, sl_spacing spacing, sl_pool *pool);

sl_status sl_grid_fill(sl_grid *grid, sl_rows x, sl_spacing spacing, const sl_job *job,
                       sl_pool *scratch, sl_error *error);

#endif
