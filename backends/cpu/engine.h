/* The CPU back end's memory and passes. */
#ifndef BACKENDS_CPU_ENGINE_H
#define BACKENDS_CPU_ENGINE_H

#include <assert.h>
#include <pthread.h>

#include "backends/backend.h"
#include "kernels/cpu/motion/motion_dsp.h"
#include "kernels/cpu/nlmeans/nlmeans.h"
#include "kernels/cpu/tubes/tube.h"

/* Integer sums do not depend on their order, so threads only have to take turns. */
#define STRIPE_ROWS 16

typedef struct StripeLock {
    _Alignas(64) pthread_mutex_t mutex;
} StripeLock;

typedef struct CpuEngine {
    Engine base;
    const Plan *plan;
    Pool *pool;
    bool threaded;
    Dsp dsp;
    MotionDsp motion_dsp;
    NlmeansDsp nlmeans_dsp;
    Region region;

    Tables *tables;
    Picture *pictures;
    Surface *surfaces[MAX_RESOURCES]; /* each by copy and layer */
    StripeLock *locks[TUBE_MAX];      /* for each picture of a span, one for every STRIPE_ROWS */
} CpuEngine;

/* One pass of one job. */
typedef struct Work {
    CpuEngine *engine;
    const StageJob *job;
    const Pass *pass;
} Work;

typedef void CpuPass(Work *work);
#define DECLARE_CPU_PASS(name, uses_surface, on_cpu, ...) CpuPass on_cpu;
KERNEL_LIST(DECLARE_CPU_PASS) /* NOLINT(readability-redundant-declaration): some serve several */

/* Calls row(work, y) for every row, in bands big enough to be worth a thread. `cost` is roughly
 * the cycles that a row takes. */
void cpu_for_rows(Work *work, int rows, int cost, void (*row)(const Work *work, int y));

/* What the pass reads of the job's pictures, for tubes of this recipe. */
void cpu_tube_span(TubeSpan *span, const Work *work, const Recipe *recipe);

/* A picture's copy of a resource, as its first layer. The others follow that. */
static inline const Surface *cpu_surface(const CpuEngine *engine, ResourceId id,
                                         const Picture *picture)
{
    const Resource *resource = &engine->plan->graph.resources[id];
    assert(id);
    return resource->kind == RESOURCE_PLANE
               ? &picture->planes[resource->index]
               : &engine->surfaces[id][resource_copy_of(resource, picture->sequence) *
                                       resource->layers];
}

/* The same for the job's picture t, and the resource of this kind that the pass names. */
static inline const Surface *work_input(const Work *work, ResourceKind kind, int t)
{
    return cpu_surface(work->engine, work->pass->reads[kind], work->job->pictures[t]);
}

static inline const Surface *work_output(const Work *work, ResourceKind kind, int t)
{
    return cpu_surface(work->engine, work->pass->writes[kind], work->job->pictures[t]);
}

static inline const PlaneShape *work_shape(const Work *work)
{
    return &work->engine->plan->shapes[work->pass->index];
}

typedef struct Sums {
    Surface removed, weight;
} Sums;

static inline Sums work_sums(const Work *work, int t)
{
    return (Sums){*work_output(work, RESOURCE_SUMS, t), *work_output(work, RESOURCE_WEIGHTS, t)};
}

static inline SumsAt sums_at(const Sums *sums, int x, int y)
{
    return (SumsAt){
        (uint32_t *)(sums->removed.data + y * sums->removed.stride) + x,
        (uint16_t *)(sums->weight.data + y * sums->weight.stride) + x,
        sums->removed.stride >> ELEMENT_U32,
        sums->weight.stride >> ELEMENT_U16,
    };
}

#endif
