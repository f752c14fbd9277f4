#include "src/vapoursynth/nodes.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "src/vapoursynth/seeker.h"

enum {
    BATCH = 8, /* source frames that are asked for at once */
    SOURCES_KEPT = 2 * BATCH * SEEKER_STREAMS,
};

/* The fetcher frees this, since the other two nodes keep it alive. */
typedef struct Filter {
    Instance *instance;
    VSNode *clip, *fetcher, *worker;
    const VSFrame *token;
    FrameCache *sources;
    Seeker seeker;                       /* the worker's alone */
    atomic_int next_source, next_result; /* where the worker is, for the other two */
} Filter;

/* The worker may have overtaken a request to read ahead, or have gone elsewhere. */
static bool is_wanted(const Filter *filter, int number)
{
    if (frame_cache_has(filter->sources, number, 1))
        return false;
    const int distance = number - filter->next_source;
    return distance >= 0 && distance < BATCH;
}

static const VSFrame *VS_CC fetcher_get(int number, int reason, void *instance, void **state,
                                        VSFrameContext *request, VSCore *core, const VSAPI *vs)
{
    (void)state, (void)core;
    const Filter *filter = instance;
    if (reason == arError)
        return NULL;
    if (reason == arAllFramesReady) {
        frame_cache_put(filter->sources, number, vs->getFrameFilter(number, filter->clip, request));
    } else if (is_wanted(filter, number)) {
        vs->requestFrameFilter(number, filter->clip, request);
        return NULL;
    }
    return vs->addFrameRef(filter->token);
}

static void fetch_batch(const Filter *filter, int first, VSFrameContext *request)
{
    for (int i = 0; i < BATCH && i < filter->instance->video.numFrames - first; i++)
        filter->instance->vs->requestFrameFilter(first + i, filter->fetcher, request);
}

static const VSFrame *VS_CC worker_get(int number, int reason, void *instance, void **state,
                                       VSFrameContext *request, VSCore *core, const VSAPI *vs)
{
    (void)state, (void)core;
    Filter *filter = instance;
    if (reason == arError)
        return NULL;
    const VSFrame *result = NULL;
    const Outcome outcome = seeker_get(&filter->seeker, number, filter->sources, &result);
    const Stream *stream = filter->seeker.streams;
    filter->next_source = stream->next_source;
    filter->next_result = stream->next_result;
    if (outcome == OUTCOME_HUNGRY)
        fetch_batch(filter, stream->next_source, request);
    if (outcome == OUTCOME_FAILED)
        vs->setFilterError(filter->instance->error, request);
    return result;
}

static const VSFrame *VS_CC front_get(int number, int reason, void *instance, void **state,
                                      VSFrameContext *request, VSCore *core, const VSAPI *vs)
{
    (void)state, (void)core;
    const Filter *filter = instance;
    if (reason == arInitial) {
        const int distance = number - filter->next_result;
        vs->requestFrameFilter(number, filter->worker, request);
        if (distance >= 0 && distance < filter->seeker.reach)
            fetch_batch(filter, filter->next_source, request);
    }
    return reason == arAllFramesReady ? vs->getFrameFilter(number, filter->worker, request) : NULL;
}

static void VS_CC fetcher_free(void *instance, VSCore *core, const VSAPI *vs)
{
    (void)core;
    Filter *filter = instance;
    seeker_close(&filter->seeker);
    frame_cache_destroy(&filter->sources);
    vs->freeFrame(filter->token);
    vs->freeNode(filter->clip);
    avd_device_close(&filter->instance->device);
    free(filter->instance);
    free(filter);
}

static void VS_CC worker_free(void *instance, VSCore *core, const VSAPI *vs)
{
    (void)core;
    vs->freeNode(((Filter *)instance)->fetcher);
}

static void VS_CC front_free(void *instance, VSCore *core, const VSAPI *vs)
{
    (void)core;
    vs->freeNode(((Filter *)instance)->worker);
}

/* VapourSynth refuses a node only for a malformed VSVideoInfo, and these come from the clip's. */
static VSNode *connect_nodes(Filter *filter, const VSVideoInfo *tokens)
{
    const VSAPI *vs = filter->instance->vs;
    VSCore *core = filter->instance->core;
    const VSVideoInfo *video = &filter->instance->video;
    filter->fetcher =
        vs->createVideoFilter2("DenoiseFetcher", tokens, fetcher_get, fetcher_free, fmParallel,
                               &(VSFilterDependency){filter->clip, rpGeneral}, 1, filter, core);
    filter->worker =
        vs->createVideoFilter2("DenoiseWorker", video, worker_get, worker_free, fmFrameState,
                               &(VSFilterDependency){filter->fetcher, rpGeneral}, 1, filter, core);
    /* A cached token would stand for a frame that has left the cache. And a request that the cache
     * answered halfway would never give up the worker. */
    vs->setCacheMode(filter->fetcher, cmForceDisable);
    vs->setCacheMode(filter->worker, cmForceDisable);
    const VSFilterDependency inputs[] = {{filter->worker, rpStrictSpatial},
                                         {filter->fetcher, rpGeneral}};
    return vs->createVideoFilter2("Denoise", video, front_get, front_free, fmParallel, inputs, 2,
                                  filter, core);
}

VSNode *nodes_create(Instance *instance, VSNode *clip)
{
    const VSAPI *vs = instance->vs;
    VSCoreInfo host;
    vs->getCoreInfo(instance->core, &host);
    VSVideoInfo tokens = instance->video;
    tokens.width = 1 << tokens.format.subSamplingW;
    tokens.height = 1 << tokens.format.subSamplingH;

    Filter *filter = calloc(1, sizeof(*filter));
    if (!filter || !(filter->sources = frame_cache_create(vs, SOURCES_KEPT)) ||
        !seeker_open(&filter->seeker, instance, host.numThreads)) {
        if (filter)
            frame_cache_destroy(&filter->sources);
        free(filter);
        instance_check(instance, AVD_ERROR_MEMORY);
        return NULL;
    }
    filter->instance = instance;
    filter->clip = vs->addNodeRef(clip);
    filter->token =
        vs->newVideoFrame(&tokens.format, tokens.width, tokens.height, NULL, instance->core);
    return connect_nodes(filter, &tokens);
}
