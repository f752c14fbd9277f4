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
    const PyramidParams params = {
        .level = level_of(engine, pass->writes[RESOURCE_PYRAMID], job->pictures[0]),
        .below = level_of(engine, pass->reads[RESOURCE_PYRAMID], job->pictures[0]),
        .depth = engine->plan->shapes[0].depth,
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.level.pitch, GROUP_SIZE);
    launch->groups_y = params.level.height + 2 * BORDER_ROWS;
}

/* The job's first picture owns the forward vectors, and its second the backward ones. */
static FieldPair fields_of(const GpuEngine *engine, ResourceId id, const StageJob *job)
{
    return (FieldPair){gpu_word_of(engine, id, job->pictures[0], FORWARD),
                       gpu_word_of(engine, id, job->pictures[1], BACKWARD),
                       resource_of(engine, id)->width, resource_of(engine, id)->height};
}

/* The motion kernels share their parameters, and each looks at those that it needs. */
void describe_motion(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                     const Pass *pass)
{
    const Graph *graph = &engine->plan->graph;
    const Level *level = &engine->plan->pyramid[pass->index];
    const ResourceId own = graph_find(graph, RESOURCE_VECTORS, pass->index),
                     source = pass->reads[RESOURCE_VECTORS];
    const MotionParams params = {
        .first = level_of(engine, pass->reads[RESOURCE_PYRAMID], job->pictures[0]),
        .second = level_of(engine, pass->reads[RESOURCE_PYRAMID], job->pictures[1]),
        .source = fields_of(engine, source ? source : own, job),
        .found = fields_of(engine, graph_find(graph, RESOURCE_FOUND, pass->index), job),
        .vectors = fields_of(engine, own, job),
        .fits = engine->placements[graph_find(graph, RESOURCE_FITS, 0)].start,
        .level = pass->index,
        .scale = !source         ? 0
                 : source == own ? 1
                                 : 2,
        .candidates = level->candidates,
        .steps = level->steps,
        .camera_known = job->camera.known,
        .camera_x = job->camera.motion.x,
        .camera_y = job->camera.motion.y,
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(level->columns * level->rows, GROUP_SIZE);
    launch->groups_y = level->directions;
}

void describe_match(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                    const Pass *pass)
{
    describe_motion(launch, engine, job, pass);
    launch->groups_y = 1;
}
