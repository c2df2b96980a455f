/* The inputs as numbers of a like size, for models that take weighted sums of them. The features
   are 1, each numeric input standardised, and one indicator for each level. */
#ifndef SL_FEATURES_H
#define SL_FEATURES_H

#include "core/inputs/inputs.h"

/* An input's feature is (x - centre) * scale, compressed by asinh if `tamed` is not 0. */
enum { SL_FEATURE_CENTRE, SL_FEATURE_SCALE, SL_FEATURE_TAMED, SL_FEATURE_SCALING };

enum { SL_FEATURE_BLOCK = 128 };

size_t sl_feature_count(const sl_inputs *inputs);

/* Writes SL_FEATURE_SCALING numbers for each input. */
void sl_choose_scaling(sl_rows rows, double *scaling);

/* Writes feature k of row first + i to z[k * SL_FEATURE_BLOCK + i], for one block of rows. */
void sl_features(const sl_inputs *inputs, const double *scaling, sl_rows rows, size_t first,
                 double *z);

#endif
