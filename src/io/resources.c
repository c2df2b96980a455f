#include "io/resources.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Infinite if the file is absent or says "max". */
static double read_limit(const char *path) {
  char text[32], *end = text;
  FILE *file = fopen(path, "re");
  if (!file)
    return INFINITY;
  const double limit = fgets(text, sizeof text, file) ? strtod(text, &end) : 0;
  fclose(file);
  return end > text ? limit : INFINITY;
}

/* A group is also held to the limits of those above it. Shortens `group` as it climbs. */
static double least_limit(const char *mount, char *group, const char *name) {
  double least = INFINITY;
  for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
    char path[2 * PATH_MAX];
    *end = '\0';
    snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
    least = fmin(least, read_limit(path));
  }
  return least;
}

/* cgroups(7): a line is ID:CONTROLLERS:PATH, and version 2 has no controllers in it. */
double sl_usable_memory(void) {
  static const char version_1[] = ":memory:", version_2[] = "0::";
  double least = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups)
    return least;
  for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
    char *memory = strstr(line, version_1);
    if (memory)
      least = fmin(least, least_limit("/sys/fs/cgroup/memory", memory + strlen(version_1),
                                      "memory.limit_in_bytes"));
    else if (strncmp(line, version_2, strlen(version_2)) == 0)
      least = fmin(least, least_limit("/sys/fs/cgroup", line + strlen(version_2), "memory.max"));
  }
  fclose(groups);
  return least;
}

void sl_unbind_thread(void) {
  cpu_set_t all;
  CPU_ZERO(&all);
  for (int place = 0; place < omp_get_num_places(); place++) {
    int cores[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE)
      return;
    omp_get_place_proc_ids(place, cores);
    for (int i = 0; i < count; i++)
      CPU_SET(cores[i], &all);
  }
  if (CPU_COUNT(&all) > 0)
    sched_setaffinity(0, sizeof all, &all);
}
