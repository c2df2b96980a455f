#include "term/screen.h"

#include "io/signals.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

static const int guarded[] = {SIGTSTP, SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,
                              SIGILL,  SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
enum { GUARDED = sizeof guarded / sizeof *guarded };

static struct {
  SCREEN *curses;
  FILE *device;
  int descriptor;
  pid_t owner;            /* a forked child must leave the terminal alone */
  TERMINAL *line_editors; /* readline shares terminfo's current terminal */
  struct termios shell_modes;
  char farewell[256]; /* what endwin would send, for a signal handler */
  struct sigaction former[GUARDED];
  atomic_bool must_suspend;
} screen;

static void on_signal(int number) {
  const bool ours = getpid() == screen.owner;
  if (ours && number == SIGTSTP) {
    screen.must_suspend = true;
    sl_wake();
    return;
  }
  if (ours && write(screen.descriptor, screen.farewell, strlen(screen.farewell)) >= 0)
    tcsetattr(screen.descriptor, TCSANOW, &screen.shell_modes);
  for (size_t i = 0; i < GUARDED; i++)
    if (guarded[i] == number)
      sigaction(number, &screen.former[i], NULL);
  raise(number);
}

static void guard_signals(void) {
  for (size_t i = 0; i < GUARDED; i++) {
    sigaction(guarded[i], NULL, &screen.former[i]);
    if (screen.former[i].sa_handler != SIG_IGN)
      sigaction(guarded[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                NULL);
  }
}

static void release_signals(void) {
  for (size_t i = 0; i < GUARDED; i++)
    sigaction(guarded[i], &screen.former[i], NULL);
}

static int add_to_farewell(int byte) {
  const size_t used = strlen(screen.farewell);
  if (used + 1 < sizeof screen.farewell)
    screen.farewell[used] = (char)byte;
  return byte;
}

static void prepare_farewell(void) {
  const char *const parts[] = {key_mouse ? "\033[?1006;1000l" : NULL, exit_attribute_mode,
                               keypad_local, cursor_normal, exit_ca_mode};
  memset(screen.farewell, 0, sizeof screen.farewell);
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    if (parts[i])
      tputs(parts[i], 1, add_to_farewell);
}

bool sl_screen_is_possible(void) {
  FILE *device = fopen("/dev/tty", "r+e");
  if (!device)
    return false;
  TERMINAL *before = set_curterm(NULL);
  int problem;
  const bool possible = setupterm(NULL, fileno(device), &problem) == OK && cursor_address;
  if (cur_term)
    del_curterm(cur_term);
  set_curterm(before);
  fclose(device);
  return possible;
}

sl_status sl_screen_open(sl_error *error) {
  if (screen.device)
    return sl_fail(error, SL_INVALID, "the screen is already in use");
  fflush(stdout);
  screen.device = fopen("/dev/tty", "r+e"); /* standard input may be a table */
  if (!screen.device)
    return sl_fail(error, SL_SYSTEM, "cannot open the terminal: %s", strerror(errno));
  if (!screen.owner)
    atexit(sl_screen_close);
  screen.owner = getpid();
  screen.descriptor = fileno(screen.device);
  screen.line_editors = cur_term;
  tcgetattr(screen.descriptor, &screen.shell_modes);
  guard_signals(); /* first, or curses installs a Ctrl-Z handler that outlives the screen */
  screen.curses = newterm(NULL, screen.device, screen.device);
  if (!screen.curses || !cursor_address) {
    sl_screen_close();
    return sl_fail(error, SL_SYSTEM, "curses cannot draw on this terminal; is TERM right?");
  }
  prepare_farewell();
  cbreak();
  noecho();
  nonl();
  curs_set(0);
  keypad(stdscr, TRUE);
  nodelay(stdscr, TRUE);
  typeahead(-1);
  set_escdelay(20);
  mouseinterval(0);
  mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
  if (start_color() == OK)
    use_default_colors();
  return SL_OK;
}

void sl_screen_close(void) {
  if (!screen.device || getpid() != screen.owner)
    return;
  if (screen.curses) {
    endwin();
    delscreen(screen.curses);
  }
  set_curterm(screen.line_editors);
  release_signals();
  fclose(screen.device);
  screen.device = NULL;
  screen.curses = NULL;
}

bool sl_screen_is_open(void) {
  return screen.device != NULL;
}

int sl_screen_descriptor(void) {
  return screen.descriptor;
}

sl_status sl_screen_attend(int *width, int *height, sl_error *error) {
  bool stale = atomic_exchange(&screen.must_suspend, false);
  if (stale) {
    endwin();
    release_signals();
    raise(SIGTSTP);
    guard_signals();
  }
  struct winsize size;
  if (ioctl(screen.descriptor, TIOCGWINSZ, &size) != 0)
    return sl_fail(error, SL_SYSTEM, "the terminal has gone: %s", strerror(errno));
  if (size.ws_col > 0 && size.ws_row > 0 && is_term_resized(size.ws_row, size.ws_col)) {
    resize_term(size.ws_row, size.ws_col);
    stale = true;
  }
  getmaxyx(stdscr, *height, *width);
  return sl_take_signal(SIGCONT) || stale ? SL_DONE : SL_OK;
}

/* With eight colours, a colour of the cube keeps its stronger channels, and a grey is plain. */
static int available_color(int color) {
  if (color < 0 || COLORS >= 256)
    return color;
  const int red = (color - 16) / 36, green = (color - 16) / 6 % 6, blue = (color - 16) % 6;
  const int most = red > green ? (red > blue ? red : blue) : (green > blue ? green : blue);
  const int basic = (2 * red >= most) | (2 * green > most) << 1 | (4 * blue > 3 * most) << 2;
  return color >= 232 || basic == COLOR_WHITE ? SL_DEFAULT_COLOR : basic;
}

void sl_screen_show(const sl_grid *grid, bool colored, bool afresh) {
  colored = colored && has_colors();
  for (int y = 0; y < grid->height; y++)
    for (int x = 0; x < grid->width; x++) {
      const sl_cell *cell = &grid->cells[y * grid->width + x];
      if (!cell->character)
        continue;
      const attr_t attributes = (cell->attributes & SL_BOLD ? A_BOLD : 0) |
                                (cell->attributes & SL_FAINT ? A_DIM : 0) |
                                (cell->attributes & SL_REVERSE ? A_REVERSE : 0);
      const bool plain = !colored || (cell->color < 0 && cell->background < 0);
      const int pair =
          plain ? 0 : alloc_pair(available_color(cell->color), available_color(cell->background));
      cchar_t content;
      setcchar(&content, (wchar_t[]){cell->character, cell->accent, 0}, attributes,
               (short)(pair < 0 ? 0 : pair), NULL);
      mvadd_wch(y, x, &content);
    }
  clearok(stdscr, afresh);
  refresh();
}

static const char *name_mouse(sl_key *key) {
  MEVENT event;
  if (getmouse(&event) != OK)
    return NULL;
  key->x = event.x;
  key->y = event.y;
  return event.bstate & BUTTON1_PRESSED   ? "click"
         : event.bstate & BUTTON4_PRESSED ? "wheel-up"
         : event.bstate & BUTTON5_PRESSED ? "wheel-down"
                                          : NULL;
}

static const char *name_key(bool special, wint_t code) {
  static const struct {
    wint_t code;
    const char *name;
  } names[] = {{KEY_UP, "up"},       {KEY_DOWN, "down"},   {KEY_LEFT, "left"},
               {KEY_RIGHT, "right"}, {KEY_HOME, "home"},   {KEY_END, "end"},
               {KEY_PPAGE, "pgup"},  {KEY_NPAGE, "pgdn"},  {KEY_BACKSPACE, "backspace"},
               {KEY_DC, "delete"},   {KEY_ENTER, "enter"}, {KEY_BTAB, "shift-tab"},
               {'\r', "enter"},      {'\n', "enter"},      {'\t', "tab"},
               {033, "esc"},         {'\b', "backspace"},  {0177, "backspace"},
               {' ', "space"}};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (names[i].code == code && special == (code >= KEY_MIN))
      return names[i].name;
  return NULL;
}

bool sl_screen_read(sl_key *key) {
  wint_t code;
  for (int kind; (kind = get_wch(&code)) != ERR;) {
    const bool special = kind == KEY_CODE_YES;
    *key = (sl_key){0};
    const char *name = special && code == KEY_MOUSE ? name_mouse(key) : name_key(special, code);
    if (name)
      snprintf(key->name, sizeof key->name, "%s", name);
    else if (!special && code < ' ')
      snprintf(key->name, sizeof key->name, "ctrl-%c", (int)code + 'a' - 1);
    else if (special || snprintf(key->name, sizeof key->name, "%lc", code) < 0)
      continue;
    return true;
  }
  return false;
}
