#include "src/denoise/motion_planner.h"

#include "base/common.h"
#include "src/denoise/pass_list.h"

#define MIN_LEVELS 4
#define TOP_AREA   (128 * 96) /* larger pictures move farther, and get more levels */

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

void plan_motion(Plan *plan, MotionEffort effort)
{
    plan->motion_effort = effort;
    size_pyramid(plan);
    add_motion_passes(plan);
}
