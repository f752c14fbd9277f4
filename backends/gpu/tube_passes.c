/* The passes that trace tubes, and those that transform them. */
#include "backends/gpu/passes.h"
#include "base/common.h"
#include "kernels/cpu/tubes/gain.h"

_Static_assert(MAX_GRIDS <= TRACE_GRIDS && TUBE_MAX <= 1 << GRID_ANCHOR_BITS, "see tube_params.h");

/* What one launch covers: every grid, each with room for the largest. */
typedef struct Extent {
    int columns, rows;
} Extent;

static const Recipe *recipe_of(const GpuEngine *engine, const StageJob *job, int plane)
{
    return job->stage == STAGE_FILTER ? round_recipe(&engine->plan->rounds[job->round], plane)
                                      : &plain_recipe;
}

static Extent extent_of(const Grid *grids, int count)
{
    Extent extent = {0};
    for (int i = 0; i < count; i++)
        extent = (Extent){imax(extent.columns, grids[i].columns), imax(extent.rows, grids[i].rows)};
    return extent;
}

static int pack_grid(const Grid *grid)
{
    const int origin = (grid->x + BLOCK) | (grid->y + BLOCK) << GRID_OFFSET_BITS;
    return grid->anchor | origin << GRID_ANCHOR_BITS;
}

void describe_trace(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                    const Pass *pass)
{
    const Recipe *recipe = recipe_of(engine, job, pass->index);
    const Grid *grids = job->grids[pass->index];
    const Extent extent = extent_of(grids, recipe->grids);
    TraceParams params = {
        .ring = ring_of_plane(engine, job, pass->index),
        .luma = luma_cells(engine->plan, pass->index),
        .blocks = job->count,
        .noise = gpu_noise_at(job, pass->index),
        .tracking = !recipe->track                 ? TRACK_NOTHING
                    : recipe->guide == GUIDE_PILOT ? TRACK_PILOT
                                                   : TRACK_NOISY,
        .spacing = grids->step,
        .columns = extent.columns,
        .rows = extent.rows,
        .grid_count = recipe->grids,
    };
    for (int i = 0; i < recipe->grids; i++) {
        params.grids[i] = pack_grid(&grids[i]);
        params.steps = imax(params.steps, steps_from(grids[i].anchor, job));
    }
    SET_PARAMS(launch, params);
    launch->groups = ceil_div(extent.columns * extent.rows * recipe->grids, GROUP_PATHS);
    launch->effort = trace_effort(&params);
    if (recipe->guide) /* it tracks on that */
        launch->buffers[BUFFER_SAMPLES] = launch->buffers[BUFFER_GUIDES];
}

void describe_tubes(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                    const Pass *pass)
{
    static const int guides[] = {
        [GUIDE_NONE] = GUIDED_BY_NOTHING,
        [GUIDE_LUMA] = GUIDED_BY_LUMA,
        [GUIDE_PILOT] = GUIDED_BY_PILOT,
    };
    const Round *round = &engine->plan->rounds[job->round];
    const Recipe *recipe = recipe_of(engine, job, pass->index);
    const Extent extent = extent_of(job->grids[pass->index], recipe->grids);
    const int depth = engine->plan->shapes[pass->index].depth - MAX_ZOOM;
    const TubeParams params = {
        .ring = ring_of_plane(engine, job, pass->index),
        .luma = luma_cells(engine->plan, pass->index),
        .blocks = job->count,
        .kind = tube_kind(job->count),
        .noise = gpu_noise_at(job, pass->index),
        .units = job->noise ? job->noise[pass->index].units : 0,
        .guide = guides[recipe->guide],
        .sweeps = recipe->sweeps,
        .moving_share = moving_share(job->count),
        .weight_limit = round_weight_limit(round, pass->index, job->crowding),
        .sums_slot = sums_slot(engine, job),
        .sums_slots = round->length,
        .still_scale = band_scale(BAND_STILL, job->count, depth),
        .slow_scale = band_scale(BAND_SLOW, job->count, depth),
        .fast_scale = band_scale(BAND_FAST, job->count, depth),
    };
    SET_PARAMS(launch, params);
    launch->groups = extent.columns * extent.rows * recipe->grids;
    launch->effort = round->length * (300 + 12 * params.units + 500 * params.sweeps);
    if (!recipe->guide) /* the samples stand in */
        launch->buffers[BUFFER_GUIDES] = launch->buffers[BUFFER_SAMPLES];
}

void describe_patch(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                    const Pass *pass)
{
    describe_tubes(launch, engine, job, pass);
    const PlaneShape *shape = &engine->plan->shapes[pass->index];
    launch->groups = ceil_div(shape->width, BLOCK) * ceil_div(shape->height, BLOCK * PATCHED_CELLS);
}
