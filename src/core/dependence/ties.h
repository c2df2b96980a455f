/* Which inputs depend on each other, judged from the rows. */
#ifndef SL_TIES_H
#define SL_TIES_H

#include "core/dependence/sample.h"
#include "core/inputs/inputs.h"

/* Sorts the groups into sets that are independent of each other: `set_of` gets, for each group, the
   first group of its set. Dependence inside a group does not count. The chance of a false alarm
   is divided by `caution`. */
sl_status sl_find_ties(sl_rows x, const bool *categorical, sl_groups groups, sl_units units,
                       double caution, const sl_job *job, size_t *set_of, sl_error *error);

#endif
