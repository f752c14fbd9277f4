#include "src/denoise/stream/splitter.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

/* Its height is rounded up, so that it splits into two like fields. */
struct FrameCopy {
    FrameCopy *next;
    avd_planes planes;
    avd_frame_info info;
    bool has[2]; /* by lane */
    uint8_t samples[];
};

static int field_height(const Settings *settings, int plane)
{
    const int shift = settings->shapes[settings->planes - 1].shift_y;
    return ceil_div(settings->shapes[0].height, 2 << shift)
           << (shift - settings->shapes[plane].shift_y);
}

static size_t row_bytes(const PlaneShape *shape)
{
    return (size_t)shape->width * element_size(sample_element(shape->depth));
}

/* The copy stays first among the spares until it is unlinked. */
static FrameCopy *spare_copy(Splitter *splitter)
{
    if (splitter->spares)
        return splitter->spares;
    const Settings *settings = &splitter->settings;
    size_t starts[MAX_PLANES + 1] = {0};
    for (int p = 0; p < settings->planes; p++)
        starts[p + 1] = starts[p] + 2 * row_bytes(&settings->shapes[p]) * field_height(settings, p);
    FrameCopy *copy = splitter->spares = calloc(1, sizeof(*copy) + starts[settings->planes]);
    for (int p = 0; copy && p < settings->planes; p++) {
        copy->planes.data[p] = copy->samples + starts[p];
        copy->planes.stride[p] = (ptrdiff_t)row_bytes(&settings->shapes[p]);
    }
    return copy;
}

static void move_first(FrameCopy **to, FrameCopy **from)
{
    FrameCopy *copy = *from;
    *from = copy->next;
    copy->next = *to;
    *to = copy;
}

/* With padding, rows past the end repeat the last of their field. */
static void copy_planes(const avd_planes *to, const avd_planes *from, const Settings *settings,
                        bool padding)
{
    for (int p = 0; p < settings->planes; p++) {
        const int last = settings->shapes[p].height - 1;
        for (int y = 0; y < (padding ? 2 * field_height(settings, p) : last + 1); y++) {
            const int row = imin(y, imax(last - ((last - y) & 1), 0));
            memcpy((uint8_t *)to->data[p] + y * to->stride[p],
                   (uint8_t *)from->data[p] + row * from->stride[p],
                   row_bytes(&settings->shapes[p]));
        }
    }
}

static avd_planes field_of(const FrameCopy *copy, Lane lane)
{
    avd_planes field = copy->planes;
    for (int p = 0; p < MAX_PLANES && field.data[p]; p++) {
        field.data[p] = (uint8_t *)field.data[p] + lane * field.stride[p];
        field.stride[p] *= 2;
    }
    return field;
}

void splitter_close(Splitter *splitter)
{
    for (Lane lane = 0; lane < LANES; lane++)
        denoiser_close(&splitter->lanes[lane]);
    while (splitter->results)
        move_first(&splitter->spares, &splitter->results);
    for (FrameCopy *copy; (copy = splitter->spares); free(copy))
        splitter->spares = copy->next;
}

void splitter_finish(Splitter *splitter)
{
    for (Denoiser *lane = splitter->lanes; lane < splitter->lanes + LANES; lane++) {
        lane->finished = true;
        if (lane->sent == lane->primed)
            denoiser_close(lane);
    }
}

/* The lanes that are left give back all their frames before the next one is taken. */
Error splitter_prepare(Splitter *splitter, const avd_hints *hints)
{
    const bool by_field =
        hints->scan == AVD_SCAN_INTERLACED || splitter->taken < splitter->fields_until;
    Denoiser *first = &splitter->lanes[by_field ? LANE_TOP : LANE_FRAMES];
    if (by_field == splitter->by_field && first->engine)
        return OK;
    splitter_finish(splitter);
    splitter->by_field = by_field;

    Settings settings = splitter->settings;
    settings.first_frame += splitter->taken;
    for (int p = 0; by_field && p < settings.planes; p++)
        settings.shapes[p].height = field_height(&splitter->settings, p);
    const Error error = splitter->open(splitter->opaque, first, &settings);
    return error || !by_field ? error : splitter->open(splitter->opaque, first + 1, &settings);
}

Error splitter_take(Splitter *splitter, const avd_planes *frame, const avd_hints *hints,
                    Error (*take)(Denoiser *, const avd_planes *))
{
    Error error = splitter_prepare(splitter, hints);
    splitter->taken++;
    if (hints->scan == AVD_SCAN_INTERLACED)
        splitter->fields_until = splitter->taken + FIELD_HOLD;
    if (error || !splitter->by_field)
        return error ? error : take(&splitter->lanes[LANE_FRAMES], frame);

    const FrameCopy *copy = spare_copy(splitter);
    if (!copy)
        return ERROR_MEMORY;
    copy_planes(&copy->planes, frame, &splitter->settings, true);
    for (Lane lane = LANE_TOP; !error && lane <= LANE_BOTTOM; lane++) {
        const avd_planes field = field_of(copy, lane);
        error = take(&splitter->lanes[lane], &field);
    }
    return error;
}

static Error collect_field(Splitter *splitter, Lane lane)
{
    FrameCopy **link = &splitter->results;
    while (*link && (*link)->has[lane])
        link = &(*link)->next;
    if (!*link) {
        if (!spare_copy(splitter))
            return ERROR_MEMORY;
        move_first(link, &splitter->spares);
        (*link)->has[!lane] = false;
    }
    (*link)->has[lane] = true;
    const avd_planes field = field_of(*link, lane);
    avd_frame_info ignored;
    return denoiser_receive(&splitter->lanes[lane], &field,
                            lane == LANE_TOP ? &(*link)->info : &ignored);
}

/* Repeats make one lane hold back more fields than the other, which must not stop for that. */
static Error settle_lane(Splitter *splitter, Lane lane)
{
    Denoiser *denoiser = &splitter->lanes[lane];
    Error error = denoiser->finished ? denoiser_drain(denoiser) : OK;
    if (splitter->by_field == (lane == LANE_FRAMES) && denoiser->received == denoiser->sent)
        denoiser_close(denoiser);
    while (!error && lane != LANE_FRAMES && denoiser_ready(denoiser) &&
           !(denoiser->finished && splitter->results && splitter->results->has[lane]))
        error = collect_field(splitter, lane);
    return error;
}

static bool fields_come_next(const Splitter *splitter)
{
    return splitter->by_field ? !splitter->lanes[LANE_FRAMES].engine : splitter->results != NULL;
}

Error splitter_settle(Splitter *splitter, bool *ready)
{
    Error error = OK;
    for (Lane lane = 0; !error && lane < LANES; lane++)
        error = settle_lane(splitter, lane);
    const FrameCopy *oldest = splitter->results;
    *ready = fields_come_next(splitter)
                 ? oldest && oldest->has[LANE_TOP] && oldest->has[LANE_BOTTOM]
                 : denoiser_ready(&splitter->lanes[LANE_FRAMES]);
    return error;
}

Error splitter_receive(Splitter *splitter, const avd_planes *frame, avd_frame_info *info)
{
    if (!fields_come_next(splitter))
        return denoiser_receive(&splitter->lanes[LANE_FRAMES], frame, info);
    const FrameCopy *oldest = splitter->results;
    copy_planes(frame, &oldest->planes, &splitter->settings, false);
    info->number = oldest->info.number;
    info->flags = oldest->info.flags | AVD_FRAME_BY_FIELD;
    memcpy(info->noise, oldest->info.noise, sizeof(info->noise));
    move_first(&splitter->spares, &splitter->results);
    return OK;
}
