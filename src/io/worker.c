#include "io/worker.h"

#include "io/limit.h"
#include "io/signals.h"

#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>

/* Handing a job over and back takes about 50 microseconds. */
static const double TINY_JOB_SECONDS = 3e-4;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queued = PTHREAD_COND_INITIALIZER, ended = PTHREAD_COND_INITIALIZER;
static sl_turn *queue;
static enum { NOT_STARTED, STARTED, INLINE_ONLY } state;
static atomic_int threads;
static int most_threads = INT_MAX;
static int workers, busy_threads; /* how many were started, and what their turns take */

static void take_turn(sl_turn *turn) {
  const double deadline = omp_get_wtime() + turn->seconds;
  do
    turn->status =
        sl_job_cancelled(turn->job) ? SL_CANCELLED : turn->job->step(turn->job, &turn->error);
  while (turn->status == SL_OK && omp_get_wtime() < deadline);
}

static int team_size(const sl_turn *turn) {
  const int share = threads / turn->sharing;
  return share > 1 ? share : 1;
}

/* A worker keeps the threads of its largest team, so the k-th takes at most a k-th share. */
static bool may_start(const sl_turn *turn, int rank) {
  return turn->sharing >= rank && (busy_threads == 0 || busy_threads + team_size(turn) <= threads);
}

static void *serve(void *unused) {
  static int ranked;
  pthread_mutex_lock(&lock);
  for (const int rank = ++ranked;;) {
    while (!queue || !may_start(queue, rank))
      pthread_cond_wait(&queued, &lock);
    sl_turn *turn = queue;
    const int team = team_size(turn);
    queue = turn->next;
    busy_threads += team;
    if (queue)
      pthread_cond_broadcast(&queued);
    pthread_mutex_unlock(&lock);
    omp_set_num_threads(team);
    take_turn(turn);
    pthread_mutex_lock(&lock);
    busy_threads -= team;
    if (queue)
      pthread_cond_broadcast(&queued);
    turn->running = false;
    pthread_cond_broadcast(&ended);
    sl_wake();
  }
  return unused;
}

/* A worker and its teams inherit a full signal mask, so signals reach the main thread. */
static void start_worker(void) {
  sigset_t all, before;
  sigfillset(&all);
  sl_wake_descriptor();
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t worker;
  workers += pthread_create(&worker, NULL, serve, NULL) == 0;
  state = workers > 0 ? STARTED : INLINE_ONLY;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void sl_worker_submit(sl_turn *turn) {
  const bool tiny = turn->job->seconds > 0 && turn->job->seconds < TINY_JOB_SECONDS;
  if (!tiny && state != INLINE_ONLY && workers < turn->sharing && workers < threads)
    start_worker();
  if (tiny || state == INLINE_ONLY) {
    take_turn(turn);
    return;
  }
  turn->running = true;
  turn->next = NULL;
  pthread_mutex_lock(&lock);
  sl_turn **last = &queue;
  while (*last)
    last = &(*last)->next;
  *last = turn;
  pthread_mutex_unlock(&lock);
  pthread_cond_broadcast(&queued);
}

void sl_worker_stop(sl_turn *turn) {
  if (!turn->running || state != STARTED)
    return;
  turn->job->cancel = true;
  pthread_mutex_lock(&lock);
  for (sl_turn **link = &queue; *link; link = &(*link)->next)
    if (*link == turn) {
      *link = turn->next;
      turn->status = SL_CANCELLED;
      turn->running = false;
      pthread_cond_broadcast(&queued);
      break;
    }
  while (turn->running)
    pthread_cond_wait(&ended, &lock);
  pthread_mutex_unlock(&lock);
}

static void work_inline(void) {
  state = INLINE_ONLY;
  threads = most_threads = 1;
}

void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

/* OpenBLAS maps 128 MB for each thread that is in it, keeps them, and retries for ever if it
   cannot. So under a limit, map them now, and use no more threads than leave most of the memory for
   data. */
static void fit_memory_limit(void) {
  enum { MEGABYTES_A_THREAD = 512, MOST = 32 };
  const size_t megabytes = sl_memory_limit() >> 20;
  if (megabytes > (size_t)MEGABYTES_A_THREAD * 1024)
    return;
  const size_t affordable = megabytes / MEGABYTES_A_THREAD;
  most_threads = threads < MOST ? threads : MOST;
  if (affordable < (size_t)most_threads)
    most_threads = affordable > 0 ? (int)affordable : 1;
  threads = most_threads;
  void *buffers[MOST + 1];
  for (int i = 0; i <= most_threads; i++) /* one more for the main thread */
    buffers[i] = blas_memory_alloc(0);
  for (int i = 0; i <= most_threads; i++)
    blas_memory_free(buffers[i]);
}

void sl_worker_setup(void) {
  if (threads > 0)
    return;
  threads = omp_get_max_threads();
  fit_memory_limit();
  omp_set_num_threads(1);
  pthread_atfork(NULL, NULL, work_inline);
}

int sl_worker_threads(void) {
  return threads;
}

void sl_worker_set_threads(int count) {
  threads = count < most_threads ? count : most_threads;
}
