#include "io/keeper.h"

#include "io/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define GRACE 0.1  /* seconds from SIGTERM to SIGKILL */
#define STRAGGLE 1 /* seconds by which our SIGTERM may follow the program's */

enum { OUTPUT, ERRORS, LIFELINE, PIPES };

static int signals = -1;
static bool dismissed;

bool sl_keeper_begin(void) {
  static const int held[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGXFSZ};
  sigset_t set;
  sigemptyset(&set);
  for (size_t i = 0; i < sizeof held / sizeof *held; i++)
    sigaddset(&set, held[i]);
  sigprocmask(SIG_BLOCK, &set, NULL);
  signal(SIGCHLD, SIG_DFL);
  dismissed = sl_pending_interrupt() != 0;
  signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
  /* With a session and a name of its own, it survives a kill of the runner's, and can clear up. */
  return signals >= 0 && setsid() >= 0 && prctl(PR_SET_NAME, "run-keeper") == 0 &&
         prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

bool sl_keeper_dismissed(void) {
  struct signalfd_siginfo arrived;
  while (read(signals, &arrived, sizeof arrived) == sizeof arrived)
    dismissed |= arrived.ssi_signo != SIGCHLD && arrived.ssi_signo != SIGXFSZ;
  return dismissed;
}

static ssize_t read_tail(int descriptor, sl_tail *tail) {
  if (tail->length == tail->capacity) {
    tail->length = tail->capacity / 2;
    memmove(tail->bytes, tail->bytes + tail->capacity - tail->length, tail->length);
  }
  const ssize_t count = read(descriptor, tail->bytes + tail->length, tail->capacity - tail->length);
  tail->length += count > 0 ? (size_t)count : 0;
  return count;
}

/* Returns 0 or an error number. The program leads a new process group. */
static int spawn(const sl_launch *launch, int pipes[PIPES][2], pid_t *program) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t none;
  sigemptyset(&none);
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  int problem = ENOMEM;
  if (posix_spawn_file_actions_adddup2(&actions, pipes[OUTPUT][1], STDOUT_FILENO) == 0 &&
      posix_spawn_file_actions_adddup2(&actions, pipes[ERRORS][1], STDERR_FILENO) == 0 &&
      posix_spawn_file_actions_addchdir_np(&actions, launch->folder) == 0)
    problem = posix_spawn(program, launch->words[0], &actions, &attributes, launch->words, environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return problem;
}

/* The program inherits the reading end. Should the keeper itself be killed, the writing end closes,
   and the kernel kills the program's group. */
static void arm_lifeline(int reading_end, pid_t program) {
  fcntl(reading_end, F_SETSIG, SIGKILL);
  fcntl(reading_end, F_SETOWN, -program);
  fcntl(reading_end, F_SETFL, O_ASYNC);
}

/* Reaps adopted orphans, but not the program: while it is a zombie, its group's id stays ours. */
static bool has_ended(pid_t program) {
  for (;;) {
    siginfo_t child = {0};
    if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid == program)
      return true;
    if (child.si_pid == 0)
      return false;
    waitpid(child.si_pid, NULL, 0);
  }
}

static void attend(sl_launch *launch, int pipes[PIPES][2], pid_t program) {
  sl_tail *const tails[] = {&launch->output, &launch->errors};
  struct pollfd polled[] = {
      {pipes[OUTPUT][0], POLLIN, 0}, {pipes[ERRORS][0], POLLIN, 0}, {signals, POLLIN, 0}};
  double deadline = omp_get_wtime() + launch->timeout;
  bool warned = false;
  for (;;) {
    const bool leaving = sl_keeper_dismissed(), late = omp_get_wtime() >= deadline;
    if (has_ended(program) || (warned && late))
      return;
    if (!warned && (leaving || late)) {
      kill(-program, SIGTERM);
      launch->timed_out = late;
      launch->cut_short = !late;
      warned = true;
      deadline = omp_get_wtime() + GRACE;
    }
    poll(polled, 3, (int)ceil(1000 * fmin(fmax(deadline - omp_get_wtime(), 0), 3600)));
    for (int stream = OUTPUT; stream <= ERRORS; stream++)
      if (polled[stream].revents)
        read_tail(polled[stream].fd, tails[stream]);
  }
}

static pid_t parent_of(pid_t process) {
  char text[256];
  snprintf(text, sizeof text, "/proc/%d/stat", (int)process);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  const ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length > 0 ? length : 0] = '\0';
  const char *name_end = strrchr(text, ')'); /* "PID (NAME) STATE PARENT" */
  return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static bool kill_children(void) {
  const pid_t self = getpid();
  bool killed = false;
  DIR *processes = opendir("/proc");
  if (!processes)
    return false;
  for (const struct dirent *entry; (entry = readdir(processes));) {
    const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
    if (process > 0 && parent_of(process) == self)
      killed |= kill(process, SIGKILL) == 0;
  }
  closedir(processes);
  return killed;
}

/* Descendants that left the group become our children as their parents die. */
static void sweep(sl_launch *launch, pid_t program) {
  kill(-program, SIGKILL);
  kill(program, SIGKILL);
  waitpid(program, &launch->status, 0);
  for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;)
    if (reaped == 0 && (!kill_children() || waitpid(-1, NULL, 0) < 0))
      return;
}

static void drain(int descriptor, sl_tail *tail) {
  fcntl(descriptor, F_SETFL, O_NONBLOCK);
  while (read_tail(descriptor, tail) > 0)
    continue;
}

/* A scheduler signals a job's processes one at a time, and may reach the program first. If we are
   next, its end was no fault of its own. */
static void await_dismissal(int status) {
  const bool terminated =
      WIFSIGNALED(status) ? WTERMSIG(status) == SIGTERM : WEXITSTATUS(status) == 128 + SIGTERM;
  const double deadline = omp_get_wtime() + STRAGGLE;
  struct pollfd polled = {signals, POLLIN, 0};
  while (terminated && !sl_keeper_dismissed() && omp_get_wtime() < deadline)
    poll(&polled, 1, 100);
}

bool sl_keeper_run(sl_launch *launch) {
  int pipes[PIPES][2], opened = 0;
  while (opened < PIPES && pipe2(pipes[opened], O_CLOEXEC) == 0)
    opened++;
  pid_t program = 0;
  const bool ready = opened == PIPES && fcntl(pipes[LIFELINE][0], F_SETFD, 0) == 0;
  const int problem = ready ? spawn(launch, pipes, &program) : errno;
  if (ready && problem == 0) {
    arm_lifeline(pipes[LIFELINE][0], program);
    attend(launch, pipes, program);
    sweep(launch, program);
    drain(pipes[OUTPUT][0], &launch->output);
    drain(pipes[ERRORS][0], &launch->errors);
    if (!launch->timed_out)
      await_dismissal(launch->status);
  }
  while (opened-- > 0) {
    close(pipes[opened][0]);
    close(pipes[opened][1]);
  }
  errno = problem;
  return problem == 0;
}
