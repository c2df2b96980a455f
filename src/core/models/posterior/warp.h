/* The scale on which a process sees the output. With t running from 0 to 1 over the rows, from the
   end with the shorter tail, three steps follow each other:

     a power (Box and Cox, 1964)      ((t + near)^power - 1) / power, rescaled to [0, 1]
     a logarithm for the other end    -log(1 + far - t), rescaled likewise
     both tails drawn in              asinh((t - median) / width)

   Each does nothing when its constant is large. Rows that share the least or the greatest output
   are censored: their latent values lie anywhere beyond that end's. */
#ifndef SL_WARP_H
#define SL_WARP_H

#include "core/models/link.h"

/* The logarithms of the constants, and the root of the power. */
enum { SL_WARP_NEAR, SL_WARP_POWER, SL_WARP_FAR, SL_WARP_WIDTH, SL_WARP_SIZE };

typedef struct {
  size_t count;
  double origin, span; /* output = origin + span t */
  double *t;
  size_t median;       /* the row */
  signed char *beyond; /* -1 or 1 if the row is censored below or above, on the latent scale */
  bool censored[2];    /* whether any row is, below and above */
  bool yes_no;         /* every row is censored, and there is one threshold, at 0 */
  bool straight;       /* too few distinct outputs to tell a curve by */
} sl_warp;

/* Allocates from `pool`. The outputs must differ. */
sl_status sl_warp_of(size_t count, const double *y, sl_pool *pool, sl_warp *warp, sl_error *error);

/* Fills `z` with the latent values, which rise with the output and have mean 0 and variance 1; a
   censored row gets its threshold. Returns the log of the Jacobian, but for a constant. `work`
   holds `count` numbers. */
double sl_warp_values(const sl_warp *warp, const double *settings, double *z, double *work);

/* The way back, in memory from `pool`, which may fail. A little beyond the rows it goes straight
   on, so that extrapolation cannot set the indices. */
sl_link sl_warp_link(const sl_warp *warp, const double *settings, sl_pool *pool);

#endif
