/* A Gaussian process with an unknown mean and variance. Its kernel is a sum of parts, each an
   amplitude times the product of its axes' kernels. */
#ifndef SL_GP_PROCESS_H
#define SL_GP_PROCESS_H

#include "core/models/gp/axis.h"
#include "core/models/runs.h"

#include <math.h>

enum { SL_MOST_PARTS = 8 };

typedef struct {
  size_t axis_count, part_count;
  sl_gp_axis *axes;                 /* in the order of their parts, none of which is empty */
  double amplitudes[SL_MOST_PARTS]; /* as logarithms */
  double noise;                     /* likewise */
  double least_nugget;              /* keeps the coefficients small enough for exact indices */
} sl_process;

/* Copies into the room that `to` has for axes. */
void sl_process_copy(const sl_process *from, sl_process *to);

/* Renumbers the parts, after axes have been removed. */
void sl_process_close_gaps(sl_process *process);

/* The kernel between a point and itself. */
double sl_process_diagonal(const sl_process *process);

static inline double sl_process_nugget(const sl_process *process) {
  return process->least_nugget + exp(process->noise);
}

/* How many numbers the search may change: each axis's learnt traits, the amplitudes, the noise. */
size_t sl_process_size(const sl_process *process);

/* The places of one axis, among those of all the axes in turn. */
static inline sl_places sl_places_of(sl_places all, size_t axis) {
  return (sl_places){all.values + axis * SL_PLACE_ROWS * all.stride, all.stride};
}

/* The places of runs first .. first + count - 1, on all the axes. */
void sl_place_runs(const sl_process *process, const sl_runs *runs, size_t first, size_t count,
                   sl_places places);

typedef struct {
  size_t a_count, b_count;
  sl_places a, b;
} sl_pairs;

/* out[i * stride + j] = the kernel between a[i] and b[j]. `work` holds a_count * b_count. */
void sl_process_kernel(const sl_process *process, sl_pairs pairs, double *work, double *out,
                       size_t stride);

/* Likewise for one part, with its amplitude. */
void sl_part_kernel(const sl_process *process, size_t part, sl_pairs pairs, double *out,
                    size_t stride);

#endif
