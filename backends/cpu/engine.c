#include "backends/cpu/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/common.h"
#include "kernels/cpu/cells.h"
#include "kernels/cpu/motion.h"

static CpuPass *const passes[PASS_KINDS] = {
    [PASS_BLUR] = cpu_blur,     [PASS_HALVE] = cpu_halve,       [PASS_SEARCH] = cpu_search,
    [PASS_SPREAD] = cpu_spread, [PASS_SOLVE] = cpu_solve,       [PASS_INVERT] = cpu_invert,
    [PASS_MEDIAN] = cpu_median, [PASS_MATCH] = cpu_match,       [PASS_MEASURE] = cpu_measure,
    [PASS_CELLS] = cpu_cells,   [PASS_BACKDROP] = cpu_backdrop, [PASS_REDUCE] = cpu_reduce,
    [PASS_TUBES] = cpu_tubes,   [PASS_PATCH] = cpu_patch,       [PASS_RESOLVE] = cpu_resolve,
    [PASS_WARP] = cpu_warp,     [PASS_NLMEANS] = cpu_nlmeans,
};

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

static Surface take_vectors(Region *region, const Level *level)
{
    return surface_take(region, ELEMENT_VECTOR, level->columns, level->rows, 0);
}

static Surface take_plane(Region *region, const PlaneShape *shape)
{
    return surface_take(region, sample_element(shape->depth), shape->width, shape->height, 0);
}

static Surface take_cells(Region *region, const PlaneShape *shape)
{
    return surface_take(region, ELEMENT_U16, ceil_div(shape->width, BLOCK),
                        ceil_div(shape->height, BLOCK), CELL_BORDER);
}

static void carve_pictures(CpuEngine *engine)
{
    const Plan *plan = engine->plan;
    Region *region = &engine->region;
    engine->pictures = region_take(region, plan->pictures * sizeof(CpuPicture));
    for (int i = 0; i < plan->pictures; i++) {
        CpuPicture picture = {.base.matches = engine->matches};
        for (int p = 0; p < plan->planes; p++) {
            const PlaneShape *shape = &plan->shapes[p];
            picture.base.planes[p] = take_plane(region, shape);
            picture.base.samples[p] = engine->samples[p];
            picture.cells[p] = take_cells(region, shape);
            picture.backdrops[p] = take_cells(region, shape);
            if (plan->round_count > 1 && plan->filtered[p])
                picture.pilots[p] = take_plane(region, shape);
        }
        if (plan->reduced)
            picture.reduced = take_plane(region, &plan->shapes[1]);
        for (int direction = 0; direction < DIRECTIONS; direction++)
            picture.vectors[direction] = take_vectors(region, &plan->pyramid[0]);
        if (engine->pictures)
            engine->pictures[i] = picture;
    }
}

static void carve_sums(Sums *sums, Region *region, const PlaneShape *shape)
{
    const int stripes = ceil_div(shape->height, STRIPE_ROWS);
    sums->removed = surface_take(region, ELEMENT_U32, shape->width, shape->height, 0);
    sums->weight = surface_take(region, ELEMENT_U16, shape->width, shape->height, 0);
    sums->locks = region_take(region, stripes * sizeof(StripeLock));
    for (int i = 0; sums->locks && i < stripes; i++)
        sums->locks[i].mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static Surface take_layer(Region *region, const PlaneShape *shape)
{
    return surface_take(region, ELEMENT_U16, shape->width, shape->height, LAYER_BORDER);
}

static void carve_nlmeans(CpuEngine *engine)
{
    const Plan *plan = engine->plan;
    const PlaneShape *luma = &plan->shapes[0];
    Region *region = &engine->region;
    engine->scales = take_layer(region, luma);
    for (int t = 0; t < nlmeans_layers(&plan->nlmeans); t++) {
        engine->layers[t].samples = take_layer(region, luma);
        engine->layers[t].noise_left = take_cells(region, luma);
        engine->layers[t].trust = take_cells(region, luma);
    }
    for (int t = 0; t <= plan->nlmeans.temporal_radius; t++)
        for (int p = 0; p < plan->planes; p++)
            if (plan->filtered[p])
                engine->originals[t][p] = take_plane(region, &plan->shapes[p]);
}

static void carve(CpuEngine *engine)
{
    const Plan *plan = engine->plan;
    Region *region = &engine->region;
    engine->tables = region_take(region, sizeof(Tables));

    for (int l = 0; l < plan->levels; l++) {
        const Level *level = &plan->pyramid[l];
        for (int i = 0; i < 2; i++) {
            engine->pyramids[i][l] =
                surface_take(region, ELEMENT_U8, level->width, level->height, PYRAMID_BORDER);
            engine->found[i][l] = take_vectors(region, level);
            if (l > 0)
                engine->vectors[i][l] = take_vectors(region, level);
            else
                engine->fits[i] = surface_take(region, ELEMENT_VECTOR, level->columns,
                                               FIT_PARTS * level->rows, 0);
        }
        if (l == plan->match_level)
            engine->matches = region_take(region, sizeof(CellMatch) * level->columns * level->rows);
    }

    for (int p = 0; p < plan->planes; p++) {
        if (!plan->filtered[p])
            continue;
        engine->samples[p] = region_take(region, plan->noise_samples * sizeof(NoiseSample));
        for (int round = 0; round < plan_rounds_of_tubes(plan); round++)
            for (int t = 0; t < plan->rounds[round].length; t++)
                carve_sums(&engine->sums[round][t][p], region, &plan->shapes[p]);
    }
    if (plan->nlmeans.used)
        carve_nlmeans(engine);
    carve_pictures(engine);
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
    for (int i = 0; i < plan->pass_count; i++) {
        const Pass *pass = &plan->passes[i];
        if (pass->kind >= PASS_KINDS || !passes[pass->kind])
            return error_because(ERROR_UNSUPPORTED, host->reason, "no kernel for the pass %s",
                                 pass->name);
    }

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
    const Error error = region_commit(&engine->region);
    if (error) {
        cpu_release(&engine->base);
        return error;
    }
    carve(engine);
    tables_init(engine->tables);
    dsp_init(&engine->dsp, host->cpu_features);
    motion_dsp_init(&engine->motion_dsp, host->cpu_features);
    nlmeans_dsp_init(&engine->nlmeans_dsp, host->cpu_features);
    *result = &engine->base;
    return OK;
}

static Picture *cpu_picture(Engine *engine, int index)
{
    return &((CpuEngine *)engine)->pictures[index].base;
}

static Error cpu_run(Engine *base, const StageJob *job)
{
    CpuEngine *engine = (CpuEngine *)base;
    for (int i = 0; i < engine->plan->pass_count; i++) {
        const Pass *pass = &engine->plan->passes[i];
        if (pass->stage != job->stage || pass->round != job->round)
            continue;
        const double start = base->seconds ? clock_seconds() : 0;
        passes[pass->kind](&(Work){engine, job, pass->output.index});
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
    (void)engine;
    const Surface *field = &((CpuPicture *)picture)->vectors[direction];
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
