/* Looks for a sensor's speckle in a few tiles of every frame. */
#ifndef SRC_DENOISE_REPAIR_SPECKLE_WATCH_H
#define SRC_DENOISE_REPAIR_SPECKLE_WATCH_H

#include "kernels/surface.h"
#include "kernels/types.h"

/* A frame is compared with the one this many before it. */
#define WATCH_LAG 4

typedef struct SpeckleEvidence {
    float power;  /* in squared steps of 8 bits; 0 if there is no evidence */
    float moving; /* the share of the picture that is seen to move */
} SpeckleEvidence;

/* Starts zeroed. */
typedef struct SpeckleWatch SpeckleWatch;
size_t speckle_watch_size(void);

SpeckleEvidence speckle_watch(SpeckleWatch *watch, const Surface *plane, int depth);

#endif
