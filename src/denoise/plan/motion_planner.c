#include "src/denoise/plan/motion_planner.h"

#include "base/common.h"
#include "src/denoise/plan/pass_list.h"

#define MIN_LEVELS 4
#define TOP_AREA   (128 * 96) /* larger pictures move farther, and get more levels */

static const struct {
    int two_way_levels; /* on the others only the backward vectors are searched for */
    int candidates;     /* on level 0 */
    int steps;          /* on the levels above it */
    int spread_rounds;
} efforts[MOTION_EFFORTS] = {
    [MOTION_QUICK] = {0, 1, 1, 0},
    [MOTION_NORMAL] = {1, CANDIDATES, 2, 0},
    [MOTION_THOROUGH] = {MAX_LEVELS, CANDIDATES, 3, SPREAD_ROUNDS},
};

static void size_pyramid(Plan *plan, MotionEffort effort)
{
    int width = plan->shapes[0].width, height = plan->shapes[0].height;
    for (int l = 0; l < MAX_LEVELS; l++) {
        plan->pyramid[l] = (Level){
            .width = width,
            .height = height,
            .columns = ceil_div(width, BLOCK),
            .rows = ceil_div(height, BLOCK),
            .directions = l < efforts[effort].two_way_levels ? 2 : 1,
            .candidates = l ? CANDIDATES : efforts[effort].candidates,
            .steps = l ? efforts[effort].steps : 0,
        };
        plan->levels = l + 1;
        if (plan->levels >= MIN_LEVELS && width * height <= TOP_AREA)
            break;
        width = ceil_div(width, 2);
        height = ceil_div(height, 2);
    }
    plan->match_level = plan->levels - 2;
}

static void add_pyramid_passes(Plan *plan)
{
    for (int l = 0; l < plan->levels; l++)
        add_pass(
            plan, "pyramid",
            (Pass){.kind = l ? PASS_HALVE : PASS_BLUR,
                   .stage = STAGE_INGEST,
                   .inputs = {l ? resource(RESOURCE_PYRAMID, l - 1) : resource(RESOURCE_PLANE, 0)},
                   .output = resource(RESOURCE_PYRAMID, l)});
}

static void add_round(Plan *plan, const char *name, PassKind kind, int l, Resource source)
{
    const Resource level = resource(RESOURCE_PYRAMID, l), fits = resource(RESOURCE_FITS, l);
    const Resource found = resource(RESOURCE_FOUND, l), vectors = resource(RESOURCE_VECTORS, l);
    add_pass(plan, name, (Pass){"", kind, STAGE_MOTION, {level, source}, fits, 0});
    add_pass(plan, "solve", (Pass){"", PASS_SOLVE, STAGE_MOTION, {fits}, found, 0});
    add_pass(plan, "median", (Pass){"", PASS_MEDIAN, STAGE_MOTION, {found}, vectors, 0});
}

void plan_motion(Plan *plan, MotionEffort effort)
{
    size_pyramid(plan, effort);
    add_pyramid_passes(plan);

    Resource parents = {RESOURCE_NONE, 0};
    for (int l = plan->levels - 1; l >= 0; l--) {
        const Resource level = resource(RESOURCE_PYRAMID, l);
        const Resource vectors = resource(RESOURCE_VECTORS, l);
        add_round(plan, "search", PASS_SEARCH, l, parents);
        for (int i = 0; l == 0 && i < efforts[effort].spread_rounds; i++)
            add_round(plan, "spread", PASS_SPREAD, l, vectors);
        if (l == efforts[effort].two_way_levels)
            add_pass(plan, "invert", (Pass){"", PASS_INVERT, STAGE_MOTION, {vectors}, vectors, 0});
        if (l == plan->match_level)
            add_pass(
                plan, "match",
                (Pass){"", PASS_MATCH, STAGE_MOTION, {level, vectors}, {RESOURCE_MATCHES, l}, 0});
        parents = vectors;
    }
}
