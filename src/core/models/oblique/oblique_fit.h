/* Fitting an oblique process: Adam's steps towards the mode of its hyperparameters' posterior. The
   prior pulls an idle input out of all the directions together. */
#ifndef SL_OBLIQUE_FIT_H
#define SL_OBLIQUE_FIT_H

#include "core/models/data.h"
#include "core/models/oblique/oblique.h"

sl_job *sl_oblique_start(const sl_data *data, uint64_t seed, sl_error *error);

/* The model so far. */
sl_oblique *sl_oblique_result(const sl_job *job, sl_error *error);

#endif
