/* Taking rows through the crowns of trees: the splits that many rows pass. It is cheaper to put
   such a split to every row, 32 to an instruction, than to walk each row to it. For that a value
   is coded in 16 bits, as its rank among the cuts of the crowns. */
#ifndef SL_CROWN_H
#define SL_CROWN_H

#include "core/models/forest/walk.h"

/* The crowns of this many trees have few enough cuts to share one coding. */
enum { SL_CROWN_TREES = 512 };

typedef struct sl_crowns sl_crowns;

/* The crowns of `count` trees, which belong to `pool`. NULL if there is no memory. */
const sl_crowns *sl_crowns_new(const sl_tree_layout *layout, size_t count,
                               const sl_tree *const *trees, sl_pool *pool);

/* Codes `count` rows from `first`, at most SL_WALK_ROWS, with room for that many in each column. */
void sl_crowns_code(const sl_crowns *crowns, sl_rows rows, size_t first, size_t count,
                    int16_t *codes);

/* Finds the place at which each of SL_WALK_ROWS coded rows leaves the crown of tree `index`. */
void sl_crowns_pass(const sl_crowns *crowns, size_t index, const int16_t *codes, int16_t *places);

#endif
