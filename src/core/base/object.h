/* Ownership. A pool owns memory and references, and drops them together. An object is a
   reference-counted struct that starts with an sl_object, and so has a pool of its own. */
#ifndef SL_OBJECT_H
#define SL_OBJECT_H

#include "core/base/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. Allocate several arrays, then test `failed` once. One thread at a time. */
typedef struct {
  struct sl_pool_entry *entries;
  size_t bytes;
  bool failed;
} sl_pool;

/* Zeroed memory on a cache line. Returns NULL and sets `failed` when there is none. */
void *sl_pool_alloc(sl_pool *pool, size_t count, size_t size);
#define SL_ALLOC(pool, type, count) ((type *)sl_pool_alloc(pool, count, sizeof(type)))

void *sl_pool_copy(sl_pool *pool, const void *items, size_t count, size_t size);
const char *sl_pool_string(sl_pool *pool, const char *text);

/* Keeps a reference to `object` for the life of the pool, and returns it. */
const void *sl_pool_hold(sl_pool *pool, const void *object);

/* Takes over the caller's reference to a new `object`. NULL sets `failed`. */
void *sl_pool_adopt(sl_pool *pool, void *object);

/* Calls `cleanup(resource)` when the pool is freed, or at once if that cannot be recorded. */
void sl_pool_defer(sl_pool *pool, void (*cleanup)(void *), void *resource);

/* Drops everything, newest first, and leaves the pool empty. */
void sl_pool_free(sl_pool *pool);

typedef struct {
  atomic_size_t references;
  sl_pool pool;
} sl_object;

/* A zeroed object of `size` bytes with one reference. */
void *sl_object_new(size_t size, sl_error *error);

/* Returns `object`, or releases it and returns NULL if its pool has failed. */
void *sl_object_checked(void *object, sl_error *error);

/* Both accept NULL. */
void *sl_retain(const void *object);
void sl_release(const void *object);

#endif
