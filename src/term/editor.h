/* Reading a line at the prompt, with editing, completion and history. */
#ifndef SL_EDITOR_H
#define SL_EDITOR_H

#include <stddef.h>

typedef struct {
  /* Finds the completions of line[0, cursor), and returns the length of the word they replace. */
  size_t (*find)(void *context, const char *line, size_t cursor);
  /* One of the completions last found, from 0; NULL past the last. */
  const char *(*candidate)(void *context, size_t position);
  void *context;
} sl_completer;

/* The line, which lasts until the next call. NULL at the end of input, or on an interrupt. */
const char *sl_editor_read(const char *prompt, const sl_completer *completer);

/* History is a convenience: these do without a file that is NULL or cannot be used. */
void sl_editor_load_history(const char *path);
void sl_editor_remember(const char *entry, const char *path);

#endif
