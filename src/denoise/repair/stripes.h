/*
 * Takes out the offsets that a sensor gives to whole columns and rows. A tube sees eight samples of
 * a stripe, and takes it for picture. All of its length shows it for what it is.
 */
#ifndef SRC_DENOISE_REPAIR_STRIPES_H
#define SRC_DENOISE_REPAIR_STRIPES_H

#include "base/pool.h"
#include "kernels/surface.h"
#include "kernels/types.h"

typedef struct Stripe Stripe;
size_t stripes_scratch_size(const PlaneShape *shape);

/* Subtracts `amount` of them, up to 1. */
void stripes_remove(const Surface *plane, int depth, float amount, Stripe *scratch, Pool *pool);

#endif
