/* A keeper is a forked process that runs other programs, one at a time, and leaves none of their
   descendants behind. */
#ifndef SL_KEEPER_H
#define SL_KEEPER_H

#include <stdbool.h>
#include <stddef.h>

/* The end of a stream: all of it, or at least the last `capacity` / 2 bytes. */
typedef struct {
  char *bytes;
  size_t capacity, length;
} sl_tail;

typedef struct {
  char *const *words; /* the program's path, its arguments, NULL */
  const char *folder;
  double timeout; /* seconds, or infinity */
  sl_tail output, errors;

  int status; /* as from waitpid */
  bool timed_out, cut_short;
} sl_launch;

/* Makes this process a keeper, out of reach of its terminal. False sets errno. */
bool sl_keeper_begin(void);

/* Whether SIGTERM, SIGINT or SIGHUP has come. It cuts a run short. */
bool sl_keeper_dismissed(void);

/* Runs a program to its end, with no standard input. False if it cannot start, and sets errno. */
bool sl_keeper_run(sl_launch *launch);

#endif
