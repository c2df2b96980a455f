#include "core/base/object.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

struct sl_pool_entry {
  struct sl_pool_entry *next;
  void (*cleanup)(void *);
  void *resource;
};

static struct sl_pool_entry *add_entry(sl_pool *pool, size_t payload) {
  struct sl_pool_entry *entry = calloc(1, sizeof *entry + payload);
  if (!entry) {
    pool->failed = true;
    return NULL;
  }
  entry->next = pool->entries;
  pool->entries = entry;
  pool->bytes += sizeof *entry + payload;
  return entry;
}

void *sl_pool_alloc(sl_pool *pool, size_t count, size_t size) {
  if (size != 0 && count > (PTRDIFF_MAX / 2) / size) {
    pool->failed = true;
    return NULL;
  }
  struct sl_pool_entry *entry = add_entry(pool, count * size + CACHE_LINE);
  if (!entry)
    return NULL;
  char *payload = (char *)(entry + 1);
  return payload + (CACHE_LINE - (uintptr_t)payload % CACHE_LINE);
}

void *sl_pool_copy(sl_pool *pool, const void *items, size_t count, size_t size) {
  void *copy = sl_pool_alloc(pool, count, size);
  if (copy && count > 0)
    memcpy(copy, items, count * size);
  return copy;
}

const char *sl_pool_string(sl_pool *pool, const char *text) {
  return sl_pool_copy(pool, text, strlen(text) + 1, 1);
}

void sl_pool_defer(sl_pool *pool, void (*cleanup)(void *), void *resource) {
  struct sl_pool_entry *entry = add_entry(pool, 0);
  if (!entry) {
    cleanup(resource);
    return;
  }
  entry->cleanup = cleanup;
  entry->resource = resource;
}

static void release_resource(void *object) {
  sl_release(object);
}

const void *sl_pool_hold(sl_pool *pool, const void *object) {
  sl_pool_defer(pool, release_resource, sl_retain(object));
  return object;
}

void *sl_pool_adopt(sl_pool *pool, void *object) {
  if (!object) {
    pool->failed = true;
    return NULL;
  }
  pool->bytes += ((sl_object *)object)->pool.bytes;
  const struct sl_pool_entry *before = pool->entries;
  sl_pool_defer(pool, release_resource, object);
  return pool->entries == before ? NULL : object;
}

void sl_pool_free(sl_pool *pool) {
  while (pool->entries) {
    struct sl_pool_entry *entry = pool->entries;
    pool->entries = entry->next;
    if (entry->cleanup)
      entry->cleanup(entry->resource);
    free(entry);
  }
  *pool = (sl_pool){0};
}

void *sl_object_new(size_t size, sl_error *error) {
  sl_object *object = calloc(1, size);
  if (!object) {
    sl_out_of_memory(error);
    return NULL;
  }
  atomic_init(&object->references, 1);
  return object;
}

void *sl_object_checked(void *object, sl_error *error) {
  if (!object || !((sl_object *)object)->pool.failed)
    return object;
  sl_release(object);
  sl_out_of_memory(error);
  return NULL;
}

void *sl_retain(const void *object) {
  sl_object *counted = (sl_object *)object;
  if (counted)
    atomic_fetch_add(&counted->references, 1);
  return counted;
}

void sl_release(const void *object) {
  sl_object *counted = (sl_object *)object;
  if (counted && atomic_fetch_sub(&counted->references, 1) == 1) {
    sl_pool_free(&counted->pool);
    free(counted);
  }
}
