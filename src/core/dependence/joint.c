/* With the inputs u of a row known, two conditional draws f' and f'' give the loss
   E[(f - f')(f - f'')] = E Var(f | u) + E[(E[f' | u] - E[f | u])^2]: so a flaw in the draws counts
   only by its square. Every index is a difference of losses. */
#include "core/dependence/joint.h"

#include "core/base/vector.h"
#include "core/dependence/drawer.h"
#include "core/dependence/shapley.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 65536, FEWEST_ROWS = 4096, MOST_CELLS = 1 << 20 };
enum { MOST_BLOCKS = 192 }; /* a batch */

typedef struct {
  sl_job job;
  const sl_draws *draws;
  sl_joint_request request;
  sl_picked picked;
  sl_tied_set *sets;
  size_t *member_of; /* each input's place in its set */
  size_t *group_counts;
  size_t blocks; /* in each batch */
  atomic_size_t blocks_done;
  sl_joint_result found;
} joint_job;

/* One batch's work. */
typedef struct {
  const joint_job *joint;
  sl_random stream;
  sl_drawer **drawers;
  double **columns;
  double *own, *drawn; /* SL_DRAW_SIZE outputs for each draw */
  double *losses;      /* for each question of the walk, those of all the draws */
  size_t asked, draw;
  sl_status status;
  sl_error *error;
} walk;

static void predict(walk *self, double *outputs) {
  const joint_job *joint = self->joint;
  const sl_rows rows = {SL_DRAW_SIZE, joint->request.x.width, (const double *const *)self->columns};
  if (self->status == SL_OK && sl_job_cancelled(&joint->job))
    self->status = SL_CANCELLED;
  if (self->status != SL_OK)
    return;
  for (size_t set = 0; set < joint->request.sets.count; set++)
    sl_drawer_draw(self->drawers[set], &self->stream);
  self->status = sl_draws_predict(joint->draws, rows, outputs, self->error);
  const double low = joint->request.low, high = joint->request.high;
  for (size_t i = 0; i < joint->draws->sums.count * SL_DRAW_SIZE; i++)
    outputs[i] = outputs[i] < low ? low : outputs[i] > high ? high : outputs[i];
}

/* The mean over rows, and over pairs of their donors. */
static double loss(const double *own, const double *drawn) {
  double products = 0;
  for (size_t row = 0; row < SL_DRAW_SIZE; row += SL_DONORS) {
    double earlier = 0;
    for (size_t i = row; i < row + SL_DONORS; i++) {
      products += earlier * (own[i] - drawn[i]);
      earlier += own[i] - drawn[i];
    }
  }
  return 2 * products / (SL_DRAW_SIZE * (SL_DONORS - 1));
}

/* A walk is taken once to record the losses of all the draws, and then replayed for each. */
static double record_losses(void *context) {
  walk *self = context;
  const size_t count = self->joint->draws->sums.count;
  predict(self, self->drawn);
  for (size_t draw = 0; draw < count; draw++)
    self->losses[self->asked * count + draw] =
        loss(self->own + draw * SL_DRAW_SIZE, self->drawn + draw * SL_DRAW_SIZE);
  self->asked++;
  return 0;
}

static double replay_loss(void *context) {
  walk *self = context;
  return self->losses[self->asked++ * self->joint->draws->sums.count + self->draw];
}

static void stay(void *context, size_t group, bool known) {
  (void)context, (void)group, (void)known;
}

/* Makes one of the `parts` known or unknown; all of them for `part` = parts.count. */
static void set_known(const walk *self, sl_groups parts, size_t part, bool known) {
  const joint_job *joint = self->joint;
  for (size_t input = 0; input < joint->request.x.width; input++)
    if (part == parts.count || parts.of_input[input] == part)
      sl_drawer_set_known(self->drawers[joint->request.sets.of_input[input]],
                          joint->member_of[input], known);
}

static void set_group_known(void *context, size_t group, bool known) {
  const walk *self = context;
  set_known(self, self->joint->request.groups, group, known);
}

static void record_block(walk *self, sl_rotations rotations, sl_variance_parts *unused) {
  const sl_groups groups = self->joint->request.groups, sets = self->joint->request.sets;
  const sl_conditional_sampler sampler = {groups.count, set_group_known, record_losses, self};
  self->asked = 0;
  set_known(self, groups, groups.count, true);
  predict(self, self->own);
  sl_walk_totals(&sampler, 0, unused);
  for (size_t set = 0; set < sets.count; set++)
    if (self->joint->group_counts[set] > 1) {
      set_known(self, sets, set, false);
      record_losses(self);
      set_known(self, sets, set, true);
    }
  set_known(self, groups, groups.count, false);
  sl_walk_orders(&sampler, rotations, 0, unused);
}

static void move_sums(size_t count, double *from, sl_column *const *to, size_t at) {
  for (size_t k = 0; k < count; k++)
    to[k]->values[at] += from[k];
  memset(from, 0, count * sizeof *from);
}

static void replay_block(walk *self, sl_rotations rotations, sl_variance_parts *sums, size_t at) {
  const sl_joint_result *found = &self->joint->found;
  const sl_conditional_sampler sampler = {found->group_count, stay, replay_loss, self};
  const double weight = 1 / (double)self->joint->blocks;
  self->asked = 0;
  sl_walk_totals(&sampler, weight, sums);
  for (size_t set = 0; set < found->set_count; set++)
    if (self->joint->group_counts[set] > 1)
      found->set_total[set]->values[at] += weight * replay_loss(self);
  sl_walk_orders(&sampler, rotations, weight, sums);
  move_sums(1, &sums->variance, &found->variance, at);
  move_sums(found->group_count, sums->first, found->first, at);
  move_sums(found->group_count, sums->total, found->total, at);
  move_sums(found->group_count, sums->shapley, found->shapley, at);
}

static bool equip(walk *self, sl_pool *scratch) {
  const joint_job *joint = self->joint;
  const sl_groups sets = joint->request.sets;
  const size_t draws = joint->draws->sums.count;
  self->own = SL_ALLOC(scratch, double, draws *SL_DRAW_SIZE);
  self->drawn = SL_ALLOC(scratch, double, draws *SL_DRAW_SIZE);
  self->losses = SL_ALLOC(scratch, double, draws *(4 * joint->request.groups.count + sets.count));
  self->columns = SL_ALLOC(scratch, double *, joint->request.x.width);
  self->drawers = SL_ALLOC(scratch, sl_drawer *, sets.count);
  for (size_t set = 0; set < sets.count && !scratch->failed; set++) {
    double **own = SL_ALLOC(scratch, double *, joint->sets[set].sample.width);
    for (size_t input = 0; own && input < joint->request.x.width; input++)
      if (sets.of_input[input] == set) {
        self->columns[input] = SL_ALLOC(scratch, double, SL_DRAW_SIZE);
        own[joint->member_of[input]] = joint->draws->used[input] ? self->columns[input] : NULL;
      }
    self->drawers[set] = sl_drawer_new(&joint->sets[set], own, scratch);
  }
  return !scratch->failed;
}

/* Each pass over a batch's rows pairs the sets' values anew, since the sets are independent. */
static void start_block(walk *self, const uint32_t *rows, size_t count, size_t block) {
  for (size_t set = 0; set < self->joint->request.sets.count; set++) {
    uint32_t chosen[SL_DRAW_ROWS];
    for (size_t i = 0, visit = block * SL_DRAW_ROWS; i < SL_DRAW_ROWS; i++, visit++) {
      sl_random pass = sl_random_stream(sl_subseed(self->stream.key, set), visit / count);
      chosen[i] = rows[(visit + sl_random_below(&pass, count)) % count];
    }
    sl_drawer_start(self->drawers[set], chosen, &self->stream);
  }
}

static sl_status run_batch(void *context, size_t batch, sl_pool *scratch, sl_error *error) {
  joint_job *joint = context;
  const size_t group_count = joint->request.groups.count;
  const size_t draws = joint->draws->sums.count;
  sl_variance_parts sums = sl_variance_parts_new(group_count, scratch);
  walk self = {joint, sl_random_stream(joint->request.seed, batch + 1), .error = error};
  uint32_t *rows = SL_ALLOC(scratch, uint32_t, joint->picked.count);
  uint32_t *order = SL_ALLOC(scratch, uint32_t, group_count);
  if (!equip(&self, scratch))
    return sl_out_of_memory(error);
  size_t count = 0;
  for (size_t row = 0; row < joint->picked.count; row++)
    if (joint->picked.leader_of[row] % joint->found.count == batch)
      rows[count++] = (uint32_t)row;
  sl_vector_fill(draws, (double)count, joint->found.rows->values + batch * draws);
  for (size_t block = 0; block < joint->blocks && self.status == SL_OK; block++) {
    /* The rotations of one order put every group in every place. */
    const size_t turn = batch * joint->blocks + block;
    sl_random orders = sl_random_stream(~joint->request.seed, turn / group_count);
    sl_random_permutation(&orders, group_count, order);
    start_block(&self, rows, count, block);
    const sl_rotations rotations = {order, turn, 1};
    record_block(&self, rotations, &sums);
    for (self.draw = 0; self.draw < draws; self.draw++)
      replay_block(&self, rotations, &sums, batch * draws + self.draw);
    joint->job.progress =
        (double)++joint->blocks_done / (double)(joint->blocks * joint->found.count);
  }
  return self.status;
}

static sl_status learn_set(joint_job *self, size_t set, sl_error *error) {
  const sl_joint_request *request = &self->request;
  sl_pool *pool = &self->job.object.pool;
  const double **columns = SL_ALLOC(pool, const double *, request->x.width);
  bool *categorical = SL_ALLOC(pool, bool, request->x.width);
  bool *counted = SL_ALLOC(pool, bool, request->groups.count);
  if (pool->failed)
    return sl_out_of_memory(error);
  sl_rows x = {request->x.count, 0, columns};
  for (size_t input = 0; input < request->x.width; input++)
    if (request->sets.of_input[input] == set) {
      self->group_counts[set] += !counted[request->groups.of_input[input]];
      counted[request->groups.of_input[input]] = true;
      self->member_of[input] = x.width;
      categorical[x.width] = self->draws->inputs->laws[input]->level_count > 0;
      columns[x.width++] = request->x.columns[input];
    }
  sl_tied_set *tied = &self->sets[set];
  tied->picked = &self->picked;
  sl_status status = sl_take_sample(x, categorical, self->picked.count, self->picked.rows,
                                    &self->job, pool, &tied->sample, error);
  if (status == SL_OK && self->group_counts[set] > 1)
    status = sl_tied_set_learn(tied, request->local, &self->job, pool, error);
  return status;
}

/* From a forecast of the cost, and never from a clock, so that a seed repeats its result. */
static size_t affordable_blocks(const joint_job *self) {
  double seconds = 0;
  for (size_t set = 0; set < self->request.sets.count; set++)
    seconds += 4 * (double)self->group_counts[set] *
               (SL_DONORS * self->draws->row_seconds + sl_tied_set_seconds(&self->sets[set]));
  const double rows = fmin(self->request.seconds / seconds, self->request.visits);
  const double blocks = ceil(rows / (double)(SL_DRAW_ROWS * self->found.count));
  const size_t count = (size_t)fmin(fmax(blocks, 1), MOST_BLOCKS);
  /* A whole number of rotations a batch is worth some more time. */
  const size_t groups = self->request.groups.count;
  const size_t rounded = sl_max((count + groups / 2) / groups, 1) * groups;
  return 2 * rounded <= 5 * count ? rounded : count;
}

static sl_column **new_columns(size_t count, size_t size, sl_pool *pool, sl_error *error) {
  sl_column **columns = SL_ALLOC(pool, sl_column *, count);
  for (size_t k = 0; k < count && !pool->failed; k++)
    columns[k] = sl_pool_adopt(pool, sl_column_new(size, error));
  return columns;
}

static sl_status make_room(sl_joint_result *found, size_t draws, sl_pool *pool, sl_error *error) {
  const size_t size = found->count * draws;
  found->rows = sl_pool_adopt(pool, sl_column_new(size, error));
  found->variance = sl_pool_adopt(pool, sl_column_new(size, error));
  found->first = new_columns(found->group_count, size, pool, error);
  found->total = new_columns(found->group_count, size, pool, error);
  found->shapley = new_columns(found->group_count, size, pool, error);
  found->set_total = new_columns(found->set_count, size, pool, error);
  return pool->failed ? sl_out_of_memory(error) : SL_OK;
}

static sl_status step(sl_job *job, sl_error *error) {
  joint_job *self = (joint_job *)job;
  const sl_joint_request *request = &self->request;
  const size_t most = sl_min(sl_max(MOST_CELLS / request->x.width, FEWEST_ROWS), MOST_ROWS);
  sl_status status = sl_pick_rows(request->x.count, request->units, most, request->seed,
                                  &job->object.pool, &self->picked, error);
  for (size_t set = 0; set < request->sets.count && status == SL_OK; set++)
    status = learn_set(self, set, error);
  if (status != SL_OK)
    return status;
  self->found.count = sl_min(request->batches, self->picked.leaders);
  if (make_room(&self->found, self->draws->sums.count, &job->object.pool, error) != SL_OK)
    return error->status;
  self->blocks = affordable_blocks(self);
  status = sl_parallel(job, self->found.count, run_batch, self, error);
  return status == SL_OK ? SL_DONE : status;
}

sl_job *sl_joint_start(const sl_draws *draws, const sl_joint_request *request, sl_error *error) {
  joint_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  const size_t groups = request->groups.count, sets = request->sets.count;
  self->draws = sl_pool_hold(pool, draws);
  self->request = *request;
  self->sets = SL_ALLOC(pool, sl_tied_set, sets);
  self->member_of = SL_ALLOC(pool, size_t, request->x.width);
  self->group_counts = SL_ALLOC(pool, size_t, sets);
  self->found = (sl_joint_result){.group_count = groups, .set_count = sets};
  return sl_object_checked(self, error);
}

const sl_joint_result *sl_joint_found(const sl_job *job) {
  return &((const joint_job *)job)->found;
}
