/*
 * Tells repeated frames from new ones. Noise that is repeated looks like picture, so repeats stay
 * out of the tubes.
 */
#ifndef SRC_DENOISE_STREAM_REPEATS_H
#define SRC_DENOISE_STREAM_REPEATS_H

#include "backends/backend.h"

/* A picture may be shown this many times more. A longer hold is a series of stills. */
#define MAX_REPEATS 4

/* From one frame to the next, as mean differences over small cells, in 8-bit steps. */
typedef struct Change {
    float typical;
    float worst; /* 0 for equal frames; infinite where it is too large for a repeat */
} Change;

/* What stands for the change at either end of the video. */
extern const Change change_unknown;

Change change_between(const Picture *before, const Picture *after, const Plan *plan, Pool *pool);

/* Whether changes[MAX_REPEATS], in the middle of its neighbours, is none but a codec's doing. */
bool change_is_repeat(const Change changes[2 * MAX_REPEATS + 1]);

/* Whether that takes the changes after the last of these to tell. */
bool change_may_be_lossy_repeat(const Change so_far[MAX_REPEATS + 1]);

#endif
