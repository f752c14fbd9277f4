#include "src/denoise/stream/frame_copy.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

int field_height(const Settings *settings, int plane)
{
    const int shift = settings->shapes[settings->planes - 1].shift_y;
    return ceil_div(settings->shapes[0].height, 2 << shift)
           << (shift - settings->shapes[plane].shift_y);
}

static void carve(FrameCopy *copy, const Settings *settings)
{
    for (int p = 0; p < settings->planes; p++) {
        const PlaneShape *shape = &settings->shapes[p];
        const ptrdiff_t stride =
            (ptrdiff_t)shape->width * element_size(sample_element(shape->depth));
        copy->planes.stride[p] = stride;
        copy->planes.data[p] =
            region_take(&copy->region, stride * FIELDS * field_height(settings, p));
    }
}

FrameCopy *copies_spare(FrameCopy **spares, const Settings *settings)
{
    if (*spares)
        return *spares;
    FrameCopy *copy = calloc(1, sizeof(*copy));
    if (!copy)
        return NULL;
    carve(copy, settings);
    if (region_commit(&copy->region)) {
        free(copy);
        return NULL;
    }
    carve(copy, settings);
    return *spares = copy;
}

void copies_move(FrameCopy **to, FrameCopy **from)
{
    FrameCopy *copy = *from;
    *from = copy->next;
    copy->next = *to;
    *to = copy;
}

void copies_free(FrameCopy **list)
{
    for (FrameCopy *copy; (copy = *list); free(copy)) {
        *list = copy->next;
        region_free(&copy->region);
    }
}

static uint8_t *row_of(const avd_planes *planes, int plane, int y)
{
    return (uint8_t *)planes->data[plane] + y * planes->stride[plane];
}

avd_planes field_of(const FrameCopy *copy, int field)
{
    avd_planes planes = copy->planes;
    for (int p = 0; p < AVD_MAX_PLANES && planes.data[p]; p++) {
        planes.data[p] = row_of(&planes, p, field);
        planes.stride[p] *= FIELDS;
    }
    return planes;
}

void copy_field(const FrameCopy *to, const FrameCopy *from, int field, const Settings *settings)
{
    for (int p = 0; p < settings->planes; p++)
        for (int y = field; y < FIELDS * field_height(settings, p); y += FIELDS)
            memcpy(row_of(&to->planes, p, y), row_of(&from->planes, p, y), to->planes.stride[p]);
}

void copy_in(const FrameCopy *to, const avd_planes *from, const Settings *settings)
{
    for (int p = 0; p < settings->planes; p++) {
        const int last = settings->shapes[p].height - 1;
        for (int y = 0; y < FIELDS * field_height(settings, p); y++)
            memcpy(row_of(&to->planes, p, y),
                   row_of(from, p, imin(y, imax(last - ((last - y) & 1), 0))),
                   to->planes.stride[p]);
    }
}

void copy_out(const avd_planes *to, const FrameCopy *from, const Settings *settings)
{
    for (int p = 0; p < settings->planes; p++)
        for (int y = 0; y < settings->shapes[p].height; y++)
            memcpy(row_of(to, p, y), row_of(&from->planes, p, y), from->planes.stride[p]);
}
