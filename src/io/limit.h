/* The limit on this process's memory. The executable needs it before it loads the module. */
#ifndef SL_LIMIT_H
#define SL_LIMIT_H

#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>

/* In bytes; SIZE_MAX if there is none. */
static inline size_t sl_memory_limit(void) {
  struct rlimit space = {RLIM_INFINITY, 0}, data = space;
  getrlimit(RLIMIT_AS, &space);
  getrlimit(RLIMIT_DATA, &data);
  const rlim_t least = space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur;
  return least == RLIM_INFINITY ? SIZE_MAX : (size_t)least;
}

#endif
