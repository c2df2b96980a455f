/* Forked workers that claim numbered tasks from one shared counter. They never outlive the
   process that made them. */
#ifndef SL_CREW_H
#define SL_CREW_H

#include "core/base/object.h"

#include <sys/types.h>

typedef struct sl_crew sl_crew;

/* Workers get `last_signal` when their maker dies, or releases the crew and waits for them. */
sl_crew *sl_crew_new(size_t size, int last_signal, sl_error *error);

size_t sl_crew_size(const sl_crew *crew);

/* Forks worker number `member`, from 0, and returns as fork does. The worker has default signal
   handling and no standard input; if `silent`, no standard output or error either. */
pid_t sl_crew_fork(sl_crew *crew, size_t member, bool silent);

/* In a worker: the next task, from 1. */
size_t sl_crew_claim(sl_crew *crew, size_t member);

/* Ends a worker. A `problem` stops the whole piece of work. */
_Noreturn void sl_crew_leave(sl_crew *crew, size_t member, const char *problem);

typedef struct {
  size_t task;         /* the one that it held when it died; 0 if it left */
  int status;          /* as from waitpid */
  const char *problem; /* what it left with, or "" */
} sl_departure;

/* Whether the worker has ended since this was last asked. */
bool sl_crew_reap(sl_crew *crew, size_t member, sl_departure *departure);

#endif
