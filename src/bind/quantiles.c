/* The multipliers of a standard error that give two-sided intervals. */
#include "bind/bind.h"

#include <gsl/gsl_cdf.h>

/* student(level, degrees of freedom) */
static int student(lua_State *L) {
  lua_pushnumber(L, gsl_cdf_tdist_Qinv((1 - luaL_checknumber(L, 1)) / 2, luaL_checknumber(L, 2)));
  return 1;
}

/* normal(level) */
static int normal(lua_State *L) {
  lua_pushnumber(L, gsl_cdf_ugaussian_Qinv((1 - luaL_checknumber(L, 1)) / 2));
  return 1;
}

SL_MODULE(quantiles) {
  static const luaL_Reg functions[] = {{"student", student}, {"normal", normal}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
