#include "src/vapoursynth/frame_cache.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Place {
    int number;
    const VSFrame *frame; /* NULL while it is empty */
} Place;

struct FrameCache {
    const VSAPI *vs;
    int capacity;
    pthread_mutex_t lock; /* of the rest */
    int oldest;
    Place places[];
};

FrameCache *frame_cache_create(const VSAPI *vs, int capacity)
{
    FrameCache *cache = calloc(1, sizeof(*cache) + capacity * sizeof(Place));
    if (!cache || pthread_mutex_init(&cache->lock, NULL)) {
        free(cache);
        return NULL;
    }
    cache->vs = vs;
    cache->capacity = capacity;
    return cache;
}

void frame_cache_destroy(FrameCache **cache)
{
    if (!*cache)
        return;
    for (int i = 0; i < (*cache)->capacity; i++)
        (*cache)->vs->freeFrame((*cache)->places[i].frame);
    pthread_mutex_destroy(&(*cache)->lock);
    free(*cache);
    *cache = NULL;
}

void frame_cache_put(FrameCache *cache, int number, const VSFrame *frame)
{
    pthread_mutex_lock(&cache->lock);
    const VSFrame *dropped = cache->places[cache->oldest].frame;
    cache->places[cache->oldest] = (Place){number, frame};
    cache->oldest = (cache->oldest + 1) % cache->capacity;
    pthread_mutex_unlock(&cache->lock);
    cache->vs->freeFrame(dropped); /* its properties may hold anything, even a script's function */
}

static const VSFrame *find(const FrameCache *cache, int first, int count)
{
    for (const Place *place = cache->places; place < cache->places + cache->capacity; place++)
        if (place->frame && place->number >= first && place->number - first < count)
            return place->frame;
    return NULL;
}

const VSFrame *frame_cache_get(FrameCache *cache, int number)
{
    pthread_mutex_lock(&cache->lock);
    const VSFrame *frame = find(cache, number, 1);
    if (frame)
        frame = cache->vs->addFrameRef(frame);
    pthread_mutex_unlock(&cache->lock);
    return frame;
}

bool frame_cache_has(FrameCache *cache, int first, int count)
{
    pthread_mutex_lock(&cache->lock);
    const bool found = find(cache, first, count);
    pthread_mutex_unlock(&cache->lock);
    return found;
}
