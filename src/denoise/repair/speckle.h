/*
 * Takes out the offset that a sensor gives to each pixel. It shows as fine detail that stays in
 * place where the picture moves, and is learned only from frames that show this.
 */
#ifndef SRC_DENOISE_REPAIR_SPECKLE_H
#define SRC_DENOISE_REPAIR_SPECKLE_H

#include <stdbool.h>

#include "base/pool.h"
#include "base/region.h"
#include "src/denoise/repair/speckle_watch.h"

/* Frames are summed in batches of this many, which go by their numbers. Two batches are kept. */
#define SPECKLE_BATCH 16
/* Nothing is removed on the evidence of fewer. */
#define SPECKLE_LEAST_FRAMES 5
/* How many frames before it a result depends on. */
#define SPECKLE_HISTORY (2 * SPECKLE_BATCH + WATCH_LAG)

typedef struct SpeckleBatch {
    int64_t number;
    int frames;
    SpeckleEvidence evidence; /* summed, as is the next */
    int16_t *details;
} SpeckleBatch;

typedef struct Speckle {
    PlaneShape shape;
    SpeckleWatch *watch;
    SpeckleBatch batches[2];
    float *gains;                /* by block */
    struct Likeness *likenesses; /* by row of blocks */
} Speckle;

/* For both rounds of a region. */
void speckle_carve(Speckle *speckle, Region *region, const PlaneShape *shape);

/* For every frame in turn. Returns whether it has shown any. */
bool speckle_learn(Speckle *speckle, const Surface *plane, int64_t number, Pool *pool);

/* Subtracts `amount` of what has been learned, up to 1, as far as this frame has it too. */
void speckle_remove(Speckle *speckle, const Surface *plane, float amount, Pool *pool);

#endif
