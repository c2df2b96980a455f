#include "io/crew.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  atomic_size_t task;
  char problem[512];
} desk;

typedef struct {
  atomic_size_t claimed;
  desk desks[];
} board;

struct sl_crew {
  sl_object object;
  size_t size;
  pid_t owner;
  int last_signal;
  pid_t *workers; /* 0 where none runs */
  board *shared;
};

static size_t board_bytes(const sl_crew *crew) {
  return sizeof(board) + crew->size * sizeof(desk);
}

static void disband(void *object) {
  const sl_crew *crew = object;
  const size_t own = crew->owner == getpid() ? crew->size : 0;
  for (size_t member = 0; member < own; member++)
    if (crew->workers[member] > 0)
      kill(crew->workers[member], crew->last_signal);
  for (size_t member = 0; member < own; member++)
    while (crew->workers[member] > 0 && waitpid(crew->workers[member], NULL, 0) < 0 &&
           errno == EINTR)
      continue;
  munmap(crew->shared, board_bytes(crew));
}

sl_crew *sl_crew_new(size_t size, int last_signal, sl_error *error) {
  sl_crew *crew = sl_object_new(sizeof *crew, error);
  if (!crew)
    return NULL;
  sl_pool *pool = &crew->object.pool;
  crew->size = size;
  crew->owner = getpid();
  crew->last_signal = last_signal;
  crew->workers = SL_ALLOC(pool, pid_t, size);
  if (!pool->failed)
    crew->shared =
        mmap(NULL, board_bytes(crew), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pool->failed |= crew->shared == MAP_FAILED;
  if (!pool->failed)
    sl_pool_defer(pool, disband, crew);
  return sl_object_checked(crew, error);
}

size_t sl_crew_size(const sl_crew *crew) {
  return crew->size;
}

static void become_worker(const sl_crew *crew, bool silent) {
  if (prctl(PR_SET_PDEATHSIG, crew->last_signal) != 0 || getppid() != crew->owner)
    _exit(1);
  for (int number = 1; number < SIGRTMIN; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      signal(number, SIG_DFL);
  }
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int descriptor = 0; nowhere >= 0 && descriptor <= (silent ? STDERR_FILENO : 0); descriptor++)
    dup2(nowhere, descriptor);
}

pid_t sl_crew_fork(sl_crew *crew, size_t member, bool silent) {
  crew->shared->desks[member].task = 0;
  fflush(NULL); /* or the worker would write it all again */
  const pid_t worker = fork();
  if (worker == 0)
    become_worker(crew, silent);
  crew->workers[member] = worker > 0 ? worker : 0;
  return worker;
}

size_t sl_crew_claim(sl_crew *crew, size_t member) {
  fflush(NULL); /* what the last task wrote must survive a kill during the next */
  const size_t task = atomic_fetch_add(&crew->shared->claimed, 1) + 1;
  crew->shared->desks[member].task = task;
  return task;
}

void sl_crew_leave(sl_crew *crew, size_t member, const char *problem) {
  desk *own = &crew->shared->desks[member];
  snprintf(own->problem, sizeof own->problem, "%s", problem ? problem : "");
  own->task = 0;
  fflush(NULL);
  _exit(0);
}

bool sl_crew_reap(sl_crew *crew, size_t member, sl_departure *departure) {
  const desk *own = &crew->shared->desks[member];
  int status = 0;
  if (crew->workers[member] == 0 || waitpid(crew->workers[member], &status, WNOHANG) == 0)
    return false;
  crew->workers[member] = 0;
  *departure = (sl_departure){own->task, status, own->problem};
  return true;
}
