/* The whole terminal, through curses. There is one screen, and it belongs to the main thread. While
   it is open, exit() and fatal signals put the terminal back as it was. */
#ifndef SL_SCREEN_H
#define SL_SCREEN_H

#include "figure/grid.h"

typedef struct {
  char name[16]; /* a character, or "up", "enter", "ctrl-l", "click", "wheel-up" and so on */
  int x, y;      /* where the mouse was */
} sl_key;

/* Whether there is a terminal, and curses knows how to draw on its kind. */
bool sl_screen_is_possible(void);

sl_status sl_screen_open(sl_error *error);
void sl_screen_close(void); /* does nothing if it is closed */
bool sl_screen_is_open(void);

/* The rest need an open screen. */

int sl_screen_descriptor(void); /* readable when a key waits */

/* Carries out a Ctrl-Z or a change of size. Returns SL_DONE if the screen must be drawn again. */
sl_status sl_screen_attend(int *width, int *height, sl_error *error);

/* `afresh` repaints every cell, and not only those that changed. */
void sl_screen_show(const sl_grid *grid, bool colored, bool afresh);

/* False when no key waits. */
bool sl_screen_read(sl_key *key);

#endif
