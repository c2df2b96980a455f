/* The joint distribution of some inputs, as their rows show it, ready for conditional draws.

   To draw the unknown inputs of a row, take those of another row, the donor, and move them along
   their regression on the known inputs, by as much as the two rows differ in those. If that
   regression is the whole of the dependence, any donor serves. If not, donors are neighbours. */
#ifndef SL_TIED_SET_H
#define SL_TIED_SET_H

#include "core/dependence/pairs.h"

/* A draw is for a block of rows, and gives each several donors. */
enum { SL_DRAW_ROWS = 16, SL_DONORS = 4, SL_DRAW_SIZE = SL_DRAW_ROWS * SL_DONORS };

/* A numeric variable in the standardised scale in which the regression is linear. */
typedef struct {
  double *coordinates;
  double mean, sd; /* where that is the scale of its values */
  double *values;  /* and where it is that of its normal scores: its values on an even grid */
} sl_linear_scale;

typedef struct {
  sl_sample sample;
  const sl_picked *picked;
  sl_linear_scale *scales; /* this and the rest only if some inputs may be known without others */
  double *correlation;
  size_t candidates; /* the rows among which neighbours are sought; 0 if any donor serves */
  float *places;     /* their scores or categories */
  sl_pair *pairs;
} sl_tied_set;

/* Completes a set that has its `sample` and `picked`. `local` insists on neighbours. */
sl_status sl_tied_set_learn(sl_tied_set *set, bool local, const sl_job *job, sl_pool *pool,
                            sl_error *error);

/* Roughly what a draw takes for one row. */
double sl_tied_set_seconds(const sl_tied_set *set);

/* The inverse of a scale, within the range of the variable. */
void sl_scale_to_values(const sl_tied_set *set, size_t member, size_t count, double *coordinates);

#endif
