/* A forest as flat arrays of numbers, for saving. This is a stored format: it does not follow the
   layout in memory, and it may only be added to. */
#ifndef SL_FOREST_FLAT_H
#define SL_FOREST_FLAT_H

#include "core/models/forest/forest.h"

/* The trees follow each other. Each lists its root, then its left subtree, then its right.

     node               inputs       values
     leaf               0            its value v; the forest gives offset + scale * mean(v)
     numeric split      from 1       the cut; a greater value goes right
     categorical split  from 1       how many of `levels`, the next ones, go right (from 0) */
typedef struct {
  double offset, scale;
  const sl_column *inputs, *values, *levels;
} sl_flat_forest;

/* The columns belong to `pool`. `job` is polled for cancelling. */
sl_status sl_forest_flatten(const sl_forest *forest, const sl_job *job, sl_pool *pool,
                            sl_flat_forest *flat, sl_error *error);

/* Checks everything: any arrays give a sound forest or an error. */
sl_forest *sl_forest_unflatten(const sl_inputs *inputs, const sl_flat_forest *flat,
                               const sl_job *job, sl_error *error);

#endif
