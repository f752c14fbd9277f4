#include "base/common.h"
#include "kernels/gpu/params.h"
#include "kernels/types.h"
#include "src/denoise/plan/passes.h"

#define MIN_LEVELS 4
#define TOP_AREA   (128 * 96) /* larger pictures move farther, and get more levels */

static const struct {
    int directions; /* the forward vectors can be taken from the backward ones */
    int candidates; /* on level 0 */
    int steps;      /* on the levels above it */
    int spread_rounds;
} efforts[MOTION_EFFORTS] = {
    [MOTION_QUICK] = {1, 1, 1, 0},
    [MOTION_NORMAL] = {1, CANDIDATES, 2, 0},
    [MOTION_THOROUGH] = {DIRECTIONS, CANDIDATES, 3, SPREAD_ROUNDS},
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
            .directions = efforts[effort].directions,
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

static ResourceId add_field(Plan *plan, ResourceKind kind, int l, int parts, int lifetime)
{
    const Level *level = &plan->pyramid[l];
    return graph_add_resource(&plan->graph, (Resource){kind, l, ELEMENT_VECTOR, level->columns,
                                                       parts * level->rows, DIRECTIONS, lifetime});
}

/* A GPU's kernels expect the pictures' own vectors at the start of their buffer. */
static void add_resources_and_pyramid(Plan *plan)
{
    Graph *graph = &plan->graph;
    const int halvings = plan->for_gpu ? MOST_HALVINGS : 1;
    for (int l = 0; l < plan->levels; l++) {
        const Level *shape = &plan->pyramid[l];
        add_field(plan, RESOURCE_VECTORS, l, 1, l ? LIFETIME_JOB : plan->window);
        if (!plan->for_gpu)
            add_field(plan, RESOURCE_FOUND, l, 1, LIFETIME_JOB);
        const ResourceId below =
            l ? graph_find(graph, RESOURCE_PYRAMID, (l - 1) / halvings * halvings)
              : graph_find(graph, RESOURCE_PLANE, 0);
        const ResourceId level =
            graph_add_resource(graph, (Resource){RESOURCE_PYRAMID, l, ELEMENT_U8, shape->width,
                                                 shape->height, 1, LIFETIME_PAIR});
        graph_add_pass(graph, (NewPass){"pyramid", l ? KERNEL_halve : KERNEL_blur, STAGE_INGEST, l,
                                        .reads = {below}, .writes = {level}});
    }
    add_field(plan, RESOURCE_FITS, 0, FIT_PARTS, LIFETIME_JOB);
}

static ResourceId add_matches(Plan *plan, int l)
{
    const int words = plan->pyramid[l].columns * plan->pyramid[l].rows *
                      (int)(sizeof(CellMatch) / sizeof(uint32_t));
    return graph_add_resource(
        &plan->graph, (Resource){RESOURCE_MATCHES, l, ELEMENT_U32, words, 1, 1, LIFETIME_JOB});
}

/* `source` has the candidates: the vectors of the level above, or of this one, or none. */
static void add_search(Plan *plan, const char *name, int l, ResourceId source)
{
    Graph *graph = &plan->graph;
    const ResourceId level = graph_find(graph, RESOURCE_PYRAMID, l),
                     fits = graph_find(graph, RESOURCE_FITS, 0);
    const ResourceId found = graph_find(graph, RESOURCE_FOUND, l),
                     vectors = graph_find(graph, RESOURCE_VECTORS, l);
    const ResourceId matches = l == plan->match_level ? add_matches(plan, l) : 0;
    graph_add_pass(graph, (NewPass){name, KERNEL_search, STAGE_MOTION, l, .reads = {level, source},
                                    .writes = {fits}});
    if (plan->for_gpu) {
        graph_add_pass(graph, (NewPass){"settle", KERNEL_settle, STAGE_MOTION, l,
                                        .reads = {level, fits}, .writes = {vectors, matches}});
        return;
    }
    graph_add_pass(graph, (NewPass){"solve", KERNEL_solve, STAGE_MOTION, l, .reads = {fits},
                                    .writes = {found}});
    graph_add_pass(graph, (NewPass){"median", KERNEL_median, STAGE_MOTION, l, .reads = {found},
                                    .writes = {vectors}});
    if (matches)
        graph_add_pass(graph, (NewPass){"match", KERNEL_match, STAGE_MOTION, l,
                                        .reads = {level, vectors}, .writes = {matches}});
}

void plan_motion_passes(Plan *plan)
{
    const MotionEffort effort = plan->motion;
    Graph *graph = &plan->graph;
    size_pyramid(plan, effort);
    add_resources_and_pyramid(plan);
    for (int l = plan->levels - 1; l >= 0; l--) {
        const ResourceId vectors = graph_find(graph, RESOURCE_VECTORS, l);
        const ResourceId above = graph_find(graph, RESOURCE_VECTORS, l + 1);
        if (l > 0 || !plan->inherits)
            add_search(plan, "search", l, above);
        else
            graph_add_pass(graph, (NewPass){"inherit", KERNEL_inherit, STAGE_MOTION, l,
                                            .reads = {above}, .writes = {vectors}});
        for (int i = 0; l == 0 && i < efforts[effort].spread_rounds; i++)
            add_search(plan, "spread", l, vectors);
        if (l == 0)
            graph_add_pass(graph,
                           (NewPass){"steady", KERNEL_steady, STAGE_MOTION, l,
                                     .reads = {graph_find(graph, RESOURCE_PYRAMID, l), vectors},
                                     .writes = {vectors}});
        if (l == 0 && efforts[effort].directions == 1)
            graph_add_pass(graph, (NewPass){"invert", KERNEL_invert, STAGE_MOTION, l,
                                            .reads = {vectors}, .writes = {vectors}});
    }
}
