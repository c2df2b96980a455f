/* The distinct texts of a column, numbered in the order of their first appearance. */
#ifndef SL_DICTIONARY_H
#define SL_DICTIONARY_H

#include "core/base/object.h"
#include "io/table/cell.h"

#include <stdint.h>

/* Starts as {0}. */
typedef struct {
  size_t count;
  const char **texts;
  size_t slot_count;
  struct sl_slot *slots;
  char *spare; /* room for more texts */
  size_t spare_bytes;
} sl_dictionary;

/* The text's number, which is the old `count` if it is new. `texts` and its strings belong to
   `lasting`, and the rest to `working`. Returns SIZE_MAX if either pool fails. */
size_t sl_dictionary_find(sl_dictionary *dictionary, sl_cell cell, sl_pool *lasting,
                          sl_pool *working);

#endif
