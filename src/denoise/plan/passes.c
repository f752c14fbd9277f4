#include "src/denoise/plan/passes.h"

#include <string.h>

#include "base/common.h"
#include "kernels/gpu/params.h"
#include "kernels/types.h"

#define FOR_EACH_FILTERED(p, plan)                                                                 \
    for (int(p) = 0; (p) < (plan)->planes; (p)++)                                                  \
        if ((plan)->filtered[p])

static ResourceId find(const Plan *plan, ResourceKind kind, int index)
{
    return graph_find(&plan->graph, kind, index);
}

static ResourceId add_words(Plan *plan, ResourceKind kind, int index, int words, int layers)
{
    return graph_add_resource(&plan->graph,
                              (Resource){kind, index, ELEMENT_U32, words, 1, layers, LIFETIME_JOB});
}

ResourceId plan_add_like_plane(Plan *plan, ResourceKind kind, int index, int plane, int lifetime)
{
    const PlaneShape *shape = &plan->shapes[plane];
    return graph_add_resource(&plan->graph, (Resource){kind, index, sample_element(shape->depth),
                                                       shape->width, shape->height, 1, lifetime});
}

/* A GPU's kernels write whole words. */
static ResourceId add_cells(Plan *plan, ResourceKind kind, int plane, int layers, int lifetime)
{
    const PlaneShape *shape = &plan->shapes[plane];
    return graph_add_resource(&plan->graph,
                              (Resource){kind, plane, plan->for_gpu ? ELEMENT_U32 : ELEMENT_U16,
                                         ceil_div(shape->width, BLOCK),
                                         ceil_div(shape->height, BLOCK), layers, lifetime});
}

/* Non-local means replaces a plane that later pictures still need as it came. A GPU copies it at
 * once, and reads nothing else. */
static ResourceId source_of(const Plan *plan, int plane)
{
    return find(plan, plan->for_gpu && plan->nlmeans.used ? RESOURCE_PACKED : RESOURCE_PLANE,
                plane);
}

static ResourceId add_pack(Plan *plan, Stage stage, int p, int lifetime)
{
    const ResourceId packed = plan_add_like_plane(plan, RESOURCE_PACKED, p, p, lifetime);
    graph_add_pass(&plan->graph,
                   (NewPass){"pack", KERNEL_pack, stage, p,
                             .reads = {find(plan, RESOURCE_PLANE, p)}, .writes = {packed}});
    return packed;
}

/* Each kind is added for all planes in turn, which a GPU can then run side by side. Luma is needed
 * even where it is left alone, since its cells tell chroma's brightness. */
void plan_picture_passes(Plan *plan)
{
    Graph *graph = &plan->graph;
    FOR_EACH_FILTERED (p, plan)
        if (plan->for_gpu && plan->nlmeans.used)
            add_pack(plan, STAGE_INGEST, p, plan->window);
    for (int p = 0; p < plan->planes; p++)
        if (p == 0 || plan->filtered[p])
            graph_add_pass(
                graph, (NewPass){"cells", KERNEL_cells, STAGE_INGEST, p,
                                 .reads = {find(plan, RESOURCE_PLANE, p)},
                                 .writes = {add_cells(plan, RESOURCE_CELLS, p, 1, plan->window)}});
    if (plan->filtered[1] && round_recipe(plan->rounds, 1)->guide == GUIDE_LUMA) {
        const ResourceId reduced = plan_add_like_plane(plan, RESOURCE_REDUCED, 0, 1, plan->window);
        graph_add_pass(graph,
                       (NewPass){"reduce", KERNEL_reduce, STAGE_INGEST, 0,
                                 .reads = {find(plan, RESOURCE_PLANE, 0)}, .writes = {reduced}});
    }
}

void plan_backdrop_passes(Plan *plan)
{
    FOR_EACH_FILTERED (p, plan) {
        const ResourceId backdrop = add_cells(plan, RESOURCE_BACKDROP, p, 1, plan->window);
        graph_add_pass(&plan->graph,
                       (NewPass){"backdrop", KERNEL_backdrop, STAGE_INGEST, p,
                                 .reads = {find(plan, RESOURCE_CELLS, p)}, .writes = {backdrop}});
    }
}

/* Gives a GPU a pass of its own to follow the motion, which the CPU does inside `user`. Returns the
 * user, to be added later. The passes of one plane take turns at one resource. */
static NewPass with_paths(Plan *plan, NewPass user, const char *name, Kernel kernel, int blocks)
{
    ResourceId *last = &user.reads[MAX_PASS_USES - 1];
    *last = find(plan, RESOURCE_VECTORS, 0);
    if (plan->for_gpu) {
        ResourceId paths = find(plan, RESOURCE_PATHS, user.index);
        paths = paths ? paths : add_words(plan, RESOURCE_PATHS, user.index, 0, 1);
        int *words = &plan->graph.resources[paths].width;
        *words = imax(*words, blocks * PATH_WORDS);

        NewPass tracer = {
            name, kernel, user.stage, user.index, .writes = {paths}, .round = user.round};
        memcpy(tracer.reads, user.reads, sizeof(tracer.reads));
        graph_add_pass(&plan->graph, tracer);
        *last = paths;
    }
    return user;
}

/* What any tube reads of plane p. */
#define TUBE_READS(plan, p)                                                                        \
    source_of(plan, p), find(plan, RESOURCE_CELLS, 0), find(plan, RESOURCE_BACKDROP, p)

void plan_measure_passes(Plan *plan)
{
    const int words = plan->noise_samples * (int)(sizeof(NoiseSample) / sizeof(uint32_t));
    NewPass passes[MAX_PLANES] = {0};
    FOR_EACH_FILTERED (p, plan) {
        const ResourceId samples = add_words(plan, RESOURCE_SAMPLES, p, words, 1);
        passes[p] = with_paths(plan,
                               (NewPass){"measure", KERNEL_measure, STAGE_MEASURE, p,
                                         .reads = {TUBE_READS(plan, p)}, .writes = {samples}},
                               "survey", KERNEL_trace, plan->noise_samples * SHORT_TUBE);
    }
    FOR_EACH_FILTERED (p, plan)
        graph_add_pass(&plan->graph, passes[p]);
}

/* The smallest that can do the job. */
static Kernel tubes_kernel(const Round *round, const Recipe *recipe)
{
    if (round->length > SHORT_TUBE || recipe->sweeps)
        return KERNEL_tubes_long;
    return recipe->guide ? KERNEL_tubes_guided : KERNEL_tubes;
}

static NewPass tubes_pass(Plan *plan, int r, int p, ResourceId sums)
{
    const Round *round = &plan->rounds[r];
    const Recipe *recipe = round_recipe(round, p);
    const int width = plan->shapes[p].width, height = plan->shapes[p].height;
    const ResourceId guide = recipe->guide == GUIDE_PILOT  ? find(plan, RESOURCE_PILOT, p)
                             : recipe->guide == GUIDE_LUMA ? find(plan, RESOURCE_REDUCED, 0)
                                                           : 0;
    /* A grid starts up to a block outside the plane. */
    const int tubes = (ceil_div(width, BLOCK) + 1) * (ceil_div(height, BLOCK) + 1) * recipe->grids;
    return with_paths(plan,
                      (NewPass){"tubes", tubes_kernel(round, recipe), STAGE_FILTER, p,
                                .reads = {TUBE_READS(plan, p), guide}, .writes = {sums},
                                .round = r},
                      "trace", KERNEL_trace, tubes * round->length);
}

/* Only the first round has the coarse plane. */
#define FOR_EACH_OF_ROUND(p, plan, round)                                                          \
    FOR_EACH_FILTERED (p, plan)                                                                    \
        if ((p) < (plan)->frame_planes || (round) == 0)

void plan_tube_passes(Plan *plan, int round)
{
    ResourceId sums[MAX_PLANES] = {0};
    NewPass passes[MAX_PLANES];
    FOR_EACH_OF_ROUND (p, plan, round) {
        const PlaneShape *shape = &plan->shapes[p];
        sums[p] = graph_add_resource(&plan->graph,
                                     (Resource){RESOURCE_SUMS, p, ELEMENT_U32,
                                                (int)align_up(shape->width, BLOCK),
                                                (int)align_up(shape->height, 1 + plan->for_gpu), 1,
                                                plan->rounds[round].length});
        passes[p] = tubes_pass(plan, round, p, sums[p]);
    }
    FOR_EACH_OF_ROUND (p, plan, round)
        graph_add_pass(&plan->graph, passes[p]);
    FOR_EACH_OF_ROUND (p, plan, round)
        if (plan->for_gpu)
            graph_add_pass(&plan->graph, (NewPass){"patch", KERNEL_patch, STAGE_RESOLVE, p,
                                                   .reads = {TUBE_READS(plan, p), sums[p]},
                                                   .writes = {sums[p]}, .round = round});
    FOR_EACH_OF_ROUND (p, plan, round) {
        const bool last = round + 1 == plan->round_count || p == plan->frame_planes;
        const ResourceId result =
            !last && round == 0 ? plan_add_like_plane(plan, RESOURCE_PILOT, p, p, plan->window)
                                : find(plan, last ? RESOURCE_PLANE : RESOURCE_PILOT, p);
        /* It also clears the sums for the next picture. */
        graph_add_pass(&plan->graph, (NewPass){"resolve", KERNEL_resolve, STAGE_RESOLVE, p,
                                               .reads = {TUBE_READS(plan, p), sums[p]},
                                               .writes = {result, sums[p]}, .round = round});
    }
}

/* The planes take turns at the layers, which have luma's size. */
void plan_nlmeans_passes(Plan *plan)
{
    const int count = nlmeans_layers(&plan->nlmeans);
    const int cells = plan->pyramid[0].columns * plan->pyramid[0].rows;
    const PlaneShape *luma = &plan->shapes[0];
    ResourceId layers, notes = 0;
    if (plan->for_gpu) {
        layers = add_words(plan, RESOURCE_LAYERS, 0, cells * (BLOCK_AREA / 2 + NOTE_WORDS), count);
    } else {
        /* One more layer has the scales of differences, and every layer has two of notes. */
        layers = graph_add_resource(&plan->graph,
                                    (Resource){RESOURCE_LAYERS, 0, ELEMENT_U16, luma->width,
                                               luma->height, count + 1, LIFETIME_JOB});
        notes = add_cells(plan, RESOURCE_NOTES, 0, 2 * count, LIFETIME_JOB);
    }
    FOR_EACH_FILTERED (p, plan) {
        const ResourceId packed =
            plan->for_gpu ? 0 : add_pack(plan, STAGE_FILTER, p, plan->nlmeans.temporal_radius + 1);
        const NewPass warp = {"warp",
                              KERNEL_warp,
                              STAGE_FILTER,
                              p,
                              .reads = {source_of(plan, p), packed, find(plan, RESOURCE_CELLS, 0)},
                              .writes = {layers, notes}};
        graph_add_pass(&plan->graph,
                       with_paths(plan, warp, "follow", KERNEL_follow, cells * count));
        graph_add_pass(&plan->graph, (NewPass){"nlmeans", KERNEL_nlmeans, STAGE_FILTER, p,
                                               .reads = {source_of(plan, p), layers, notes},
                                               .writes = {find(plan, RESOURCE_PLANE, p)}});
    }
}
