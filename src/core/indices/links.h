/* Which pairs of columns vary together, in any smooth way: a quick first look, before any fit. */
#ifndef SL_LINKS_H
#define SL_LINKS_H

#include "core/base/job.h"

/* A link is the sum of the squared correlations between the first three orthogonal polynomials in
   the ranks of one column and those of another; or 0, if chance could have given it. Fills
   links[j]->values[k] for every pair. `ranks` run from 1 to their count. */
sl_status sl_find_links(const sl_job *job, sl_rows ranks, sl_column *const *links, sl_error *error);

#endif
