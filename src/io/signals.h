/* Signals, and the pipe that wakes the main thread for them and for the worker. */
#ifndef SL_SIGNALS_H
#define SL_SIGNALS_H

#include <stdbool.h>

/* Readable whenever something has happened since sl_wake_drain. -1 if no pipe can be made. */
int sl_wake_descriptor(void);
void sl_wake(void);
void sl_wake_drain(void);

/* From now on SIGINT, SIGTERM and SIGHUP set the pending interrupt and call `notify`, which must be
   async-signal-safe; a second SIGTERM or SIGHUP kills. SIGWINCH, SIGCONT and SIGCHLD only wake. */
void sl_catch_signals(void (*notify)(void));

/* The signal that asked to stop, or 0. It stays until cleared; only SIGINT can be. */
int sl_pending_interrupt(void);
void sl_clear_interrupt(void);

/* Whether the interrupt has been asked for three times since this was last true. */
bool sl_take_insistence(void);

/* Whether `number` has arrived since it was last taken. */
bool sl_take_signal(int number);

#endif
