/* The loops over rows that turn a column into a figure's series. Each ignores what is not finite.
 */
#include "bind/bind.h"
#include "core/base/sort.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* extent(array, positive): the least and the greatest value; nothing if there is none. */
static int extent(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  const double above = lua_toboolean(L, 2) ? 0 : -INFINITY;
  double low = INFINITY, high = -INFINITY;
  for (size_t i = 0; i < column->count; i++) {
    const double value = column->values[i];
    if (value > above && value < INFINITY) {
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
  }
  lua_pushnumber(L, low);
  lua_pushnumber(L, high);
  return low <= high ? 2 : 0;
}

/* The rows of the finite values, smallest first. Leaves one scratch value on the stack. */
static const uint32_t *order_finite(lua_State *L, const sl_column *column, size_t *count) {
  uint32_t *order = sl_push_scratch(L, column->count, sizeof *order);
  sl_error error;
  sl_check_status(L, sl_order(column->count, column->values, order, &error), &error);
  *count = 0;
  for (size_t i = 0; i < column->count; i++)
    if (isfinite(column->values[order[i]]))
      order[(*count)++] = order[i];
  return order;
}

static void push_rows(lua_State *L, size_t count, const uint32_t *rows) {
  double *positions = sl_push_array(L, count)->values;
  for (size_t i = 0; i < count; i++)
    positions[i] = rows[i] + 1.0;
}

/* split(array, most) returns the rows in order of value and, unless there are more than `most`
   distinct values, a list of {value, rows} for each. A category's value is its code. */
static int split(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  const size_t most = sl_check_size(L, 2);
  size_t count, groups = 0;
  const uint32_t *order = order_finite(L, column, &count);
  push_rows(L, count, order);
  lua_newtable(L);
  for (size_t first = 0, end = 0; first < count; first = end) {
    const double value = column->values[order[first]];
    while (end < count && column->values[order[end]] == value)
      end++;
    if (++groups > most) {
      lua_pop(L, 1);
      return 1;
    }
    lua_createtable(L, 0, 2);
    sl_set_number(L, "value", value);
    push_rows(L, end - first, order + first);
    lua_setfield(L, -2, "rows");
    lua_rawseti(L, -2, (lua_Integer)groups);
  }
  return 2;
}

/* Tukey's whiskers reach the last values within 1.5 interquartile ranges of the box. */
static void set_box(lua_State *L, size_t count, const double *sorted) {
  const double lower = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.25);
  const double upper = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.75);
  size_t first = 0, last = count - 1;
  while (first < last && sorted[first] < lower - 1.5 * (upper - lower))
    first++;
  while (last > first && sorted[last] > upper + 1.5 * (upper - lower))
    last--;
  sl_set_number(L, "lower", lower);
  sl_set_number(L, "upper", upper);
  sl_set_number(L, "low", fmin(sorted[first], lower));
  sl_set_number(L, "high", fmax(sorted[last], upper));
  double *outliers = sl_push_array(L, count - (last - first + 1))->values;
  for (size_t i = 0; i < count; i++)
    if (i < first || i > last)
      *outliers++ = sorted[i];
  lua_setfield(L, -2, "outliers");
}

/* describe(array): its count, mean, median, deciles and box; nothing if it has no values. */
static int describe(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  size_t count;
  const uint32_t *order = order_finite(L, column, &count);
  if (count == 0)
    return 0;
  double *sorted = sl_push_scratch(L, count, sizeof *sorted);
  for (size_t i = 0; i < count; i++)
    sorted[i] = column->values[order[i]];
  lua_newtable(L);
  sl_set_integer(L, "count", count);
  sl_set_number(L, "mean", gsl_stats_mean(sorted, 1, count));
  sl_set_number(L, "median", gsl_stats_median_from_sorted_data(sorted, 1, count));
  sl_set_number(L, "first_decile", gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.1));
  sl_set_number(L, "last_decile", gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.9));
  set_box(L, count, sorted);
  return 1;
}

/* tally(array, edges): how many values are in each [edge, next edge); the last bin is closed. */
static int tally(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  size_t edge_count;
  const double *edges = sl_check_numbers(L, 2, &edge_count);
  luaL_argcheck(L, edge_count >= 2, 2, "two edges or more expected");
  double *counts = sl_push_scratch(L, edge_count - 1, sizeof *counts);
  for (size_t i = 0; i < column->count; i++) {
    const double value = column->values[i];
    if (value >= edges[0] && value <= edges[edge_count - 1])
      counts[sl_count_at_most(edge_count - 1, edges, value) - 1]++;
  }
  sl_push_numbers(L, edge_count - 1, counts);
  return 1;
}

SL_MODULE(series) {
  static const luaL_Reg functions[] = {
      {"extent", extent}, {"split", split}, {"describe", describe}, {"tally", tally}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
