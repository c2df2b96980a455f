/* How functions report failure. One that makes an object returns it, or NULL; any other returns a
   status. Either way the cause is in the sl_error. */
#ifndef SL_STATUS_H
#define SL_STATUS_H

typedef enum {
  SL_OK,
  SL_DONE,          /* a job has finished */
  SL_NEEDS_OUTPUTS, /* a job waits for a model's outputs */
  SL_CANCELLED,     /* this and the following are failures */
  SL_INVALID,
  SL_NO_MEMORY,
  SL_NUMERIC,
  SL_SYSTEM
} sl_status;

typedef struct {
  sl_status status;
  char message[512]; /* one line for the user, in lower case, with no full stop */
} sl_error;

/* Fills `error`, and returns `status`. */
sl_status sl_fail(sl_error *error, sl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

sl_status sl_out_of_memory(sl_error *error);

#endif
