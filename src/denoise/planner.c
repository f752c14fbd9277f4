#include "src/denoise/planner.h"

#include <stdio.h>

#include "base/common.h"

#define MIN_LEVELS    4
#define TOP_AREA      (128 * 96) /* larger pictures move farther, and get more levels */
#define NOISE_SAMPLES 1536

static Resource resource(ResourceKind kind, int index)
{
    return (Resource){kind, index};
}

static void add_pass(Plan *plan, const char *name, Pass pass)
{
    (void)snprintf(pass.name, sizeof(pass.name), "%s.%d", name, pass.output.index);
    plan->passes[plan->pass_count++] = pass;
}

static void size_pyramid(Plan *plan)
{
    int width = plan->shapes[0].width, height = plan->shapes[0].height;
    while (plan->levels < MAX_LEVELS) {
        plan->pyramid[plan->levels++] =
            (Level){width, height, ceil_div(width, BLOCK), ceil_div(height, BLOCK)};
        if (plan->levels >= MIN_LEVELS && width * height <= TOP_AREA)
            break;
        width = ceil_div(width, 2);
        height = ceil_div(height, 2);
    }
    plan->match_level = plan->levels - 2;
}

static void add_motion_passes(Plan *plan)
{
    for (int l = 0; l < plan->levels; l++)
        add_pass(
            plan, "pyramid",
            (Pass){.kind = l ? PASS_HALVE : PASS_BLUR,
                   .stage = STAGE_INGEST,
                   .inputs = {l ? resource(RESOURCE_PYRAMID, l - 1) : resource(RESOURCE_PLANE, 0)},
                   .output = resource(RESOURCE_PYRAMID, l)});

    Resource parents = {RESOURCE_NONE, 0};
    for (int l = plan->levels - 1; l >= 0; l--) {
        const Resource level = resource(RESOURCE_PYRAMID, l), found = resource(RESOURCE_FOUND, l);
        const Resource vectors = resource(RESOURCE_VECTORS, l);
        add_pass(plan, "search", (Pass){"", PASS_SEARCH, STAGE_MOTION, {level, parents}, found});
        add_pass(plan, "median", (Pass){"", PASS_MEDIAN, STAGE_MOTION, {found}, vectors});
        if (l == plan->match_level)
            add_pass(plan, "match",
                     (Pass){"", PASS_MATCH, STAGE_MOTION, {level, vectors}, {RESOURCE_MATCHES, l}});
        parents = vectors;
    }
}

static void add_plane_passes(Plan *plan, Stage stage)
{
    const Resource luma = resource(RESOURCE_PLANE, 0), vectors = resource(RESOURCE_VECTORS, 0);
    for (int p = 0; p < plan->planes; p++) {
        if (!plan->filtered[p])
            continue;
        const Resource plane = resource(RESOURCE_PLANE, p), sums = resource(RESOURCE_SUMS, p);
        const Resource samples = resource(RESOURCE_SAMPLES, p);
        if (stage == STAGE_MEASURE)
            add_pass(plan, "measure",
                     (Pass){"", PASS_MEASURE, stage, {plane, vectors, luma}, samples});
        else if (stage == STAGE_FILTER)
            add_pass(plan, "tubes", (Pass){"", PASS_TUBES, stage, {plane, vectors, luma}, sums});
        else
            add_pass(plan, "resolve", (Pass){"", PASS_RESOLVE, stage, {plane, sums}, plane});
    }
}

void plan_build(Plan *plan, const Settings *settings, int pictures)
{
    *plan = (Plan){
        .planes = settings->planes,
        .pictures = pictures,
        .tube_length = TUBE_MAX,
        .noise_samples = settings->measure ? NOISE_SAMPLES : 0,
    };
    for (int p = 0; p < plan->planes; p++) {
        plan->shapes[p] = settings->shapes[p];
        plan->shapes[p].width = imax(settings->shapes[p].width, BLOCK);
        plan->shapes[p].height = imax(settings->shapes[p].height, BLOCK);
        plan->filtered[p] = settings->strength[p] > 0;
    }
    size_pyramid(plan);

    add_motion_passes(plan);
    if (settings->measure)
        add_plane_passes(plan, STAGE_MEASURE);
    add_plane_passes(plan, STAGE_FILTER);
    add_plane_passes(plan, STAGE_RESOLVE);
}

/* Any run of these lies well spread over a block. */
static const struct {
    uint8_t x, y;
} offsets[] = {
    {0, 0}, {4, 4}, {2, 6}, {6, 2}, {1, 3}, {5, 7}, {3, 1}, {7, 5},
    {0, 4}, {4, 0}, {2, 2}, {6, 6}, {1, 7}, {5, 3}, {3, 5}, {7, 1},
};

Grid plan_filter_grid(const PlaneShape *shape, int anchor, int64_t turn)
{
    const int x = -(-offsets[turn % COUNT_OF(offsets)].x & (BLOCK - 1));
    const int y = -(-offsets[turn % COUNT_OF(offsets)].y & (BLOCK - 1));
    return (Grid){
        anchor, x, y, BLOCK, ceil_div(shape->width - x, BLOCK), ceil_div(shape->height - y, BLOCK),
    };
}

Grid plan_measure_grid(const PlaneShape *shape, int anchor, int64_t turn, int limit)
{
    /* Tubes may overlap in a small plane, which has few to offer. An odd step meets a codec's
     * block grid in every phase. */
    int step = BLOCK / 2 + 1;
    while (ceil_div(shape->width - BLOCK + 1, step) * ceil_div(shape->height - BLOCK + 1, step) >
           limit)
        step += 2;
    const int x = imin(offsets[turn % COUNT_OF(offsets)].x * step / BLOCK, shape->width - BLOCK);
    const int y = imin(offsets[turn % COUNT_OF(offsets)].y * step / BLOCK, shape->height - BLOCK);
    return (Grid){
        anchor,
        x,
        y,
        step,
        ceil_div(shape->width - BLOCK + 1 - x, step),
        ceil_div(shape->height - BLOCK + 1 - y, step),
    };
}
