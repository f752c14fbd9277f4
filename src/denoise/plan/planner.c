#include "src/denoise/plan/planner.h"

#include <string.h>

#include "base/common.h"
#include "src/denoise/plan/motion_planner.h"
#include "src/denoise/plan/pass_list.h"

#define NOISE_SAMPLES 1536

/* What tubes look at besides the planes. Luma's cells also tell chroma's brightness. */
static void add_cell_passes(Plan *plan)
{
    for (int p = 0; p < plan->planes; p++) {
        const Resource plane = resource(RESOURCE_PLANE, p), cells = resource(RESOURCE_CELLS, p);
        const Resource backdrop = resource(RESOURCE_BACKDROP, p);
        if (p == 0 || plan->filtered[p])
            add_pass(plan, "cells", (Pass){"", PASS_CELLS, STAGE_INGEST, {plane}, cells, 0});
        if (plan->filtered[p])
            add_pass(plan, "backdrop",
                     (Pass){"", PASS_BACKDROP, STAGE_INGEST, {cells}, backdrop, 0});
    }
    const Resource luma = resource(RESOURCE_PLANE, 0), reduced = resource(RESOURCE_REDUCED, 0);
    if (plan->reduced)
        add_pass(plan, "reduce", (Pass){"", PASS_REDUCE, STAGE_INGEST, {luma}, reduced, 0});
}

static Pass tube_pass(PassKind kind, Stage stage, int plane, ResourceKind output, int round)
{
    return (Pass){
        .kind = kind,
        .stage = stage,
        .inputs = {resource(RESOURCE_PLANE, plane), resource(RESOURCE_CELLS, 0),
                   resource(RESOURCE_BACKDROP, plane),
                   resource(kind == PASS_PATCH ? RESOURCE_SUMS : RESOURCE_VECTORS,
                            kind == PASS_PATCH ? plane : 0)},
        .output = resource(output, plane),
        .round = round,
    };
}

static void add_round_passes(Plan *plan, int round, int plane)
{
    static const char *const names[MAX_ROUNDS][3] = {
        {"tubes", "patch", "resolve"},
        {"tubes2", "patch2", "resolve2"},
        {"tubes3", "patch3", "resolve3"},
    };
    const Resource own = resource(RESOURCE_PLANE, plane), pilot = resource(RESOURCE_PILOT, plane);
    const Resource sums = resource(RESOURCE_SUMS, plane);
    const Guide guide = round_recipe(&plan->rounds[round], plane)->guide;
    Pass tubes = tube_pass(PASS_TUBES, STAGE_FILTER, plane, RESOURCE_SUMS, round);
    if (guide)
        tubes.inputs[PASS_INPUTS - 1] =
            guide == GUIDE_PILOT ? pilot : resource(RESOURCE_REDUCED, 0);
    add_pass(plan, names[round][0], tubes);
    add_pass(plan, names[round][1],
             tube_pass(PASS_PATCH, STAGE_RESOLVE, plane, RESOURCE_SUMS, round));
    const Resource result = round + 1 < plan->round_count ? pilot : own;
    add_pass(plan, names[round][2],
             (Pass){"", PASS_RESOLVE, STAGE_RESOLVE, {own, sums}, result, round});
}

static void add_nlmeans_passes(Plan *plan, int plane)
{
    const Resource own = resource(RESOURCE_PLANE, plane), layers = resource(RESOURCE_LAYERS, plane);
    const Resource cells = resource(RESOURCE_CELLS, 0), vectors = resource(RESOURCE_VECTORS, 0);
    add_pass(plan, "warp", (Pass){"", PASS_WARP, STAGE_FILTER, {own, cells, vectors}, layers, 0});
    add_pass(plan, "nlmeans", (Pass){"", PASS_NLMEANS, STAGE_FILTER, {own, layers}, own, 0});
}

void plan_build(Plan *plan, const Settings *settings, int pictures)
{
    *plan = (Plan){
        .planes = settings->planes,
        .pictures = pictures,
        .noise_samples = settings->measure ? NOISE_SAMPLES : 0,
        .round_count = settings->preset.round_count,
        .nlmeans = settings->preset.nlmeans,
    };
    memcpy(plan->rounds, settings->preset.rounds, sizeof(plan->rounds));
    for (int p = 0; p < plan->planes; p++) {
        plan->shapes[p] = settings->shapes[p];
        plan->shapes[p].width = imax(settings->shapes[p].width, BLOCK);
        plan->shapes[p].height = imax(settings->shapes[p].height, BLOCK);
        plan->filtered[p] = settings->strength[p] > 0;
        plan->amounts[p] = (int)(fmin2(settings->strength[p], 1) * AMOUNT_ALL + 0.5f);
    }

    plan->reduced = plan->filtered[1] && plan->rounds[0].chroma.guide == GUIDE_LUMA;

    plan_motion(plan, settings->preset.motion);
    add_cell_passes(plan);
    for (int p = 0; settings->measure && p < plan->planes; p++)
        if (plan->filtered[p])
            add_pass(plan, "measure",
                     tube_pass(PASS_MEASURE, STAGE_MEASURE, p, RESOURCE_SAMPLES, 0));
    if (settings->algorithm == AVD_ALGORITHM_NONE)
        return;
    for (int p = 0; plan->nlmeans.used && p < plan->planes; p++)
        if (plan->filtered[p])
            add_nlmeans_passes(plan, p);
    for (int round = 0; round < plan_rounds_of_tubes(plan); round++)
        for (int p = 0; p < plan->planes; p++)
            if (plan->filtered[p])
                add_round_passes(plan, round, p);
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

Grid plan_measure_grid(const PlaneShape *shape, int anchor, int64_t turn, int limit)
{
    /* Tubes may overlap in a small plane, which has few to offer. An odd step meets a codec's
     * block grid in every phase. */
    int step = BLOCK / 2 + 1;
    while (ceil_div(shape->width - BLOCK + 1, step) * ceil_div(shape->height - BLOCK + 1, step) >
           limit)
        step += 2;
    const int x = imin(offset_for(turn).x * step / BLOCK, shape->width - BLOCK);
    const int y = imin(offset_for(turn).y * step / BLOCK, shape->height - BLOCK);
    return (Grid){
        anchor,
        x,
        y,
        step,
        ceil_div(shape->width - BLOCK + 1 - x, step),
        ceil_div(shape->height - BLOCK + 1 - y, step),
    };
}
