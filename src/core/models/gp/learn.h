/* Learning a process in stages, since a step costs the cube of the runs that it uses: first a
   product kernel on a few runs, from a second start if it fits badly, and then on more runs; then
   its splits into sums; and last the best of those on the most runs. */
#ifndef SL_GP_LEARN_H
#define SL_GP_LEARN_H

#include "core/models/gp/search.h"
#include "core/models/gp/split.h"

enum { SL_MOST_SEARCHED = 1000 };

typedef enum {
  SL_STARTING,
  SL_RESTARTING,
  SL_GROWING,
  SL_SPLITTING,
  SL_POLISHING,
  SL_LEARNT
} sl_learning_phase;

typedef struct {
  sl_gp_search search;
  double effort;
  size_t middle, top; /* the runs on which splits are tried, and the most that are used */
  sl_learning_phase phase;
  size_t steps_left; /* in this stage */
  double progress;

  sl_pool *pool;
  sl_process product; /* the first guess, and later the product that is split */
  sl_process best;
  double best_cost, product_error;
  sl_interactions graph;
  size_t splits, last_split; /* how many have been tried, and a digest of the last */
} sl_learning;

/* The room for axes that a process and its posterior need, to start from `axis_count`. */
size_t sl_learning_room(size_t axis_count);

/* Starts from the search's process, which has one part. A `warm` one is already near its goal. */
sl_status sl_learning_begin(sl_gp_search search, double effort, bool warm, sl_pool *pool,
                            sl_learning *learning, sl_error *error);

/* After either call, the search's posterior is conditioned on its process. */
sl_status sl_learning_step(sl_learning *learning, sl_error *error);

#endif
