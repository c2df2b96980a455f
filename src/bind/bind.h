/* What the bindings share. A binding checks its arguments, calls, and pushes. Each file is one Lua
   module, sobolab.bind.NAME, which `require` finds by its SL_MODULE. A Lua error is a longjmp, so
   whatever a binding holds belongs to a userdata first. */
#ifndef SL_BIND_H
#define SL_BIND_H

#include "core/base/job.h"
#include "core/base/units.h"
#include "core/models/data.h"
#include "core/models/model.h"

#include <lauxlib.h>
#include <lua.h>

#define SL_EXPORT __attribute__((visibility("default")))
#define SL_MODULE(name)                                                                            \
  SL_EXPORT int luaopen_sobolab_bind_##name(lua_State *L);                                         \
  int luaopen_sobolab_bind_##name(lua_State *L)

/* The types of boxed objects. A module may add its own. */
#define SL_ARRAY "array"
#define SL_DIST "distribution"
#define SL_INPUTS "inputs"
#define SL_DATA "training data"
#define SL_BASIS "basis"
#define SL_MODEL "model"

/* The registry key of the folder that holds lua/ and scripts/. */
#define SL_ROOT_KEY "sobolab.root"

/* Raises the error's message, if `status` is a failure. */
void sl_check_status(lua_State *L, sl_status status, const sl_error *error);

/* Raises the pending interrupt, if there is one. For a long loop on the main thread. */
void sl_check_interrupt(lua_State *L);

/* A box is a userdata that owns one reference. Push it, then make the object and fill it:

     sl_box *box = sl_push_box(L, SL_DIST);
     sl_fill_box(L, box, sl_dist_new(..., &box->error));

   Filling raises the error if the object is NULL, and tells the collector its size. */
typedef struct {
  void *object;
  sl_error error;
} sl_box;

sl_box *sl_push_box(lua_State *L, const char *type);
void *sl_fill_box(lua_State *L, sl_box *box, void *object);

/* The metatable of a type of box, for a module that gives it methods. */
void sl_push_metatable(lua_State *L, const char *type);

/* Pushes a box with a new reference to `object`. */
void sl_push_object(lua_State *L, const char *type, const void *object);

/* The object in the box at `index`, or in the `handle` field of a table there. */
const void *sl_check_object(lua_State *L, int index, const char *type);
const void *sl_test_object(lua_State *L, int index, const char *type); /* NULL if it is none */

/* Zeroed memory that lasts while it is on the stack. */
void *sl_push_scratch(lua_State *L, size_t count, size_t size);

/* These read a Lua list, and each leaves one scratch value on the stack. */
const void **sl_check_objects(lua_State *L, int index, const char *type, size_t *count);
const char **sl_check_strings(lua_State *L, int index, size_t *count);
double *sl_check_numbers(lua_State *L, int index, size_t *count);
/* A list of `width` arrays of one length. With `holder`, the rows last as long as that pool. */
sl_rows sl_check_rows(lua_State *L, int index, size_t width, sl_pool *holder);
/* Each input's group, numbered from 1; nil makes each its own. Likewise with `holder`. */
sl_groups sl_check_groups(lua_State *L, int index, size_t input_count, sl_pool *holder);
/* An array with each row's unit, numbered from 1. Likewise with `holder`. */
sl_units sl_check_units(lua_State *L, int index, size_t rows, sl_pool *holder);

size_t sl_check_size(lua_State *L, int index);

/* Pushes a new array of zeros, to be filled before Lua sees it. */
sl_column *sl_push_array(lua_State *L, size_t count);

/* Pushes a list of numbers, or sets one as a field of the table on top; nil for NULL. */
void sl_push_numbers(lua_State *L, size_t count, const double *values);
void sl_set_numbers(lua_State *L, const char *key, size_t count, const double *values);
void sl_set_number(lua_State *L, const char *key, double value);
void sl_set_integer(lua_State *L, const char *key, size_t value);

/* Fields of the options table at `index`, with a value for nil. Lua has checked their ranges. */
double sl_number_field(lua_State *L, int index, const char *key, double otherwise);
size_t sl_size_field(lua_State *L, int index, const char *key, size_t otherwise);
bool sl_flag_field(lua_State *L, int index, const char *key);
uint64_t sl_seed_field(lua_State *L, int index); /* "seed", which must be there */

/* A job is boxed with the function that pushes its result so far, for `job:result()`. Fill the box
   as any other, and give it to sobolab.job's `run`. */
typedef int sl_push_result(lua_State *L, const sl_job *job);
sl_box *sl_push_job(lua_State *L, sl_push_result *push_result);

/* Pushes a job of the binding's own: a zeroed struct of `size` bytes that starts with an sl_job.
   It suits a single call that should run off the main thread. */
void *sl_push_new_job(lua_State *L, size_t size, sl_job_step *step, sl_push_result *push_result);

/* Raises "not enough memory" if the pool has failed. */
void sl_check_pool(lua_State *L, const sl_pool *pool);

/* `count` new columns of `rows` zeros, owned by `pool`; and a Lua list of columns. */
sl_column **sl_new_columns(lua_State *L, sl_pool *pool, size_t count, size_t rows);
void sl_push_columns(lua_State *L, size_t count, sl_column *const *columns);

#endif
