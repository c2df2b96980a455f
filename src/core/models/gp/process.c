#include "core/models/gp/process.h"

#include "core/base/vector.h"

#include <string.h>

void sl_process_copy(const sl_process *from, sl_process *to) {
  sl_gp_axis *room = to->axes;
  *to = *from;
  to->axes = memcpy(room, from->axes, from->axis_count * sizeof *room);
}

void sl_process_close_gaps(sl_process *process) {
  size_t count = 0, last = SL_MOST_PARTS;
  for (sl_gp_axis *axis = process->axes; axis < process->axes + process->axis_count; axis++) {
    if (axis->part != last)
      process->amplitudes[count++] = process->amplitudes[axis->part];
    last = axis->part;
    axis->part = count - 1;
  }
  process->part_count = count;
}

double sl_process_diagonal(const sl_process *process) {
  double sum = 0;
  for (size_t part = 0; part < process->part_count; part++)
    sum += exp(process->amplitudes[part]);
  return sum;
}

size_t sl_process_size(const sl_process *process) {
  size_t size = process->part_count + 1;
  for (size_t axis = 0; axis < process->axis_count; axis++)
    size += process->axes[axis].learnt;
  return size;
}

void sl_place_runs(const sl_process *process, const sl_runs *runs, size_t first, size_t count,
                   sl_places places) {
  for (size_t axis = 0; axis < process->axis_count; axis++) {
    const sl_places own = sl_places_of(places, axis);
    sl_runs_gather(runs, process->axes[axis].input, first, count, own.values);
    sl_gp_axis_place(&process->axes[axis], count, own);
  }
}

void sl_part_kernel(const sl_process *process, size_t part, sl_pairs pairs, double *out,
                    size_t stride) {
  const double amplitude = exp(process->amplitudes[part]);
  for (size_t i = 0; i < pairs.a_count; i++)
    sl_vector_fill(pairs.b_count, amplitude, out + i * stride);
  for (size_t axis = 0; axis < process->axis_count; axis++)
    if (process->axes[axis].part == part)
      sl_gp_axis_multiply(&process->axes[axis], pairs.a_count, sl_places_of(pairs.a, axis),
                          pairs.b_count, sl_places_of(pairs.b, axis), out, stride);
}

void sl_process_kernel(const sl_process *process, sl_pairs pairs, double *work, double *out,
                       size_t stride) {
  for (size_t i = 0; i < pairs.a_count && process->part_count == 0; i++)
    sl_vector_fill(pairs.b_count, 0, out + i * stride);
  for (size_t part = 0; part < process->part_count; part++) {
    sl_part_kernel(process, part, pairs, part == 0 ? out : work,
                   part == 0 ? stride : pairs.b_count);
    for (size_t i = 0; i < pairs.a_count && part > 0; i++)
      sl_vector_add_scaled(pairs.b_count, 1, work + i * pairs.b_count, out + i * stride);
  }
}
