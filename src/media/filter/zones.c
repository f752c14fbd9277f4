#include "src/media/filter/zones.h"

#include "src/media/decode/range.h"
#include "src/media/demux/labels.h"
#include "src/media/pixels/components.h"
#include "src/media/pixels/reshape.h"

#define MASK_TOLERANCE 0.03 /* of its ratio of width to height */

/* How the coded frame is shown. */
typedef struct View {
    Crop crop;
    Turn turn;
    Shape shown;
} View;

typedef struct Point {
    int x, y;
} Point;

static Point coded_point(const View *view, int x, int y)
{
    x = view->turn.mirrors ? view->shown.width - 1 - x : x;
    y = view->turn.flips ? view->shown.height - 1 - y : y;
    return (Point){view->crop.left + (view->turn.swaps ? y : x),
                   view->crop.top + (view->turn.swaps ? x : y)};
}

static bool mask_fits(const MediaMask *mask, Shape shown)
{
    const double ratio = (double)mask->width / mask->height * shown.height / shown.width;
    return fabs(ratio - 1) < MASK_TOLERANCE ||
           fabs(ratio / shape_aspect(shown) - 1) < MASK_TOLERANCE;
}

/* The mask is stretched over the whole picture, of which the zone has a part. */
static int place_mask(avd_zone *zone, const MediaMask *mask, const View *view, Point first,
                      Point last)
{
    uint8_t *samples = av_malloc_array(zone->width, zone->height);
    zone->mask = samples;
    for (int y = first.y; samples && y <= last.y; y++) {
        const int64_t row = (2 * (int64_t)y + 1) * mask->height / (2 * view->shown.height);
        for (int x = first.x; x <= last.x; x++) {
            const int64_t column = (2 * (int64_t)x + 1) * mask->width / (2 * view->shown.width);
            const Point at = coded_point(view, x, y);
            samples[(size_t)(at.y - zone->top) * zone->width + at.x - zone->left] =
                mask->samples[row * mask->width + column];
        }
    }
    return samples ? 0 : AVERROR(ENOMEM);
}

static int place_region(avd_zone *zone, const MediaZone *wanted, const View *view, const char *file)
{
    const Shape shown = view->shown;
    if (!wanted->width && !wanted->mask.samples)
        return 0;
    if (wanted->left >= shown.width || wanted->top >= shown.height)
        return report_error(file, "the zone '%s' lies outside the picture, which is %dx%d",
                            wanted->text, shown.width, shown.height);
    if (wanted->mask.samples && !mask_fits(&wanted->mask, shown))
        return report_error(file, "the zone '%s' has a mask of %dx%d, and the picture is %dx%d",
                            wanted->text, wanted->mask.width, wanted->mask.height, shown.width,
                            shown.height);

    const Point first = {wanted->left, wanted->top};
    const Point last = {FFMIN(wanted->width ? first.x + wanted->width : INT_MAX, shown.width) - 1,
                        FFMIN(wanted->width ? first.y + wanted->height : INT_MAX, shown.height) -
                            1};
    const Point one = coded_point(view, first.x, first.y),
                other = coded_point(view, last.x, last.y);
    zone->left = FFMIN(one.x, other.x);
    zone->top = FFMIN(one.y, other.y);
    zone->width = FFABS(one.x - other.x) + 1;
    zone->height = FFABS(one.y - other.y) + 1;
    return wanted->mask.samples ? place_mask(zone, &wanted->mask, view, first, last) : 0;
}

static double given_or(double value, double otherwise)
{
    return value < 0 ? otherwise : value;
}

/* With its strengths in place of the factors. */
static avd_zone strengths_of(const MediaZone *zone, const avd_settings *settings)
{
    const double strength = given_or(zone->strength, settings->strength);
    return (avd_zone){.luma_factor =
                          strength * given_or(zone->luma_strength, settings->luma_strength),
                      strength * given_or(zone->chroma_strength, settings->chroma_strength)};
}

/* No factor could raise a strength of 0. So that becomes 1, with a zone of 0 beneath the others. */
static void turn_on_planes(FrameZones *zones, avd_settings *settings)
{
    const MediaJob *job = zones->job;
    const avd_zone own = strengths_of(&(MediaZone){.strength = -1, -1, -1}, settings);
    zones->base = (avd_zone){.luma_factor = 1, 1};
    for (int i = 0; i < job->zone_count; i++) {
        const avd_zone wanted = strengths_of(&job->zones[i], settings);
        if (own.luma_factor == 0 && wanted.luma_factor > 0)
            zones->base.luma_factor = 0;
        if (own.chroma_factor == 0 && wanted.chroma_factor > 0)
            zones->base.chroma_factor = 0;
    }
    if (settings->strength == 0) {
        settings->strength = 1;
        settings->luma_strength = settings->chroma_strength = 0;
    }
    settings->luma_strength += zones->base.luma_factor == 0 ? 1 / fmax(settings->strength, 1) : 0;
    settings->chroma_strength +=
        zones->base.chroma_factor == 0 ? 1 / fmax(settings->strength, 1) : 0;
}

static double factor_for(double strength, double own)
{
    return strength > 0 ? strength / own : 0;
}

static int64_t position_of(MediaMark mark, const Input *input)
{
    return mark.is_frame ? mark.value : range_video_time(input, mark.value);
}

int frame_zones_open(FrameZones *zones, const MediaJob *job, const Input *input, Shape shape,
                     avd_settings *settings)
{
    *zones = (FrameZones){.job = job, .input = input};
    if (!job->zone_count)
        return 0;
    if (!(zones->placed = av_calloc(job->zone_count, sizeof(*zones->placed))))
        return AVERROR(ENOMEM);
    turn_on_planes(zones, settings);

    const Reshape reshape = {.crop = labels_crop(input), .turn = labels_turn(input)};
    const View view = {reshape_crop(&reshape, shape.width, shape.height), reshape.turn,
                       reshape_shape(&reshape, shape)};
    int ret = 0;
    for (int i = 0; ret >= 0 && i < job->zone_count; i++) {
        const MediaZone *wanted = &job->zones[i];
        avd_zone zone = strengths_of(wanted, &job->settings);
        zone.luma_factor =
            factor_for(zone.luma_factor, settings->strength * settings->luma_strength);
        zone.chroma_factor =
            factor_for(zone.chroma_factor, settings->strength * settings->chroma_strength);
        zones->keep_pixels |= zone.luma_factor == 0 || zone.chroma_factor == 0;
        ret = place_region(&zone, wanted, &view, input->name);
        zones->placed[i] = (PlacedZone){zone, position_of(wanted->from, input),
                                        .until = position_of(wanted->until, input)};
    }
    return ret;
}

void frame_zones_close(FrameZones *zones)
{
    for (int i = 0; zones->placed && i < zones->job->zone_count; i++)
        av_free((void *)zones->placed[i].zone.mask);
    av_freep(&zones->placed);
    while (zones->sets) {
        ZoneSet *set = zones->sets;
        zones->sets = set->earlier;
        av_free(set);
    }
}

static int add_set(FrameZones *zones, int count)
{
    ZoneSet *set = av_malloc(sizeof(*set) + (count + 1) * sizeof(avd_zone));
    if (!set)
        return AVERROR(ENOMEM);
    set->earlier = zones->sets;
    set->count = set->first = zones->base.luma_factor == 0 || zones->base.chroma_factor == 0;
    set->list[0] = zones->base;
    for (int i = 0; i < zones->job->zone_count; i++)
        if (zones->placed[i].applies)
            set->list[set->count++] = zones->placed[i].zone;
    zones->sets = set;
    return 0;
}

int frame_zones_find(FrameZones *zones, const ZoneSet **set, int64_t number, int64_t pts)
{
    bool changes = zones->placed && !zones->sets;
    int count = 0;
    for (int i = 0; zones->placed && i < zones->job->zone_count; i++) {
        const MediaZone *wanted = &zones->job->zones[i];
        PlacedZone *placed = &zones->placed[i];
        const bool applies = (wanted->from.is_frame ? number : pts) >= placed->from &&
                             (wanted->until.is_frame ? number : pts) < placed->until;
        changes |= applies != placed->applies;
        placed->has_applied |= placed->applies = applies;
        count += applies;
    }
    const int ret = changes ? add_set(zones, count) : 0;
    *set = zones->sets;
    return ret;
}

void frame_zones_tell_of_unused(const FrameZones *zones)
{
    for (int i = 0; i < zones->job->zone_count; i++)
        if (!zones->placed[i].has_applied)
            report(MEDIA_WARNING, zones->input->name, "no frame lies in the zone '%s'",
                   zones->job->zones[i].text);
}

/* Marks the luma samples of a row at which the uppermost zone has a strength of 0. */
static void find_kept(uint8_t *kept, const ZoneSet *set, int width, int y, bool luma, bool chroma)
{
    memset(kept, 0, width);
    for (const avd_zone *zone = set->list + set->first; zone < set->list + set->count; zone++) {
        const bool keeps = !(luma && zone->luma_factor > 0) && !(chroma && zone->chroma_factor > 0);
        if (!zone->width)
            memset(kept, keeps, width);
        for (int x = 0; y >= zone->top && y < zone->top + zone->height && x < zone->width; x++) {
            const int cover =
                zone->mask ? zone->mask[(size_t)(y - zone->top) * zone->width + x] : UINT8_MAX;
            if (keeps ? cover == UINT8_MAX : cover > 0)
                kept[zone->left + x] = keeps;
        }
    }
}

/* A sample of chroma is kept if any of its luma's is. */
static void restore_row(const ZoneSet *set, AVFrame *result, const AVFrame *source, int component,
                        int y, float *rows)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(result->format);
    const bool chroma = component_is_chroma(layout, component);
    const int shift_x = chroma ? layout->log2_chroma_w : 0;
    const int shift_y = chroma ? layout->log2_chroma_h : 0;
    float *own = rows, *original = own + result->width;
    uint8_t *kept = (uint8_t *)(original + result->width);
    for (int row = y << shift_y; row < (y + 1) << shift_y; row++) {
        find_kept(kept, set, result->width, row, !chroma, chroma || components_are_rgb(layout));
        if (!memchr(kept, true, result->width))
            continue;
        component_read(own, result, component, y);
        component_read(original, source, component, y);
        for (int x = 0; x < result->width; x++)
            if (kept[x])
                own[x >> shift_x] = original[x >> shift_x];
        component_write(result, component, y, own);
    }
}

int frame_zones_restore(const ZoneSet *set, AVFrame *result, const AVFrame *source)
{
    if (set->count == set->first)
        return 0;
    float *rows = av_malloc_array(result->width, 3 * sizeof(*rows));
    if (!rows)
        return AVERROR(ENOMEM);
    for (int c = 0; c < components_of_colour(av_pix_fmt_desc_get(result->format)); c++)
        for (int y = 0; y < component_height(result, c); y++)
            restore_row(set, result, source, c, y, rows);
    av_free(rows);
    return 0;
}
