#include "backends/cpu/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/common.h"
#include "kernels/cpu/motion/motion.h"
#include "kernels/cpu/tubes/cells.h"

#define CPU_PASS(name, uses_surface, on_cpu, ...) on_cpu,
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
    **processor = (Processor){backend, host};
    return OK;
}

static void cpu_close(Processor *processor)
{
    free(processor);
}

#define BORDER(name, label, border, ...) border,

static Surface *take_surfaces(Region *region, const Resource *resource)
{
    static const int borders[] = {RESOURCE_LIST(BORDER)};
    const int count = resource->lifetime * resource->layers;
    Surface *surfaces = region_take(region, count * sizeof(Surface));
    for (int i = 0; i < count; i++) {
        const Surface surface = surface_take(region, resource->element, resource->width,
                                             resource->height, borders[resource->kind]);
        if (surfaces)
            surfaces[i] = surface;
    }
    return surfaces;
}

static void carve(CpuEngine *engine)
{
    const Plan *plan = engine->plan;
    Region *region = &engine->region;
    engine->tables = region_take(region, sizeof(Tables));
    engine->pictures = region_take(region, plan->pictures * sizeof(Picture));
    FOR_EACH_RESOURCE (id, &plan->graph)
        engine->surfaces[id] = take_surfaces(region, &plan->graph.resources[id]);

    const int stripes = ceil_div(plan->shapes[0].height, STRIPE_ROWS);
    for (int t = 0; t < TUBE_MAX; t++) {
        engine->locks[t] = region_take(region, stripes * sizeof(StripeLock));
        for (int i = 0; engine->locks[t] && i < stripes; i++)
            engine->locks[t][i].mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
}

/* The host reads and writes the resources themselves. */
static void show_to_host(const CpuEngine *engine, Picture *picture, int copy)
{
    FOR_EACH_RESOURCE (id, &engine->plan->graph) {
        const Resource *resource = &engine->plan->graph.resources[id];
        if (resource->kind == RESOURCE_PLANE)
            picture->planes[resource->index] = engine->surfaces[id][copy];
        else if (resource->kind == RESOURCE_MATCHES)
            picture->matches = (const CellMatch *)engine->surfaces[id]->data;
        else if (resource->kind == RESOURCE_SAMPLES)
            picture->samples[resource->index] = (const NoiseSample *)engine->surfaces[id]->data;
    }
}

static void cpu_release(Engine *base)
{
    CpuEngine *engine = (CpuEngine *)base;
    region_free(&engine->region);
    free(engine);
}

static Error cpu_compile(Engine **result, Processor *processor, const Plan *plan)
{
    const Host *host = processor->host;
    const Graph *graph = &plan->graph;
    Error error = graph_check(graph, host->reason);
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
    carve(engine);
    if ((error = region_commit(&engine->region))) {
        cpu_release(&engine->base);
        return error;
    }
    carve(engine);
    for (int i = 0; i < plan->pictures; i++)
        show_to_host(engine, &engine->pictures[i], i);
    tables_init(engine->tables);
    dsp_init(&engine->dsp, host->cpu_features);
    motion_dsp_init(&engine->motion_dsp, host->cpu_features);
    nlmeans_dsp_init(&engine->nlmeans_dsp, host->cpu_features);
    *result = &engine->base;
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
        passes[pass->kernel](&(Work){engine, job, pass});
        if (base->seconds)
            base->seconds[i] += clock_seconds() - start;
    }
    return OK;
}

/* Jobs are done when cpu_run() returns. */
static Error cpu_wait(Engine *engine, Picture *picture, Stage stage)
{
    (void)engine, (void)picture, (void)stage;
    return OK;
}

static Error cpu_read_vectors(Engine *engine, Picture *picture, int direction, Vector *vectors)
{
    const CpuEngine *cpu = (CpuEngine *)engine;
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
    Bands bands = {work, row, rows, ceil_div(BAND_CYCLES, cost)};
    pool_run(work->engine->pool, ceil_div(rows, bands.height), run_band, &bands);
}
