#include "io/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static int wake_pipe[2] = {-1, -1};
static atomic_int interrupt, repeats;
static atomic_bool arrived[NSIG];
static void (*on_interrupt)(void);

static void open_pipe(void) {
  if (pipe2(wake_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
    wake_pipe[0] = wake_pipe[1] = -1;
}

/* A forked child must not drain its parent's pipe. */
static void reopen_pipe(void) {
  close(wake_pipe[0]);
  close(wake_pipe[1]);
  open_pipe();
}

int sl_wake_descriptor(void) {
  static bool opened;
  if (!opened) {
    opened = true;
    open_pipe();
    pthread_atfork(NULL, NULL, reopen_pipe);
  }
  return wake_pipe[0];
}

void sl_wake(void) {
  const int saved = errno;
  const ssize_t written = write(wake_pipe[1], "", 1);
  (void)written; /* a full pipe wakes as well */
  errno = saved;
}

void sl_wake_drain(void) {
  char bytes[256];
  while (read(wake_pipe[0], bytes, sizeof bytes) == sizeof bytes)
    continue;
}

static void note_signal(int number) {
  arrived[number] = true;
  if (number == SIGINT || number == SIGTERM || number == SIGHUP) {
    if (number != SIGINT || interrupt == 0)
      interrupt = number;
    repeats++;
    on_interrupt();
  }
  sl_wake();
}

void sl_catch_signals(void (*notify)(void)) {
  /* Catching SIGXFSZ makes a write past the file size limit fail as on a full disk. */
  static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGWINCH, SIGCONT, SIGCHLD, SIGXFSZ};
  on_interrupt = notify;
  sl_wake_descriptor();
  for (size_t i = 0; i < sizeof caught / sizeof *caught; i++) {
    const int number = caught[i];
    struct sigaction action;
    sigaction(number, NULL, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) /* under nohup */
      continue;
    /* A request to stop also breaks out of a blocking read. */
    action = (struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART};
    if (number == SIGINT || number == SIGTERM || number == SIGHUP)
      action.sa_flags = number == SIGINT ? 0 : (int)SA_RESETHAND;
    sigaction(number, &action, NULL);
  }
}

int sl_pending_interrupt(void) {
  return interrupt;
}

void sl_clear_interrupt(void) {
  int expected = SIGINT;
  repeats = 0;
  atomic_compare_exchange_strong(&interrupt, &expected, 0);
}

bool sl_take_insistence(void) {
  return repeats >= 3 && atomic_exchange(&repeats, 0);
}

bool sl_take_signal(int number) {
  return atomic_exchange(&arrived[number], false);
}
