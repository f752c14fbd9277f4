/* The last frames that were put in, by number. Any thread may put and get. */
#ifndef SRC_VAPOURSYNTH_FRAME_CACHE_H
#define SRC_VAPOURSYNTH_FRAME_CACHE_H

#include <stdbool.h>

#include <VapourSynth4.h>

typedef struct FrameCache FrameCache;

/* NULL if there is no memory. */
FrameCache *frame_cache_create(const VSAPI *vs, int capacity);
void frame_cache_destroy(FrameCache **cache);

/* Takes over the reference, and drops the oldest frame if need be. */
void frame_cache_put(FrameCache *cache, int number, const VSFrame *frame);

/* A new reference, or NULL. */
const VSFrame *frame_cache_get(FrameCache *cache, int number);

/* Whether it has any of the `count` frames from `first`. */
bool frame_cache_has(FrameCache *cache, int first, int count);

#endif
