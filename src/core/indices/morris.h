/* Morris screening: trajectories that move one group of inputs at a time, and their effects. */
#ifndef SL_MORRIS_H
#define SL_MORRIS_H

#include "core/base/job.h"
#include "core/inputs/design.h"
#include "core/inputs/inputs.h"

/* For each row, the move that reached it from the row before. */
typedef struct {
  double *group;  /* from 1; 0 where a trajectory starts */
  double *length; /* as a fraction of the unit range */
  double *sign;   /* of the move, averaged over the group's inputs */
} sl_moves;

typedef struct {
  const sl_inputs *inputs;
  sl_groups groups;
  size_t levels; /* an even number for the classical grid, or 0 for none */
  double step;   /* off the grid, the mean length of a move */
  uint64_t seed;
} sl_morris_plan;

/* Trajectories first .. first + count - 1, of groups.count + 1 rows each. Their starts are Sobol'
   points, which spreads them out however many are taken. */
sl_status sl_morris_rows(const sl_morris_plan *plan, size_t first, size_t count,
                         double *const *columns, sl_moves moves, const sl_job *job,
                         sl_error *error);

/* Reads the moves from rows, with lengths in the rows' own units. Neighbours in one `block` that
   differ in just one group are a move. */
sl_status sl_morris_moves(sl_rows rows, sl_groups groups, const double *block, sl_moves moves,
                          const sl_job *job, sl_error *error);

enum { SL_EFFECT_POWERS = 5 };

/* One group's running sums of the powers 0 to 4 of its effects, and of their sizes, each less the
   first so as to keep their digits. Starts as zeros. */
typedef struct {
  double first_effect, first_size;
  double effects[SL_EFFECT_POWERS], sizes[SL_EFFECT_POWERS];
} sl_effect_sums;

/* Skips a move with an output that is not finite at either end. */
void sl_morris_add(size_t count, const double *outputs, sl_moves moves, size_t group_count,
                   sl_effect_sums *sums);

typedef struct {
  double value, low, high;
} sl_estimate;

typedef struct {
  sl_estimate mu, mu_star, sigma;
} sl_morris_measures;

/* What too few effects cannot give is NaN. */
sl_morris_measures sl_morris_measure(const sl_effect_sums *sums, double level);

#endif
