#include "core/dependence/drawer.h"

#include "core/base/kernel.h"
#include "core/base/linalg.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

enum { MOST_NEIGHBOURS = 32 };

struct sl_drawer {
  const sl_tied_set *set;
  double *const *columns;
  uint32_t rows[SL_DRAW_ROWS];
  uint32_t strangers[SL_DRAW_SIZE]; /* any donors; they stay, so that noise cancels between draws */
  uint32_t neighbours[SL_DRAW_SIZE];
  uint32_t *along; /* for each member, the neighbours while it alone is known */
  bool *known, *swept, *searched, stale;
  const uint32_t *gaps_from; /* the donors that `gaps` holds */
  size_t known_count;
  double *matrix; /* the correlations, swept on the known members: it holds the regressions */
  double *gaps;   /* between each row and its donors */
  float *weights, *distances;
};

sl_drawer *sl_drawer_new(const sl_tied_set *set, double *const *columns, sl_pool *pool) {
  const size_t width = set->sample.width;
  const sl_drawer self = {.set = set,
                          .columns = columns,
                          .known = SL_ALLOC(pool, bool, width),
                          .swept = SL_ALLOC(pool, bool, width),
                          .searched = SL_ALLOC(pool, bool, width),
                          .along = SL_ALLOC(pool, uint32_t, width * SL_DRAW_SIZE),
                          .matrix = SL_ALLOC(pool, double, set->scales ? width *width : 1),
                          .gaps = SL_ALLOC(pool, double, width *SL_DRAW_SIZE),
                          .weights = SL_ALLOC(pool, float, width),
                          .distances = SL_ALLOC(pool, float, set->candidates + 1)};
  return pool->failed ? NULL : sl_pool_copy(pool, &self, 1, sizeof self);
}

void sl_drawer_start(sl_drawer *self, const uint32_t *rows, sl_random *stream) {
  const sl_tied_set *set = self->set;
  const size_t width = set->sample.width;
  memcpy(self->rows, rows, sizeof self->rows);
  for (size_t i = 0; i < SL_DRAW_SIZE; i++)
    self->strangers[i] = (uint32_t)sl_random_below(stream, set->picked->leaders);
  memset(self->known, 0, width * sizeof *self->known);
  memset(self->swept, 0, width * sizeof *self->swept);
  memset(self->searched, 0, width * sizeof *self->searched);
  if (set->scales)
    memcpy(self->matrix, set->correlation, width * width * sizeof *self->matrix);
  self->known_count = 0;
  self->gaps_from = NULL;
  self->stale = true;
}

void sl_drawer_set_known(sl_drawer *self, size_t member, bool known) {
  self->stale |= known != self->known[member];
  self->known_count = self->known_count + known - self->known[member];
  self->known[member] = known;
}

/* Categories that differ are `cap` apart. */
SL_KERNEL(add_distances,
          (size_t count, const float *places, float own, float weight, float cap, float *distances),
          (count, places, own, weight, cap, distances)) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    const float square = (places[i] - own) * (places[i] - own);
    distances[i] += weight * (square < cap ? square : cap);
  }
}

static void measure_distances(sl_drawer *self, size_t row) {
  const sl_tied_set *set = self->set;
  memset(self->distances, 0, set->candidates * sizeof *self->distances);
  for (size_t member = 0; member < set->sample.width; member++) {
    const sl_variable *variable = &set->sample.variables[member];
    const bool category = variable->categorical;
    if (self->known[member])
      add_distances(set->candidates, set->places + member * set->candidates,
                    (float)(category ? variable->values : variable->scores)[row],
                    self->weights[member] * (category ? 8.0F : 1.0F), category ? 1 : HUGE_VALF,
                    self->distances);
  }
  if (set->picked->leader_of[row] < set->candidates)
    self->distances[set->picked->leader_of[row]] = HUGE_VALF;
}

/* Lists the `wanted` nearest candidates, nearest first, and returns how many to choose from: only
   the exact matches, if those are enough. A random start shares the work among equals. */
static size_t list_nearest(const sl_drawer *self, size_t wanted, size_t start, uint32_t *nearest) {
  const size_t count = self->set->candidates;
  float least[MOST_NEIGHBOURS], limit = HUGE_VALF;
  size_t listed = 0, exact = 0;
  for (size_t pass = 0; pass < 2; pass++)
    for (size_t row = pass ? 0 : start, end = pass ? start : count; row < end; row++) {
      const float distance = self->distances[row];
      if (!(distance < limit))
        continue;
      size_t place = listed < wanted ? listed++ : wanted - 1;
      for (; place > 0 && least[place - 1] > distance; place--) {
        least[place] = least[place - 1];
        nearest[place] = nearest[place - 1];
      }
      least[place] = distance;
      nearest[place] = (uint32_t)row;
      if (distance == 0 && ++exact == SL_DONORS)
        return exact;
      limit = listed == wanted ? least[wanted - 1] : limit;
    }
  return exact > 1 ? SL_DONORS : listed;
}

/* A known member counts for as much as it says about an unknown one. */
static void weigh_members(sl_drawer *self) {
  const size_t width = self->set->sample.width;
  for (size_t member = 0; member < width; member++) {
    float strength = 0.05F;
    for (size_t other = 0; self->known[member] && other < width; other++)
      if (!self->known[other])
        strength = fmaxf(strength, self->set->pairs[member * width + other].strength);
    self->weights[member] = strength * strength;
  }
}

/* Along a single input neighbours are so close that more may take turns, which averages better. */
static void find_neighbours(sl_drawer *self, sl_random *stream, uint32_t *neighbours) {
  const size_t count = self->set->candidates;
  const size_t wanted =
      self->known_count > 1 ? SL_DONORS : sl_min(sl_max(count / 100, SL_DONORS), MOST_NEIGHBOURS);
  weigh_members(self);
  for (size_t i = 0; i < SL_DRAW_ROWS; i++) {
    uint32_t nearest[MOST_NEIGHBOURS] = {0};
    measure_distances(self, self->rows[i]);
    const size_t listed = list_nearest(self, wanted, sl_random_below(stream, count), nearest);
    for (size_t donor = 0; donor < SL_DONORS; donor++) {
      const size_t choice = donor + sl_random_below(stream, sl_max(listed, SL_DONORS) - donor);
      neighbours[i * SL_DONORS + donor] = nearest[choice];
      nearest[choice] = nearest[donor];
    }
  }
}

/* A walk comes back to each single member several times. */
static const uint32_t *neighbours_of_rows(sl_drawer *self, sl_random *stream) {
  if (self->known_count > 1) {
    find_neighbours(self, stream, self->neighbours);
    return self->neighbours;
  }
  size_t member = 0;
  while (!self->known[member])
    member++;
  if (!self->searched[member])
    find_neighbours(self, stream, self->along + member * SL_DRAW_SIZE);
  self->searched[member] = true;
  return self->along + member * SL_DRAW_SIZE;
}

static void measure_gaps(sl_drawer *self, const uint32_t *donors) {
  const size_t width = self->set->sample.width;
  const bool measured = donors == self->strangers && self->gaps_from == donors;
  self->gaps_from = donors;
  for (size_t member = 0; member < width; member++) {
    const double *coordinates = self->set->scales[member].coordinates;
    double *gaps = self->gaps + member * SL_DRAW_SIZE;
    for (size_t i = 0; i < SL_DRAW_SIZE && !measured; i++)
      gaps[i] = coordinates[donors[i]] - coordinates[self->rows[i / SL_DONORS]];
    if (self->known[member] != self->swept[member])
      sl_sweep_operator(width, self->matrix, member);
    self->swept[member] = self->known[member];
  }
}

/* The row's own coordinate, with its residual exchanged for the donor's. Fitted residuals are too
   small by a known factor. */
static void move_donors(sl_drawer *self, size_t member) {
  const sl_tied_set *set = self->set;
  const size_t width = set->sample.width;
  const double count = (double)set->picked->leaders;
  const double growth = sqrt(count / fmax(count - (double)self->known_count, count / 4));
  double *column = self->columns[member];
  memcpy(column, self->gaps + member * SL_DRAW_SIZE, SL_DRAW_SIZE * sizeof *column);
  for (size_t other = 0; other < width; other++)
    if (self->known[other])
      sl_vector_add_scaled(SL_DRAW_SIZE, -self->matrix[other * width + member],
                           self->gaps + other * SL_DRAW_SIZE, column);
  for (size_t i = 0; i < SL_DRAW_SIZE; i++)
    column[i] = set->scales[member].coordinates[self->rows[i / SL_DONORS]] + growth * column[i];
  sl_scale_to_values(set, member, SL_DRAW_SIZE, column);
}

void sl_drawer_draw(sl_drawer *self, sl_random *stream) {
  if (!self->stale)
    return;
  const sl_sample *sample = &self->set->sample;
  const bool partly = self->known_count > 0 && self->known_count < sample->width;
  const uint32_t *donors =
      partly && self->set->candidates ? neighbours_of_rows(self, stream) : self->strangers;
  if (partly)
    measure_gaps(self, donors);
  for (size_t member = 0; member < sample->width; member++) {
    const sl_variable *variable = &sample->variables[member];
    const bool known = self->known[member];
    if (!self->columns[member])
      continue;
    if (partly && !known && !variable->categorical)
      move_donors(self, member);
    else
      for (size_t i = 0; i < SL_DRAW_SIZE; i++)
        self->columns[member][i] = variable->values[known ? self->rows[i / SL_DONORS] : donors[i]];
  }
  self->stale = false;
}
