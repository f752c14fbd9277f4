#include "src/denoise/stream/zones.h"

#include <math.h>

#include "base/common.h"
#include "src/denoise/plan/planner.h"

#define RUN       256 /* samples whose strengths are found at a time */
#define BAND_ROWS 16

static bool is_valid(const avd_zone *zone, const PlaneShape *luma)
{
    if (!(zone->luma_factor >= 0 && zone->chroma_factor >= 0))
        return false;
    if (!zone->width)
        return !zone->mask;
    return zone->left >= 0 && zone->width > 0 && zone->width <= luma->width - zone->left &&
           zone->top >= 0 && zone->height > 0 && zone->height <= luma->height - zone->top;
}

bool zones_are_valid(const avd_hints *hints, const PlaneShape *luma)
{
    bool valid = hints->zone_count == 0 || (hints->zone_count > 0 && hints->zones);
    for (int i = 0; valid && i < hints->zone_count; i++)
        valid = is_valid(&hints->zones[i], luma);
    return valid;
}

static int frame_plane(const Settings *settings, int plane)
{
    return plane < settings->planes ? plane : 0;
}

static float strength_in(const avd_zone *zone, const Settings *settings, int plane)
{
    const double factor = plane ? zone->chroma_factor : zone->luma_factor;
    return (float)fmin(settings->strength[plane] * fmin(factor, 1e30),
                       AVD_MAX_STRENGTH * AVD_MAX_STRENGTH);
}

Strengths zones_strengths(const Zones *zones, const Settings *settings, int plane)
{
    plane = frame_plane(settings, plane);
    Strengths found = {settings->strength[plane], settings->strength[plane]};
    for (int i = 0; i < zones->count; i++) {
        const float own = strength_in(&zones->list[i], settings, plane);
        found = zones->list[i].width ? (Strengths){fmin2(found.least, own), fmax2(found.most, own)}
                                     : (Strengths){own, own};
    }
    return found;
}

/* Of `count` samples from (x, y), in a plane of this shape. */
static void find_strengths(float *out, int count, const Zones *zones, const Settings *settings,
                           const PlaneShape *shape, int plane, int x, int y)
{
    plane = frame_plane(settings, plane);
    const int row = (zones->by_field ? 2 * y + zones->field : y) << shape->shift_y;
    for (int i = 0; i < count; i++)
        out[i] = settings->strength[plane];
    for (int z = 0; z < zones->count; z++) {
        const avd_zone *zone = &zones->list[z];
        if (zone->width && (row < zone->top || row >= zone->top + zone->height))
            continue;
        const float own = strength_in(zone, settings, plane);
        const uint8_t *mask =
            zone->mask ? zone->mask + (size_t)(row - zone->top) * zone->width : NULL;
        for (int i = 0; i < count; i++) {
            const int column = ((x + i) << shape->shift_x) - zone->left;
            if (zone->width && (column < 0 || column >= zone->width))
                continue;
            const float cover = mask ? (float)mask[column] / UINT8_MAX : 1;
            out[i] = cover * own + (1 - cover) * out[i];
        }
    }
}

void zones_shape_noise(NoiseModel *model, const Zones *zones, const Settings *settings,
                       const PlaneShape *shape, int plane)
{
    const float most = zones_strengths(zones, settings, plane).most;
    if (!settings->measure) {
        model->cells = plan_measure_grid(shape, 0, MAP_CELLS);
        for (int i = 1; i < MAP_CELLS; i++)
            model->map[i] = model->map[0];
    }
    const Grid *cells = &model->cells;
    for (int i = 0; i < cells->columns * cells->rows; i++) {
        const int x = cells->x + i % cells->columns * cells->step + (cells->step + BLOCK) / 2;
        const int y = cells->y + i / cells->columns * cells->step + (cells->step + BLOCK) / 2;
        float own;
        find_strengths(&own, 1, zones, settings, shape, plane, imin(x, shape->width - 1),
                       imin(y, shape->height - 1));
        model->map[i] *= fmax2(own, 1) / most;
    }
}

static bool gives_back(Strengths strengths)
{
    return strengths.least < fmin2(strengths.most, 1);
}

bool zones_need_source(const Zones *zones, const Settings *settings)
{
    bool needed = false;
    for (int p = 0; p < settings->planes; p++)
        needed |= gives_back(zones_strengths(zones, settings, p));
    return needed;
}

typedef struct Return {
    const Surface *result;
    const uint8_t *source;
    ptrdiff_t stride;
    const Zones *zones;
    const Settings *settings;
    int plane;
    float taken; /* the share of the noise */
} Return;

static void give_back_to_row(const Return *job, int y)
{
    const PlaneShape *shape = &job->settings->shapes[job->plane];
    const Element element = job->result->element;
    const void *source = job->source + y * job->stride;
    void *result = surface_at(job->result, 0, y);
    for (int left = 0; left < shape->width; left += RUN) {
        float strengths[RUN];
        const int count = imin(RUN, shape->width - left);
        find_strengths(strengths, count, job->zones, job->settings, shape, job->plane, left, y);
        for (int i = 0; i < count; i++) {
            if (strengths[i] >= job->taken)
                continue;
            const int before = row_sample(source, element, left + i);
            const float change = (float)(row_sample(result, element, left + i) - before);
            row_store(result, element, left + i,
                      before + (int)lrintf(change * strengths[i] / job->taken));
        }
    }
}

static void give_back_to_band(void *context, int band)
{
    const Return *job = context;
    const int end = imin((band + 1) * BAND_ROWS, job->settings->shapes[job->plane].height);
    for (int y = band * BAND_ROWS; y < end; y++)
        give_back_to_row(job, y);
}

void zones_give_back(const Surface *planes, const avd_planes *source, const Zones *zones,
                     const Settings *settings, Pool *pool)
{
    for (int p = 0; p < settings->planes; p++) {
        const Strengths strengths = zones_strengths(zones, settings, p);
        Return job = {&planes[p], source->data[p],         source->stride[p], zones, settings,
                      p,          fmin2(strengths.most, 1)};
        if (gives_back(strengths))
            pool_run(pool, ceil_div(settings->shapes[p].height, BAND_ROWS), give_back_to_band,
                     &job);
    }
}
