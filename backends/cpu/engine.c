#include "backends/cpu/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/common.h"
#include "kernels/cpu/motion/motion.h"
#include "kernels/cpu/tubes/cells.h"

/* More threads need more pictures under way. Two find enough work in one. */
#define THREADS_PER_LAG 8

#define CPU_PASS(name, on_cpu, ...) on_cpu,
static CpuPass *const passes[KERNELS] = {KERNEL_LIST(CPU_PASS)};

/* A plan that needs it is refused. */
void cpu_lacking(Work *work)
{
    (void)work;
}

static Error cpu_list(const Backend *backend, ProcessorList *list, const Host *host)
{
    (void)backend;
    *list = (ProcessorList){.count = 1};
    (void)snprintf(list->processors[0].name, sizeof(list->processors[0].name), "%s, %d thread%s",
                   cpu_features_name(host->cpu_features), host->threads,
                   host->threads == 1 ? "" : "s");
    return OK;
}

static Error cpu_open(const Backend *backend, Processor **processor, const Host *host, int index)
{
    (void)index;
    *processor = malloc(sizeof(**processor));
    if (!*processor)
        return ERROR_MEMORY;
    **processor = (Processor){
        backend, host, imin(host->threads / THREADS_PER_LAG + (host->threads > 2), MOST_LAG)};
    return OK;
}

static void cpu_close(Processor *processor)
{
    free(processor);
}

#define BORDER(name, label, border, ...) border,

static Surface *take_surfaces(Region *region, const Resource *resource, int copies)
{
    static const int borders[] = {RESOURCE_LIST(BORDER)};
    const int count = copies * resource->layers;
    Surface *surfaces = region_take(region, count * sizeof(Surface));
    for (int i = 0; i < count; i++) {
        const Surface surface = surface_take(region, resource->element, resource->width,
                                             resource->height, borders[resource->kind]);
        if (surfaces)
            surfaces[i] = surface;
    }
    return surfaces;
}

static void carve_locks(CpuEngine *engine, ResourceId id)
{
    const Resource *sums = &engine->plan->graph.resources[id];
    const int areas = ceil_div(sums->height, AREA_ROWS) * ceil_div(sums->width, AREA_COLUMNS);
    for (int copy = 0; copy < engine->copies[id]; copy++) {
        AreaLock *locks = engine->locks[id][copy] =
            region_take(&engine->region, areas * sizeof(AreaLock));
        for (int i = 0; locks && i < areas; i++)
            locks[i].mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
}

/* A picture's planes lie together, so that one which is never used shares no page with others. */
static void carve_pictures(CpuEngine *engine)
{
    const Plan *plan = engine->plan;
    engine->pictures = region_take(&engine->region, plan->pictures * sizeof(Picture));
    for (int i = 0; i < plan->pictures; i++) {
        for (int p = 0; p < plan->planes; p++) {
            const PlaneShape *shape = &plan->shapes[p];
            const Surface plane = surface_take(&engine->region, sample_element(shape->depth),
                                               shape->width, shape->height, 0);
            if (engine->pictures)
                engine->pictures[i].planes[p] = plane;
        }
    }
}

static void carve(CpuEngine *engine, int lag)
{
    const Plan *plan = engine->plan;
    Region *region = &engine->region;
    carve_pictures(engine);
    engine->tables = region_take(region, sizeof(Tables));
    cpu_queue_carve(engine, lag);
    FOR_EACH_RESOURCE (id, &plan->graph) {
        const Resource *resource = &plan->graph.resources[id];
        if (resource->kind == RESOURCE_PLANE)
            continue;
        const bool for_host =
            resource->kind == RESOURCE_MATCHES || resource->kind == RESOURCE_SAMPLES;
        engine->copies[id] = for_host ? lag + 1 : resource->lifetime;
        engine->surfaces[id] = take_surfaces(region, resource, engine->copies[id]);
        if (resource->kind == RESOURCE_SUMS)
            carve_locks(engine, id);
    }
}

/* The host reads the resources themselves. */
static void show_to_host(const CpuEngine *engine, Picture *picture, ResourceKind kind)
{
    FOR_EACH_RESOURCE (id, &engine->plan->graph) {
        const Resource *resource = &engine->plan->graph.resources[id];
        if (resource->kind != kind)
            continue;
        if (kind == RESOURCE_MATCHES)
            picture->matches = (const CellMatch *)cpu_surface(engine, id, picture)->data;
        else
            picture->samples[resource->index] =
                (const NoiseSample *)cpu_surface(engine, id, picture)->data;
    }
}

static void cpu_release(Engine *base)
{
    CpuEngine *engine = (CpuEngine *)base;
    if (engine->queue)
        cpu_queue_wait(engine, NULL, RESOURCE_PLANE);
    region_free(&engine->region);
    free(engine);
}

static Error cpu_compile(Engine **result, Processor *processor, const Plan *plan)
{
    const Host *host = processor->host;
    const Graph *graph = &plan->graph;
    Error error = graph_check(graph, KERNELS, host->reason);
    for (int i = 0; !error && i < graph->pass_count; i++)
        if (passes[graph->passes[i].kernel] == cpu_lacking)
            error = error_because(ERROR_UNSUPPORTED, host->reason, "no kernel for the pass %s",
                                  graph->passes[i].name);
    if (error)
        return error;

    CpuEngine *engine = malloc(sizeof(*engine));
    if (!engine)
        return ERROR_MEMORY;
    *engine = (CpuEngine){
        .base.backend = &backend_cpu,
        .plan = plan,
        .pool = host->pool,
        .threaded = host->threads > 1,
    };
    carve(engine, processor->lag);
    if ((error = region_commit(&engine->region))) {
        cpu_release(&engine->base);
        return error;
    }
    /* A tube touches over a hundred rows, each on a small page of its own. */
    region_prefer_huge_pages(&engine->region);
    carve(engine, processor->lag);
    tables_init(engine->tables);
    dsp_init(&engine->dsp, host->cpu_features);
    tracer_init(&engine->tracer, host->cpu_features);
    motion_dsp_init(&engine->motion_dsp, host->cpu_features);
    nlmeans_dsp_init(&engine->nlmeans_dsp, host->cpu_features);
    *result = &engine->base;
    return OK;
}

static Error cpu_restart(Engine *base)
{
    const CpuEngine *engine = (CpuEngine *)base;
    cpu_queue_wait(engine, NULL, RESOURCE_PLANE);
    FOR_EACH_RESOURCE (id, &engine->plan->graph) {
        if (engine->plan->graph.resources[id].kind != RESOURCE_SUMS)
            continue;
        for (int copy = 0; copy < engine->copies[id]; copy++) {
            const Surface *sums = &engine->surfaces[id][copy];
            memset(sums->data, 0, sums->stride * sums->height);
        }
    }
    return OK;
}

static Picture *cpu_picture(Engine *engine, int index)
{
    return &((CpuEngine *)engine)->pictures[index];
}

static Error cpu_run(Engine *base, const StageJob *job)
{
    CpuEngine *engine = (CpuEngine *)base;
    for (int i = 0; i < engine->plan->graph.pass_count; i++) {
        const Pass *pass = &engine->plan->graph.passes[i];
        if (!job_has_pass(job, engine->plan, pass))
            continue;
        const double start = base->seconds ? clock_seconds() : 0;
        const Ticket ticket = cpu_queue_pass(engine, job, pass, passes[pass->kernel]);
        if (base->seconds) {
            pool_wait(engine->pool, &ticket, 1);
            base->seconds[i] += clock_seconds() - start;
        }
    }
    return OK;
}

static Error cpu_wait(Engine *base, Picture *picture, Stage stage)
{
    const CpuEngine *engine = (CpuEngine *)base;
    const ResourceKind kind = stage == STAGE_MOTION    ? RESOURCE_MATCHES
                              : stage == STAGE_MEASURE ? RESOURCE_SAMPLES
                                                       : RESOURCE_PLANE;
    cpu_queue_wait(engine, picture, kind);
    if (kind != RESOURCE_PLANE)
        show_to_host(engine, picture, kind);
    return OK;
}

static Error cpu_read_vectors(Engine *engine, Picture *picture, int direction, Vector *vectors)
{
    const CpuEngine *cpu = (CpuEngine *)engine;
    cpu_queue_wait(cpu, picture, RESOURCE_VECTORS);
    const Surface *field =
        cpu_surface(cpu, graph_find(&cpu->plan->graph, RESOURCE_VECTORS, 0), picture) + direction;
    for (int row = 0; row < field->height; row++, vectors += field->width)
        memcpy(vectors, surface_at(field, 0, row), field->width * sizeof(Vector));
    return OK;
}

const Backend backend_cpu = {
    .name = "cpu",
    .list = cpu_list,
    .open = cpu_open,
    .close = cpu_close,
    .compile = cpu_compile,
    .release = cpu_release,
    .restart = cpu_restart,
    .picture = cpu_picture,
    .run = cpu_run,
    .wait = cpu_wait,
    .read_vectors = cpu_read_vectors,
};

/* Long against waking a thread, short against a frame. */
#define BAND_CYCLES 100000

typedef struct Bands {
    const Work *work;
    void (*row)(const Work *work, int y);
    int rows, height;
} Bands;

static void run_band(void *context, int band)
{
    const Bands *bands = context;
    const int end = imin((band + 1) * bands->height, bands->rows);
    for (int y = band * bands->height; y < end; y++)
        bands->row(bands->work, y);
}

void cpu_for_rows(Work *work, int rows, int cost, void (*row)(const Work *work, int y))
{
    Bands *bands = IN_ROOM(Bands, work);
    *bands = (Bands){work, row, rows, ceil_div(BAND_CYCLES, cost)};
    work->batch = (Batch){run_band, bands, .count = ceil_div(rows, bands->height)};
}
