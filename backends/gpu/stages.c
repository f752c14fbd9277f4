/*
 * Pictures go up and come down in queues of their own, and so overlap the kernels. Small results
 * and tables travel in the compute queue, which spares their buffers a ring.
 */
#include "backends/gpu/engine.h"

#include <string.h>

#include "base/common.h"

static GpuPicture *picture_of(const StageJob *job, int i)
{
    return (GpuPicture *)job->pictures[i];
}

static Error copy_in_order(GpuEngine *engine, const GpuCopy *copy)
{
    engine->traffic.known = false;
    return gpu_copy(engine->gpu, QUEUE_COMPUTE, copy);
}

static Error download(GpuEngine *engine, const Pinned *pinned, const void *to, ResourceId id,
                      size_t size)
{
    const GpuCopy copy = {
        false,
        pinned->handle,
        engine->placements[id].buffer,
        (const uint8_t *)to - pinned->memory,
        .size = size,
    };
    return copy_in_order(engine, &copy);
}

static Error copy_planes(GpuEngine *engine, const StageJob *job, Queue queue)
{
    const GpuPicture *picture = picture_of(job, 0);
    Error error = OK;
    for (int p = 0; !error && p < engine->plan->planes && job_has_plane(job, engine->plan, p);
         p++) {
        const Surface *plane = &picture->base.planes[p];
        const ResourceId id = graph_find(&engine->plan->graph, RESOURCE_PLANE, p);
        const GpuCopy copy = {
            .to_device = queue == QUEUE_UPLOAD,
            .pinned = picture->pinned.handle,
            .buffer = engine->placements[id].buffer,
            .pinned_offset = plane->data - picture->pinned.memory,
            .buffer_offset = gpu_word_of(engine, id, &picture->base, 0) * sizeof(uint32_t),
            .size = plane->stride * plane->height,
        };
        if (copy.to_device ? gpu_has_plane(engine->plan, p) : engine->plan->filtered[p])
            error = gpu_copy(engine->gpu, queue, &copy);
    }
    return error;
}

static Error hand_over(GpuEngine *engine, Queue from, Queue to)
{
    const Error error = gpu_signal(engine->gpu, from, engine->handover);
    return error ? error : gpu_follow(engine->gpu, to, engine->handover);
}

/* The jobs of one set with one anchor share their tables, so the picture's copy does not
 * change while it is on its way. */
static Error upload_noise(GpuEngine *engine, const StageJob *job)
{
    const GpuPicture *anchor = picture_of(job, job->anchor);
    const int set = gpu_noise_set(job);
    const size_t size = engine->plan->planes * sizeof(NoiseTable);
    if (!memcmp(engine->noise[set], job->noise, size))
        return OK;
    memcpy(engine->noise[set], job->noise, size);
    const uint8_t *staged = memcpy(&anchor->noise[set * MAX_PLANES], job->noise, size);
    const GpuCopy copy = {
        .to_device = true,
        .pinned = anchor->pinned.handle,
        .pinned_offset = staged - anchor->pinned.memory,
        .buffer = engine->constants,
        .buffer_offset = gpu_noise_at(job, 0) * sizeof(uint32_t),
        .size = size,
    };
    return copy_in_order(engine, &copy);
}

static Error before_passes(GpuEngine *engine, const StageJob *job)
{
    if (job->stage == STAGE_INGEST) {
        const Error error = copy_planes(engine, job, QUEUE_UPLOAD);
        return error ? error : hand_over(engine, QUEUE_UPLOAD, QUEUE_COMPUTE);
    }
    return job->noise ? upload_noise(engine, job) : OK;
}

static Error time_pass(GpuEngine *engine, int index, const StageJob *job)
{
    Gpu *gpu = engine->gpu;
    const Handle start = engine->stopwatch[0], end = engine->stopwatch[1];
    double seconds = 0;
    Error error;
    if ((error = gpu_signal(gpu, QUEUE_COMPUTE, start)) ||
        (error = gpu_pass_launch(engine, &engine->plan->graph.passes[index], job)) ||
        (error = gpu_signal(gpu, QUEUE_COMPUTE, end)) || (error = gpu_wait(gpu, end)) ||
        (error = gpu_elapsed(gpu, start, end, &seconds)))
        return error;
    engine->base.seconds[index] += seconds;
    return OK;
}

/* Fetches what a pass wrote for the host, if anything. */
static Error download_output(GpuEngine *engine, const Pass *pass, const StageJob *job)
{
    if (pass->writes[RESOURCE_MATCHES]) {
        const GpuPicture *second = picture_of(job, 1);
        return download(engine, &second->pinned, second->base.matches,
                        pass->writes[RESOURCE_MATCHES],
                        gpu_cells(engine->plan, pass->index) * sizeof(CellMatch));
    }
    if (pass->writes[RESOURCE_SAMPLES]) {
        const Pinned *pinned = &engine->sample_ring[job->pictures[0]->sample_slot];
        const Grid *grid = job->grids[pass->index];
        const NoiseSample *samples =
            (const NoiseSample *)pinned->memory + (size_t)pass->index * engine->plan->noise_samples;
        job->pictures[0]->samples[pass->index] = samples;
        return download(engine, pinned, samples, pass->writes[RESOURCE_SAMPLES],
                        sizeof(NoiseSample) * grid->columns * grid->rows);
    }
    return OK;
}

/* Copies come last, since the launches on either side of one cannot overlap. */
static Error run_passes(GpuEngine *engine, const StageJob *job)
{
    const Graph *graph = &engine->plan->graph;
    Error error = OK;
    for (int i = 0; !error && i < graph->pass_count; i++)
        if (job_has_pass(job, engine->plan, &graph->passes[i]))
            error = engine->base.seconds ? time_pass(engine, i, job)
                                         : gpu_pass_launch(engine, &graph->passes[i], job);
    for (int i = 0; !error && i < graph->pass_count; i++)
        if (job_has_pass(job, engine->plan, &graph->passes[i]))
            error = download_output(engine, &graph->passes[i], job);
    return error;
}

static Error after_passes(GpuEngine *engine, const StageJob *job)
{
    const GpuPicture *picture = picture_of(job, job->stage == STAGE_MOTION);
    Error error;
    switch (job->stage) {
    case STAGE_MEASURE:
    case STAGE_MOTION:
        return gpu_signal(engine->gpu, QUEUE_COMPUTE, picture->done[job->stage]);
    case STAGE_RESOLVE:
        if (job->round + 1 < engine->plan->round_count)
            return OK;
        if ((error = hand_over(engine, QUEUE_COMPUTE, QUEUE_DOWNLOAD)) ||
            (error = copy_planes(engine, job, QUEUE_DOWNLOAD)))
            return error;
        return gpu_signal(engine->gpu, QUEUE_DOWNLOAD, picture->done[job->stage]);
    default:
        return OK;
    }
}

Error gpu_engine_run(Engine *base, const StageJob *job)
{
    GpuEngine *engine = (GpuEngine *)base;
    Error error;
    if (!(error = gpu_enter(engine->gpu)) && !(error = before_passes(engine, job)) &&
        !(error = run_passes(engine, job)))
        error = after_passes(engine, job);
    gpu_leave(engine->gpu);
    return error;
}

Error gpu_engine_wait(Engine *base, Picture *picture, Stage stage)
{
    GpuEngine *engine = (GpuEngine *)base;
    Error error = gpu_enter(engine->gpu);
    if (!error)
        error = gpu_wait(engine->gpu, ((GpuPicture *)picture)->done[stage]);
    gpu_leave(engine->gpu);
    return error;
}

Error gpu_engine_read_vectors(Engine *base, Picture *picture, int direction, Vector *vectors)
{
    GpuEngine *engine = (GpuEngine *)base;
    const ResourceId id = graph_find(&engine->plan->graph, RESOURCE_VECTORS, 0);
    const GpuCopy copy = {
        .pinned = engine->staging.handle,
        .buffer = engine->placements[id].buffer,
        .buffer_offset = gpu_word_of(engine, id, picture, direction) * sizeof(Vector),
        .size = gpu_cells(engine->plan, 0) * sizeof(Vector),
    };
    Error error;
    if (!(error = gpu_enter(engine->gpu)) && !(error = copy_in_order(engine, &copy)) &&
        !(error = gpu_signal(engine->gpu, QUEUE_COMPUTE, engine->handover)) &&
        !(error = gpu_wait(engine->gpu, engine->handover)))
        memcpy(vectors, engine->staging.memory, copy.size);
    gpu_leave(engine->gpu);
    return error;
}
