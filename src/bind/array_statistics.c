/* Summaries and rearrangements of arrays. sobolab.array has checked that they hold numbers. */
#include "bind/bind.h"
#include "core/base/sort.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

static const sl_column *check_array(lua_State *L, int index) {
  return sl_check_object(L, index, SL_ARRAY);
}

/* The values that are not missing: the array itself if that is all of them. */
static int present(lua_State *L) {
  const sl_column *column = check_array(L, 1);
  size_t count = 0;
  for (size_t i = 0; i < column->count; i++)
    count += !isnan(column->values[i]);
  lua_settop(L, 1);
  if (count == column->count)
    return 1;
  double *kept = sl_push_array(L, count)->values;
  for (size_t i = 0; i < column->count; i++)
    if (!isnan(column->values[i]))
      *kept++ = column->values[i];
  return 1;
}

/* Neumaier's compensated sum. `running`, unless NULL, gets each partial sum. */
static double add_up(const sl_column *column, double *running) {
  double sum = 0, lost = 0;
  for (size_t i = 0; i < column->count; i++) {
    const double value = isnan(column->values[i]) ? 0 : column->values[i], next = sum + value;
    if (isfinite(next))
      lost += fabs(sum) >= fabs(value) ? (sum - next) + value : (value - next) + sum;
    sum = next;
    if (running)
      running[i] = isnan(column->values[i]) ? NAN : sum + lost;
  }
  return sum + lost;
}

static int sum(lua_State *L) {
  lua_pushnumber(L, add_up(check_array(L, 1), NULL));
  return 1;
}

static int cumulative_sum(lua_State *L) {
  const sl_column *column = check_array(L, 1);
  add_up(column, sl_push_array(L, column->count)->values);
  return 1;
}

static int mean(lua_State *L) {
  const sl_column *column = check_array(L, 1);
  lua_pushnumber(L, sl_vector_mean(column->count, column->values));
  return 1;
}

/* dot(a, b) */
static int dot(lua_State *L) {
  const sl_column *a = check_array(L, 1), *b = check_array(L, 2);
  luaL_argcheck(L, a->count == b->count, 2, "as many values expected");
  lua_pushnumber(L, sl_vector_dot(a->count, a->values, b->values));
  return 1;
}

/* weighted_sum(arrays, weights): both are lists, and not empty. */
static int weighted_sum(lua_State *L) {
  size_t count;
  const double *weights = sl_check_numbers(L, 2, &count);
  luaL_argcheck(L, count > 0, 2, "a weight or more expected");
  const sl_rows rows = sl_check_rows(L, 1, count, NULL);
  double *total = sl_push_array(L, rows.count)->values;
  for (size_t k = 0; k < count; k++)
    sl_vector_add_scaled(rows.count, weights[k], rows.columns[k], total);
  return 1;
}

/* With the number of values as divisor. */
static int variance(lua_State *L) {
  const sl_column *column = check_array(L, 1);
  lua_pushnumber(L, sl_vector_variance(column->count, column->values));
  return 1;
}

/* The least and the greatest value. */
static int extremes(lua_State *L) {
  const sl_column *column = check_array(L, 1);
  double least = INFINITY, most = -INFINITY;
  for (size_t i = 0; i < column->count; i++) {
    least = column->values[i] < least ? column->values[i] : least;
    most = column->values[i] > most ? column->values[i] : most;
  }
  lua_pushnumber(L, least <= most ? least : NAN);
  lua_pushnumber(L, least <= most ? most : NAN);
  return 2;
}

static const uint32_t *push_order(lua_State *L, const sl_column *column) {
  luaL_argcheck(L, column->count <= UINT32_MAX, 1, "too long to sort");
  uint32_t *positions = sl_push_scratch(L, column->count, sizeof *positions);
  sl_error error;
  sl_check_status(L, sl_order(column->count, column->values, positions, &error), &error);
  return positions;
}

static int order(lua_State *L) {
  const sl_column *column = check_array(L, 1);
  const uint32_t *positions = push_order(L, column);
  double *out = sl_push_array(L, column->count)->values;
  for (size_t i = 0; i < column->count; i++)
    out[i] = positions[i] + 1.0;
  return 1;
}

static int ranks(lua_State *L) {
  const sl_column *column = check_array(L, 1);
  const uint32_t *positions = push_order(L, column);
  double *out = sl_push_array(L, column->count)->values;
  for (size_t first = 0, end; first < column->count; first = end) {
    const double value = column->values[positions[first]];
    end = first + 1;
    while (end < column->count && column->values[positions[end]] == value)
      end++;
    for (size_t i = first; i < end; i++)
      out[positions[i]] = isnan(value) ? NAN : (double)(first + end + 1) / 2;
  }
  return 1;
}

/* quantiles(array, probabilities), of an array with no missing value. */
static int quantiles(lua_State *L) {
  const sl_column *column = check_array(L, 1), *probabilities = check_array(L, 2);
  const uint32_t *positions = push_order(L, column);
  double *out = sl_push_array(L, probabilities->count)->values;
  for (size_t k = 0; k < probabilities->count; k++) {
    const double probability = probabilities->values[k];
    luaL_argcheck(L, probability >= 0 && probability <= 1, 2, "from 0 to 1 expected");
    out[k] = NAN;
    if (column->count == 0)
      continue;
    const double place = (double)(column->count - 1) * probability, part = place - floor(place);
    const double below = column->values[positions[(size_t)place]];
    const double above = column->values[positions[(size_t)ceil(place)]], gap = above - below;
    out[k] = below == above   ? below
             : gap < INFINITY ? below + part * gap
                              : (1 - part) * below + part * above;
  }
  return 1;
}

/* Centres the values, and scales them to at most 1, so that no square overflows. */
static double *push_standardised(lua_State *L, const sl_column *column, double *scale) {
  double *values = sl_push_scratch(L, column->count, sizeof *values);
  sl_vector_affine(column->count, -sl_vector_mean(column->count, column->values), 1, column->values,
                   values);
  *scale = 0;
  for (size_t i = 0; i < column->count; i++)
    *scale = fabs(values[i]) > *scale ? fabs(values[i]) : *scale;
  for (size_t i = 0; i<column->count && * scale> 0; i++)
    values[i] /= *scale;
  return values;
}

/* line(x, y): the slope and the correlation, of finite arrays. */
static int line(lua_State *L) {
  const sl_column *x = check_array(L, 1), *y = check_array(L, 2);
  luaL_argcheck(L, x->count == y->count, 2, "as many values expected");
  double x_scale, y_scale;
  const double *u = push_standardised(L, x, &x_scale), *v = push_standardised(L, y, &y_scale);
  const double uv = sl_vector_dot(x->count, u, v), uu = sl_vector_dot(x->count, u, u);
  lua_pushnumber(L, uv / uu * y_scale / x_scale);
  lua_pushnumber(L, uv / sqrt(uu * sl_vector_dot(x->count, v, v)));
  return 2;
}

static bool is_true(double value) {
  return value < 0 || value > 0;
}

static int which(lua_State *L) {
  const sl_column *column = check_array(L, 1);
  size_t count = 0;
  for (size_t i = 0; i < column->count; i++)
    count += is_true(column->values[i]);
  double *positions = sl_push_array(L, count)->values;
  for (size_t i = 0; i < column->count; i++)
    if (is_true(column->values[i]))
      *positions++ = (double)i + 1;
  return 1;
}

/* histogram(array, edges): a bin holds its lower edge, and the last its upper edge too. */
static int histogram(lua_State *L) {
  const sl_column *column = check_array(L, 1), *edges = check_array(L, 2);
  luaL_argcheck(L, edges->count >= 2, 2, "two edges or more expected");
  const size_t bins = edges->count - 1;
  double *counts = sl_push_array(L, bins)->values;
  for (size_t i = 0; i < column->count; i++) {
    const double value = column->values[i];
    if (value >= edges->values[0] && value <= edges->values[bins])
      counts[sl_count_at_most(bins - 1, edges->values + 1, value)]++;
  }
  return 1;
}

/* concat(arrays): the result has the levels of the first. */
static int concat(lua_State *L) {
  size_t part_count, count = 0;
  const sl_column **parts = (const sl_column **)sl_check_objects(L, 1, SL_ARRAY, &part_count);
  luaL_argcheck(L, part_count > 0, 1, "an array or more expected");
  for (size_t part = 0; part < part_count; part++)
    count += parts[part]->count;
  sl_column *whole = sl_push_array(L, count);
  for (size_t part = 0, at = 0; part < part_count; at += parts[part++]->count)
    memcpy(whole->values + at, parts[part]->values, parts[part]->count * sizeof(double));
  sl_column_share_levels(whole, parts[0]);
  sl_check_pool(L, &whole->object.pool);
  return 1;
}

SL_MODULE(array_statistics) {
  static const luaL_Reg functions[] = {{"present", present},
                                       {"sum", sum},
                                       {"cumulative_sum", cumulative_sum},
                                       {"mean", mean},
                                       {"variance", variance},
                                       {"extremes", extremes},
                                       {"order", order},
                                       {"ranks", ranks},
                                       {"which", which},
                                       {"histogram", histogram},
                                       {"concat", concat},
                                       {"quantiles", quantiles},
                                       {"line", line},
                                       {"dot", dot},
                                       {"weighted_sum", weighted_sum},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
