#include "term/editor.h"

#include "io/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

enum { HISTORY_ENTRIES = 2000 };

static const sl_completer *completing;

/* An interrupt reads as the end of input, which leaves a search or a question as well as the line.
   Signals are let in only while waiting, so that none slips between the test and the wait. */
static int read_key(FILE *input) {
  sigset_t all, before;
  sigfillset(&all);
  for (;;) {
    rl_check_signals();
    if (sl_pending_interrupt())
      return EOF;
    if (sl_take_signal(SIGCONT))
      rl_forced_update_display();
    struct pollfd keys = {fileno(input), POLLIN, 0};
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool ready = !rl_pending_signal() && ppoll(&keys, 1, NULL, &before) > 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (ready)
      return rl_getc(input);
  }
}

/* Readline looks back for a character that ends words: give it the one before our word. */
static char *find_word(void) {
  static char boundary[2];
  const size_t cursor = (size_t)rl_point;
  const size_t length = completing->find(completing->context, rl_line_buffer, cursor);
  boundary[0] = length < cursor ? rl_line_buffer[cursor - length - 1] : '\n';
  return boundary;
}

static char *next_candidate(const char *word, int position) {
  (void)word;
  const char *candidate = completing->candidate(completing->context, (size_t)position);
  rl_completion_suppress_append = 1;
  return candidate ? strdup(candidate) : NULL;
}

/* The user's .inputrc is read later, and so overrides these. */
static void configure(void) {
  rl_readline_name = "sobolab";
  rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
  rl_change_environment = 0;      /* LINES and COLUMNS would fix the size of the full screen */
  rl_basic_quote_characters = ""; /* or a completed folder would close its string */
  rl_getc_function = read_key;
  rl_completion_word_break_hook = find_word;
  rl_completion_entry_function = next_candidate;
  rl_variable_bind("show-all-if-ambiguous", "on");
  rl_variable_bind("revert-all-at-newline", "on");
  rl_initialize();
}

const char *sl_editor_read(const char *prompt, const sl_completer *completer) {
  static char *line;
  if (!completing)
    configure();
  completing = completer;
  free(line);
  sl_take_signal(SIGCONT);
  rl_reset_screen_size();
  line = readline(prompt);
  return sl_pending_interrupt() ? NULL : line;
}

void sl_editor_load_history(const char *path) {
  /* Time stamps separate the entries in the file, so one entry may have several lines. */
  history_comment_char = '#';
  history_write_timestamps = history_multiline_entries = 1;
  using_history();
  if (path && history_truncate_file(path, HISTORY_ENTRIES) != ENOENT)
    read_history(path);
}

/* Appending at once keeps the history of several prompts, and of one that is killed. */
void sl_editor_remember(const char *entry, const char *path) {
  const HIST_ENTRY *last = history_get(history_base + history_length - 1);
  if (last && strcmp(last->line, entry) == 0)
    return;
  add_history(entry);
  if (path && append_history(1, path) == ENOENT)
    write_history(path);
}
