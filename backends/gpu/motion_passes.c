#include "backends/gpu/passes.h"
#include "base/common.h"

static PackedLevel level_of(const GpuEngine *engine, ResourceId id, const Picture *picture)
{
    const Resource *level = resource_of(engine, id);
    const int pitch = gpu_pitch(level);
    return id ? (PackedLevel){gpu_word_of(engine, id, picture, 0) + BORDER_ROWS * pitch +
                                  BORDER_LEFT,
                              pitch, level->width, level->height}
              : (PackedLevel){0};
}

void describe_pyramid(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                      const Pass *pass)
{
    const ResourceId below = pass->reads[RESOURCE_PYRAMID];
    const PyramidParams params = {
        .level = level_of(engine, pass->writes[RESOURCE_PYRAMID], job->pictures[0]),
        .below = level_of(engine, below, job->pictures[0]),
        .halvings = pass->index - resource_of(engine, below)->index,
        .ring = ring_of_plane(engine, job, 0),
    };
    SET_PARAMS(launch, params);
    launch->groups = groups_for(engine, pass->writes[RESOURCE_PYRAMID]);
}

/* The job's first picture owns the forward vectors, and its second the backward ones. */
static FieldPair fields_of(const GpuEngine *engine, ResourceId id, const StageJob *job)
{
    return (FieldPair){gpu_word_of(engine, id, job->pictures[0], FORWARD),
                       gpu_word_of(engine, id, job->pictures[1], BACKWARD),
                       resource_of(engine, id)->width, resource_of(engine, id)->height};
}

/* The motion kernels share their parameters, and each looks at those that it needs. */
static const Level *set_motion_params(GpuLaunch *launch, const GpuEngine *engine,
                                      const StageJob *job, const Pass *pass)
{
    const Graph *graph = &engine->plan->graph;
    const Level *level = &engine->plan->pyramid[pass->index];
    const ResourceId own = graph_find(graph, RESOURCE_VECTORS, pass->index),
                     source = pass->reads[RESOURCE_VECTORS];
    const MotionParams params = {
        .first = level_of(engine, pass->reads[RESOURCE_PYRAMID], job->pictures[0]),
        .second = level_of(engine, pass->reads[RESOURCE_PYRAMID], job->pictures[1]),
        .source = fields_of(engine, source ? source : own, job),
        .vectors = fields_of(engine, own, job),
        .fits = engine->placements[graph_find(graph, RESOURCE_FITS, 0)].start,
        .level = pass->index,
        .scale = !source         ? 0
                 : source == own ? 1
                                 : 2,
        .directions = level->directions,
        .candidates = level->candidates,
        .steps = level->steps,
        .matches = pass->writes[RESOURCE_MATCHES] != 0,
        .camera_x = job->camera.motion.x,
        .camera_y = job->camera.motion.y,
    };
    SET_PARAMS(launch, params);
    return level;
}

void describe_vectors(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                      const Pass *pass)
{
    const Level *level = set_motion_params(launch, engine, job, pass);
    launch->groups = ceil_div(level->columns * level->rows, GROUP_SIZE) * level->directions;
}

void describe_windows(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                      const Pass *pass)
{
    const Level *level = set_motion_params(launch, engine, job, pass);
    launch->groups =
        ceil_div(level->columns * level->rows, pass->reads[RESOURCE_VECTORS] ? TEAMS : 1) *
        level->directions;
}

void describe_steady(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                     const Pass *pass)
{
    if (job->camera.known)
        describe_windows(launch, engine, job, pass);
}

void describe_settle(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                     const Pass *pass)
{
    const Level *level = set_motion_params(launch, engine, job, pass);
    launch->groups = ceil_div(level->columns, SETTLED_SIDE) * ceil_div(level->rows, SETTLED_SIDE) *
                     level->directions;
    if (!pass->writes[RESOURCE_MATCHES]) /* what stands in for them has to count as written */
        launch->buffers[BUFFER_MATCHES] = launch->buffers[BUFFER_VECTORS];
}
