/* Preloaded by the tests to act as a cluster's node might. Each variable turns on one habit:
     STALE_CACHE   a record shows only as much as when this process last locked it, as in nfs(5)
     NO_LOCKS      the file system refuses every lock
     CGROUP_ROOT   /proc/self/cgroup and /sys/fs/cgroup are under this folder
     OPENMP_BLAS   OpenBLAS sets OpenMP's number of threads with its own, as its OpenMP build does
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static off_t cached_size;

static bool is_record(int descriptor) {
  char link[64], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "record.jsonl");
}

int fcntl(int descriptor, int command, ...) {
  int (*next)(int, int, ...) = dlsym(RTLD_NEXT, "fcntl");
  va_list rest;
  va_start(rest, command);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  const bool locks = command == F_SETLK || command == F_SETLKW;
  if (locks && getenv("NO_LOCKS")) {
    errno = ENOLCK;
    return -1;
  }
  const int result = next(descriptor, command, argument);
  struct stat file;
  if ((locks || command == F_SETFL) && is_record(descriptor) && fstat(descriptor, &file) == 0)
    cached_size = file.st_size;
  return result;
}

ssize_t pread(int descriptor, void *bytes, size_t count, off_t offset) {
  ssize_t (*next)(int, void *, size_t, off_t) = dlsym(RTLD_NEXT, "pread");
  if (getenv("STALE_CACHE") && is_record(descriptor) && offset + (off_t)count > cached_size)
    count = cached_size > offset ? (size_t)(cached_size - offset) : 0;
  return next(descriptor, bytes, count, offset);
}

FILE *fopen(const char *path, const char *mode) {
  FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
  const char *root = getenv("CGROUP_ROOT");
  char moved[PATH_MAX];
  snprintf(moved, sizeof moved, "%s%s", root && strstr(path, "/cgroup") ? root : "", path);
  return next(moved, mode);
}

void openblas_set_num_threads(int count);
void openblas_set_num_threads(int count) {
  void (*set)(int) = dlsym(dlopen("libgomp.so.1", RTLD_NOW), "omp_set_num_threads");
  if (getenv("OPENMP_BLAS"))
    set(count);
}
