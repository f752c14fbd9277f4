#include "src/denoise/plan/planner.h"

#include <string.h>

#include "base/common.h"
#include "src/denoise/plan/passes.h"

/* A smaller picture has no room for grain that is wider than a block. */
#define COARSE_LEAST_SIDE 128

static void add_coarse_plane(Plan *plan)
{
    const int p = plan->rounds[0].coarse_plane = plan->planes++;
    const PlaneShape *luma = plan->shapes;
    plan->shapes[p] =
        (PlaneShape){ceil_div(luma->width, 2), ceil_div(luma->height, 2), 1, 1, luma->depth};
    plan->filtered[p] = true;
}

static void start_plan(Plan *plan, const Settings *settings, PictureCounts counts,
                       MotionEffort motion)
{
    *plan = (Plan){
        .planes = settings->planes,
        .frame_planes = settings->planes,
        .pictures = imax(counts.pictures, LIFETIME_PAIR),
        .window = imax(counts.window, LIFETIME_PAIR),
        .motion = motion,
        .inherits = motion < settings->full_size_from,
    };
    for (int p = 0; p < plan->planes; p++) {
        plan->shapes[p] = settings->shapes[p];
        plan->shapes[p].width = imax(settings->shapes[p].width, BLOCK);
        plan->shapes[p].height = imax(settings->shapes[p].height, BLOCK);
    }
}

void plan_lower(Plan *plan, bool for_gpu)
{
    plan->for_gpu = for_gpu;
    plan->graph = (Graph){0};
    for (int p = 0; p < plan->planes; p++)
        plan_add_like_plane(plan, RESOURCE_PLANE, p, p, plan->window);
    /* In this order, a GPU makes the cells beside the pyramid's base, and then all the rest. */
    if (plan->purpose != PURPOSE_MOTION)
        plan_picture_passes(plan);
    plan_motion_passes(plan);
    plan_backdrop_passes(plan);
    if (plan->noise_samples)
        plan_measure_passes(plan);
    if (plan->purpose != PURPOSE_FILTER)
        return;
    if (plan->nlmeans.used)
        plan_nlmeans_passes(plan);
    for (int round = 0; !plan->nlmeans.used && round < plan->round_count; round++)
        plan_tube_passes(plan, round);
}

void plan_build_motion(Plan *plan, const Settings *settings, int pictures, bool for_gpu)
{
    start_plan(plan, settings, (PictureCounts){pictures, pictures}, MOTION_QUICK);
    plan->purpose = PURPOSE_MOTION;
    plan_lower(plan, for_gpu);
}

void plan_build(Plan *plan, const Settings *settings, PictureCounts counts, bool for_gpu)
{
    start_plan(plan, settings, counts, settings->preset.motion);
    plan->purpose = settings->algorithm == AVD_ALGORITHM_NONE ? PURPOSE_MEASURE : PURPOSE_FILTER;
    plan->noise_samples = settings->measure ? MAP_CELLS : 0;
    plan->round_count = settings->preset.round_count;
    plan->nlmeans = settings->preset.nlmeans;
    memcpy(plan->rounds, settings->preset.rounds, sizeof(plan->rounds));
    for (int p = 0; p < plan->planes; p++)
        plan->filtered[p] = settings->strength[p] > 0;
    if (settings->preset.coarse_scale && settings->measure &&
        settings->algorithm == AVD_ALGORITHM_TUBES && plan->filtered[0] &&
        imin(plan->shapes->width, plan->shapes->height) >= COARSE_LEAST_SIDE)
        add_coarse_plane(plan);
    plan_lower(plan, for_gpu);
}

typedef struct Offset {
    int x, y;
} Offset;

/* Any run of turns lies well spread over a block, and 64 in a row all differ. */
static Offset offset_for(int64_t turn)
{
    static const Offset spread[16] = {
        {0, 0}, {4, 4}, {2, 6}, {6, 2}, {1, 3}, {5, 7}, {3, 1}, {7, 5},
        {0, 4}, {4, 0}, {2, 2}, {6, 6}, {1, 7}, {5, 3}, {3, 5}, {7, 1},
    };
    const Offset offset = spread[turn & 15];
    return (Offset){(offset.x + (int)(turn >> 4 & 1)) % BLOCK,
                    (offset.y + (int)(turn >> 4 & 2)) % BLOCK};
}

Stride plan_stride(const Round *round, int length)
{
    const int hop = iclip(length / 2, 1, round->hop);
    return (Stride){length, hop, length / 2 - hop / 2,
                    imax(round->length / round->hop / (length / hop), 1)};
}

void plan_filter_grids(Grid *out, int count, const PlaneShape *shape, Stride stride, int lead,
                       int64_t turn)
{
    for (int i = 0; i < count; i++) {
        const Offset offset = offset_for(turn % BLOCK_AREA * count + i);
        const int x = -(-offset.x & (BLOCK - 1)), y = -(-offset.y & (BLOCK - 1));
        const int anchor = imin(lead + (2 * i + 1) * stride.hop / (2 * count), stride.length - 1);
        out[i] = (Grid){
            anchor,
            x,
            y,
            BLOCK,
            ceil_div(shape->width - x, BLOCK),
            ceil_div(shape->height - y, BLOCK),
        };
    }
}

Grid plan_measure_grid(const PlaneShape *shape, int anchor, int limit)
{
    /* Tubes may overlap in a small plane, which has few to offer. An odd step meets a codec's
     * block grid in every phase. */
    int step = BLOCK / 2 + 1;
    while (ceil_div(shape->width - BLOCK + 1, step) * ceil_div(shape->height - BLOCK + 1, step) >
           limit)
        step += 2;
    const int x = (shape->width - BLOCK) % step / 2, y = (shape->height - BLOCK) % step / 2;
    return (Grid){
        anchor,
        x,
        y,
        step,
        ceil_div(shape->width - BLOCK + 1 - x, step),
        ceil_div(shape->height - BLOCK + 1 - y, step),
    };
}
