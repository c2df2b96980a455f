#include "io/table/dictionary.h"

#include "core/base/column.h"

#include <string.h>

struct sl_slot {
  uint32_t hash;
  uint32_t number; /* from 1; 0 is a free slot */
};

/* FNV-1a, with a last mix so that the low bits depend on all. */
static uint32_t hash_of(sl_cell cell) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < cell.length; i++)
    hash = (hash ^ (unsigned char)cell.text[i]) * 0x100000001b3;
  return (uint32_t)((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32);
}

static bool grow(sl_dictionary *dictionary, sl_pool *lasting, sl_pool *working) {
  const size_t slot_count = sl_max(16, 4 * dictionary->slot_count);
  struct sl_slot *slots = SL_ALLOC(working, struct sl_slot, slot_count);
  const char **texts = SL_ALLOC(lasting, const char *, slot_count / 2);
  if (!slots || !texts)
    return false;
  for (size_t old = 0; old < dictionary->slot_count; old++) {
    const struct sl_slot slot = dictionary->slots[old];
    size_t place = slot.hash & (slot_count - 1);
    while (slot.number && slots[place].number)
      place = (place + 1) & (slot_count - 1);
    if (slot.number) {
      slots[place] = slot;
      texts[slot.number - 1] = dictionary->texts[slot.number - 1];
    }
  }
  dictionary->slot_count = slot_count;
  dictionary->slots = slots;
  dictionary->texts = texts;
  return true;
}

static const char *keep(sl_dictionary *dictionary, sl_cell cell, sl_pool *lasting) {
  if (dictionary->spare_bytes <= cell.length) {
    dictionary->spare_bytes = cell.length + 1 + dictionary->slot_count;
    dictionary->spare = SL_ALLOC(lasting, char, dictionary->spare_bytes);
    if (!dictionary->spare)
      return NULL;
  }
  const char *text = memcpy(dictionary->spare, cell.text, cell.length);
  dictionary->spare += cell.length + 1;
  dictionary->spare_bytes -= cell.length + 1;
  return text;
}

size_t sl_dictionary_find(sl_dictionary *dictionary, sl_cell cell, sl_pool *lasting,
                          sl_pool *working) {
  if (2 * dictionary->count == dictionary->slot_count && !grow(dictionary, lasting, working))
    return SIZE_MAX;
  const uint32_t hash = hash_of(cell);
  for (size_t place = hash;; place++) {
    struct sl_slot *slot = &dictionary->slots[place & (dictionary->slot_count - 1)];
    if (slot->number == 0) {
      if (!(dictionary->texts[dictionary->count] = keep(dictionary, cell, lasting)))
        return SIZE_MAX;
      *slot = (struct sl_slot){hash, (uint32_t)++dictionary->count};
    }
    if (slot->hash == hash && sl_cell_equals(cell, dictionary->texts[slot->number - 1]))
      return slot->number - 1;
  }
}
