/* NumPy's .npy: an array of numbers in one or two dimensions, as a grid of cells. */
#ifndef SL_NPY_H
#define SL_NPY_H

#include "io/table/feed.h"

sl_feed *sl_npy_feed(sl_feed_input input, sl_error *error);

#endif
