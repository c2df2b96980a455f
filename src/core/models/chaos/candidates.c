#include "core/models/chaos/candidates.h"

#include "core/base/sort.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

enum {
  FIRST_DEGREES = 6, /* tried for an input that is not yet in use */
  FEW_DEGREES = 3,   /* likewise, among many inputs */
  MANY_INPUTS = 50,
  DEGREE_STRIDE = 3,
  FAR_STRIDE = 14,
  MOST_LONE_STEMS = 300,
  SURPLUS = 10 /* how many are ranked by score, for each that is kept by score and bar */
};

/* The bar of a term, and what is added for each further input, for a gap of one degree below it in
   an input, for a wider gap, and per log of the unused inputs if it brings one in. */
static const double LEAST_BAR = 2.2, INPUT_BAR = 1, GAP_BAR = 2.5, ORPHAN_BAR = 7,
                    NEW_INPUT_BAR = 1.5;

/* A stand-in for the bar, per input and degree, that is cheap enough for every cell of the grid. */
static const double SURPRISE = 0.3;

static bool is_categorical(const sl_chaos_space *space, size_t input) {
  return space->runs->data->inputs->laws[input]->level_count > 0;
}

static size_t total_degree(const sl_chaos_space *space, const sl_chaos_term *term) {
  size_t total = 0;
  for (size_t k = 0; k < term->length; k++)
    total += is_categorical(space, term->powers[k].input) ? 1 : term->powers[k].degree;
  return total;
}

static bool holds_with(const sl_expansion *fit, const sl_chaos_term *term, sl_power power) {
  const sl_chaos_term changed = sl_term_with(term, power);
  return sl_terms_hold(fit->count, fit->terms, &changed);
}

/* A symmetric effect skips every other degree, so a gap of one counts for little. */
static double bar_of(const sl_chaos_space *space, const sl_expansion *fit, const size_t *uses,
                     size_t unused, const sl_chaos_term *term) {
  const size_t own_use = sl_terms_hold(fit->count, fit->terms, term);
  double bar = LEAST_BAR;
  for (const sl_power *power = term->powers; power < term->powers + term->length; power++) {
    const uint32_t input = power->input, degree = is_categorical(space, input) ? 1 : power->degree;
    if (uses[input] == own_use)
      bar += NEW_INPUT_BAR * log((double)(unused + own_use));
    if (holds_with(fit, term, (sl_power){input, degree - 1}))
      continue;
    bar +=
        degree > 1 && holds_with(fit, term, (sl_power){input, degree - 2}) ? GAP_BAR : ORPHAN_BAR;
  }
  return bar + INPUT_BAR * ((double)term->length - 1);
}

sl_status sl_term_bars(const sl_chaos_space *space, const sl_expansion *fit, size_t count,
                       const sl_chaos_term *terms, double *bars, sl_error *error) {
  sl_pool scratch = {0};
  size_t *uses = SL_ALLOC(&scratch, size_t, space->width), unused = 0;
  if (!uses)
    return sl_out_of_memory(error);
  for (const sl_chaos_term *term = fit->terms; term < fit->terms + fit->count; term++)
    for (size_t k = 0; k < term->length; k++)
      uses[term->powers[k].input]++;
  for (size_t input = 0; input < space->width; input++)
    unused += space->bases[input] && uses[input] == 0;
  for (size_t i = 0; i < count; i++)
    bars[i] = bar_of(space, fit, uses, unused, &terms[i]);
  sl_pool_free(&scratch);
  return SL_OK;
}

/* Every candidate is a stem times one factor. */
typedef struct {
  size_t stem_count, factor_count;
  sl_chaos_term *stems;
  size_t *starts;
  sl_power *factors;
} grid;

static bool has_factor(const sl_chaos_space *space, sl_power power) {
  return space->bases[power.input] && power.degree <= space->bases[power.input]->factor_count;
}

/* These find interactions that have no main effects. */
static void add_lone_stems(const sl_chaos_space *space, bool far, grid *all) {
  for (uint32_t degree = 1; degree <= (far ? FIRST_DEGREES : 1); degree++)
    for (uint32_t input = 0; input < space->width && all->stem_count < MOST_LONE_STEMS; input++)
      if (has_factor(space, (sl_power){input, degree}))
        all->stems[all->stem_count++] = (sl_chaos_term){1, {{input, degree}}};
  for (uint32_t second = 1; far && second < space->width; second++)
    for (uint32_t first = 0; first < second && all->stem_count < MOST_LONE_STEMS; first++)
      if (has_factor(space, (sl_power){first, 1}) && has_factor(space, (sl_power){second, 1}))
        all->stems[all->stem_count++] = (sl_chaos_term){2, {{first, 1}, {second, 1}}};
}

/* The stems are the terms, the terms less one input, and some lone ones. The factors reach a few
   degrees past those in use. */
static grid lay_grid(const sl_chaos_space *space, const sl_expansion *fit, bool far,
                     sl_pool *pool) {
  const size_t *used = sl_factor_starts(space, fit->count, fit->terms, pool);
  const size_t room = fit->count * (SL_LONGEST_TERM + 1) + MOST_LONE_STEMS;
  grid all = {.stems = SL_ALLOC(pool, sl_chaos_term, room),
              .starts = SL_ALLOC(pool, size_t, space->width + 1)};
  if (pool->failed)
    return all;
  const bool many = space->width > MANY_INPUTS;
  for (uint32_t input = 0; input < space->width; input++) {
    const size_t degree = used[input + 1] - used[input];
    const size_t stride = far && (degree > 0 || !many) ? FAR_STRIDE : DEGREE_STRIDE;
    size_t reach = space->bases[input] ? space->bases[input]->factor_count : 0;
    if (!is_categorical(space, input))
      reach = sl_min(reach, sl_max(degree + stride, many ? FEW_DEGREES : FIRST_DEGREES));
    all.starts[input + 1] = all.factor_count += reach;
  }
  add_lone_stems(space, far, &all);
  for (const sl_chaos_term *term = fit->terms; term < fit->terms + fit->count; term++) {
    if (term->length < SL_LONGEST_TERM)
      all.stems[all.stem_count++] = *term;
    for (size_t k = 0; k < term->length; k++)
      all.stems[all.stem_count++] = sl_term_with(term, (sl_power){term->powers[k].input, 0});
  }
  all.stem_count = sl_sort_terms(all.stem_count, all.stems);
  all.factors = SL_ALLOC(pool, sl_power, all.factor_count);
  for (uint32_t input = 0; all.factors && input < space->width; input++)
    for (size_t i = all.starts[input]; i < all.starts[input + 1]; i++)
      all.factors[i] = (sl_power){input, (uint32_t)(i - all.starts[input] + 1)};
  return all;
}

/* What one search for candidates works with. */
typedef struct {
  const sl_chaos_space *space;
  const sl_expansion *fit;
  sl_quest quest;
  grid grid;
  double *scores; /* for each cell of the grid */
  size_t room, count;
  sl_chaos_term *terms; /* the best by score alone */
  double *merits;       /* minus their squared scores, so that the best sorts first */
} shortlist;

static sl_status take_best_scores(shortlist *list, sl_pool *scratch, sl_error *error) {
  const grid *all = &list->grid;
  const size_t cells = all->stem_count * all->factor_count;
  uint32_t *cell_of = SL_ALLOC(scratch, uint32_t, cells),
           *order = SL_ALLOC(scratch, uint32_t, cells);
  if (scratch->failed)
    return sl_out_of_memory(error);
  size_t count = 0;
  for (size_t stem = 0, cell = 0; stem < all->stem_count; stem++)
    for (size_t factor = 0; factor < all->factor_count; factor++, cell++) {
      const sl_power power = all->factors[factor];
      if (sl_term_degree(&all->stems[stem], power.input) > 0)
        continue;
      const double surprise =
          1 + SURPRISE * (all->stems[stem].length +
                          (is_categorical(list->space, power.input) ? 1 : power.degree));
      list->scores[count] = -list->scores[cell] * list->scores[cell] / surprise;
      cell_of[count++] = (uint32_t)cell;
    }
  if (sl_order(count, list->scores, order, error) != SL_OK)
    return error->status;
  for (size_t rank = 0; rank < count && list->count < list->room; rank++) {
    const size_t cell = cell_of[order[rank]];
    const sl_chaos_term term =
        sl_term_with(&all->stems[cell / all->factor_count], all->factors[cell % all->factor_count]);
    if (total_degree(list->space, &term) > list->quest.degree ||
        sl_terms_hold(list->fit->count, list->fit->terms, &term))
      continue;
    list->terms[list->count] = term;
    list->merits[list->count++] = list->scores[order[rank]];
  }
  return SL_OK;
}

static sl_status fill_shortlist(shortlist *list, size_t *count, sl_chaos_term *candidates,
                                sl_pool *scratch, sl_error *error) {
  const grid all = list->grid = lay_grid(list->space, list->fit, list->quest.far, scratch);
  list->scores = SL_ALLOC(scratch, double, all.stem_count *all.factor_count);
  list->terms = SL_ALLOC(scratch, sl_chaos_term, list->room);
  list->merits = SL_ALLOC(scratch, double, list->room);
  double *bars = SL_ALLOC(scratch, double, list->room);
  uint32_t *order = SL_ALLOC(scratch, uint32_t, list->room);
  if (scratch->failed)
    return sl_out_of_memory(error);
  if (sl_score_products(list->space, all.stem_count, all.stems, all.starts, list->quest.residuals,
                        list->scores, error) != SL_OK ||
      take_best_scores(list, scratch, error) != SL_OK ||
      sl_term_bars(list->space, list->fit, list->count, list->terms, bars, error) != SL_OK)
    return error->status;
  for (size_t i = 0; i < list->count; i++)
    list->merits[i] /= bars[i];
  if (sl_order(list->count, list->merits, order, error) != SL_OK)
    return error->status;
  size_t taken = 0;
  for (size_t rank = 0; rank < list->count && taken < *count; rank++) {
    candidates[taken] = list->terms[order[rank]];
    size_t twin = 0;
    while (!sl_same_term(&candidates[twin], &candidates[taken]))
      twin++;
    taken += twin == taken;
  }
  *count = taken;
  return SL_OK;
}

sl_status sl_find_candidates(const sl_chaos_space *space, const sl_expansion *fit, sl_quest quest,
                             size_t *count, sl_chaos_term *candidates, sl_error *error) {
  shortlist list = {.space = space, .fit = fit, .quest = quest, .room = SURPLUS * *count};
  sl_pool scratch = {0};
  const sl_status status = fill_shortlist(&list, count, candidates, &scratch, error);
  sl_pool_free(&scratch);
  return status;
}
