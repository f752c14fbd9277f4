#include "src/denoise/planner.h"

#include "base/common.h"
#include "src/denoise/motion_planner.h"
#include "src/denoise/pass_list.h"

#define NOISE_SAMPLES 1536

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

    plan_motion(plan, MOTION_NORMAL);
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
