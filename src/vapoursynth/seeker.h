/* Serves frames in any order, from recent results and from streams that only go forwards. */
#ifndef SRC_VAPOURSYNTH_SEEKER_H
#define SRC_VAPOURSYNTH_SEEKER_H

#include "src/vapoursynth/stream.h"

#define SEEKER_STREAMS 2

typedef struct Seeker {
    Instance *instance;
    int reach; /* the results that are kept, and the furthest that a stream runs to a frame */
    FrameCache *results;
    Stream streams[SEEKER_STREAMS]; /* the one that was used last comes first */
    int run;                        /* of frames that it has made since another was used */
} Seeker;

/* Requests are out of order by about as many frames as the host has threads. */
bool seeker_open(Seeker *seeker, Instance *instance, int host_threads);
void seeker_close(Seeker *seeker);

/* It is the first stream that gets hungry. Fill the cache, and ask for the same frame again. */
Outcome seeker_get(Seeker *seeker, int number, FrameCache *sources, const VSFrame **result);

#endif
