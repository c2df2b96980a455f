/* The threads on which jobs are stepped, and the only ones that start OpenMP teams. Turns start in
   their order, once enough of the threads are free. The main thread stays free for keys, and may
   fork: a child steps its jobs inline, on one thread. */
#ifndef SL_WORKER_H
#define SL_WORKER_H

#include "core/base/job.h"

/* One stretch of work on a job. While `running`, only the job's progress may be read. */
typedef struct sl_turn {
  sl_job *job;
  double seconds; /* the turn ends after the first step that finishes later than this */
  int sharing;    /* it takes one of so many equal shares of the threads */
  atomic_bool running;
  sl_status status;
  sl_error error;
  struct sl_turn *next;
} sl_turn;

/* Queues the turn, and calls sl_wake when it has ended. A tiny job runs at once instead. */
void sl_worker_submit(sl_turn *turn);

/* Cancels the turn's job if it is running, and waits for it to stop. */
void sl_worker_stop(sl_turn *turn);

/* Call once from the main thread, before the rest. */
void sl_worker_setup(void);

int sl_worker_threads(void);
void sl_worker_set_threads(int count);

#endif
