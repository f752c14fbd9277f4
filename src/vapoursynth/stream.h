/* Denoises forwards from any frame, with the results of a whole run. */
#ifndef SRC_VAPOURSYNTH_STREAM_H
#define SRC_VAPOURSYNTH_STREAM_H

#include "src/vapoursynth/frame_cache.h"
#include "src/vapoursynth/instance.h"

typedef enum Outcome {
    OUTCOME_FRAME,
    OUTCOME_HUNGRY, /* the frame `next_source` is not in the cache */
    OUTCOME_FAILED, /* the instance has the error */
} Outcome;

typedef struct Waiting Waiting;

/* All zero while it is closed. */
typedef struct Stream {
    Instance *instance;
    int next_source, next_result;
    avd_denoiser *denoiser;
    Waiting *oldest, *newest;
} Stream;

bool stream_open(Stream *stream, Instance *instance, int first_result);
void stream_close(Stream *stream);

/* Makes the frame `next_result`, which has to be in the clip. A stream that fails is closed. */
Outcome stream_next(Stream *stream, FrameCache *sources, const VSFrame **result);

#endif
