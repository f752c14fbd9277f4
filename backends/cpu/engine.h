/* The CPU back end's memory and passes. */
#ifndef BACKENDS_CPU_ENGINE_H
#define BACKENDS_CPU_ENGINE_H

#include <assert.h>
#include <pthread.h>

#include "backends/backend.h"
#include "kernels/cpu/motion/motion_dsp.h"
#include "kernels/cpu/nlmeans/nlmeans.h"
#include "kernels/cpu/tubes/tube.h"

/* Integer sums do not depend on their order, so threads only have to take turns at each area. */
#define AREA_ROWS    32
#define AREA_COLUMNS 256

typedef struct AreaLock {
    _Alignas(64) pthread_mutex_t mutex;
} AreaLock;

/* Passes that can be under way. */
#define CPU_WORKS 192

typedef struct Work Work;

typedef struct CpuEngine {
    Engine base;
    const Plan *plan;
    Pool *pool;
    bool threaded;
    Dsp dsp;
    Tracer tracer;
    MotionDsp motion_dsp;
    NlmeansDsp nlmeans_dsp;
    Region region;

    Tables *tables;
    Picture *pictures;
    int copies[MAX_RESOURCES];
    Surface *surfaces[MAX_RESOURCES];         /* each by copy and layer */
    AreaLock *locks[MAX_RESOURCES][TUBE_MAX]; /* of sums, by copy: one for every area */

    struct Queued *queue; /* a ring */
    int queue_size;
    int64_t queued;
} CpuEngine;

/* One pass of one job. */
struct Work {
    CpuEngine *engine;
    const StageJob *job;
    const Pass *pass;
    const NoiseTable *noise; /* of its plane, if the job has any */
    void *room;              /* WORK_ROOM bytes, which last until it is done */
    Batch batch;             /* for the pass to fill in, but for what it comes after */
};

#define WORK_ROOM           8192
#define IN_ROOM(type, work) ((type *)(work)->room + 0 * sizeof(char[WORK_ROOM - sizeof(type)]))

/* A pass only says what its jobs are. It may read no resource before those run. */
typedef void CpuPass(Work *work);
#define DECLARE_CPU_PASS(name, on_cpu, ...) CpuPass on_cpu;
KERNEL_LIST(DECLARE_CPU_PASS) /* NOLINT(readability-redundant-declaration): some serve several */

/* Has jobs call row(work, y) for every row, in bands big enough to be worth a thread. `cost` is
 * roughly the cycles that a row takes. */
void cpu_for_rows(Work *work, int rows, int cost, void (*row)(const Work *work, int y));

void cpu_queue_carve(CpuEngine *engine, int lag);
Ticket cpu_queue_pass(CpuEngine *engine, const StageJob *job, const Pass *pass, CpuPass *describe);

/* Until no pass uses this kind of resource of the picture. For its planes, that is until none has
 * the picture at all, and for NULL until no pass is left. */
void cpu_queue_wait(const CpuEngine *engine, const Picture *picture, ResourceKind kind);

/* What the pass reads of the job's pictures, for tubes of this recipe. */
void cpu_tube_span(TubeSpan *span, const Work *work, const Recipe *recipe);

static inline int cpu_copy_of(const CpuEngine *engine, ResourceId id, const Picture *picture)
{
    const ResourceKind kind = engine->plan->graph.resources[id].kind;
    return (int)(kind == RESOURCE_PLANE     ? picture - engine->pictures
                 : kind == RESOURCE_SAMPLES ? picture->sample_slot
                                            : picture->sequence % engine->copies[id]);
}

/* A picture's copy of a resource, as its first layer. The others follow that. */
static inline const Surface *cpu_surface(const CpuEngine *engine, ResourceId id,
                                         const Picture *picture)
{
    const Resource *resource = &engine->plan->graph.resources[id];
    assert(id);
    return resource->kind == RESOURCE_PLANE
               ? &picture->planes[resource->index]
               : &engine->surfaces[id]
                                  [(ptrdiff_t)cpu_copy_of(engine, id, picture) * resource->layers];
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

static inline uint32_t *sums_at(const Surface *sums, int x, int y)
{
    return (uint32_t *)(sums->data + y * sums->stride) + x;
}

#endif
