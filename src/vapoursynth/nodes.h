/*
 * The filter, as three of VapourSynth's nodes:
 *
 *     clip ──> fetcher ──> worker ──> front
 *                 └─────────────────────^
 *
 * The worker has the denoisers. VapourSynth lets it take up one request at a time, and keeps the
 * others waiting without a thread, so only one seek is ever under way.
 *
 * A request keeps all the frames that it asked for until it ends, and a seek asks for hundreds. So
 * the fetcher puts them on a cache, and answers with a token.
 *
 * The front has the fetcher read ahead while the worker is busy.
 */
#ifndef SRC_VAPOURSYNTH_NODES_H
#define SRC_VAPOURSYNTH_NODES_H

#include "src/vapoursynth/instance.h"

/* On success the node owns the instance, which is from malloc(), and its device. */
VSNode *nodes_create(Instance *instance, VSNode *clip);

#endif
