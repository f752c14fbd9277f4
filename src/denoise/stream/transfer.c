#include "src/denoise/stream/transfer.h"

#include <string.h>

#include "base/common.h"

#define BAND_AREA (64 * 1024)

typedef struct Transfer {
    Picture *picture;
    const avd_planes *frame;
    const Settings *settings;
    bool inwards;
    const Bars *bars; /* for the way out */
    int bands;
} Transfer;

static void copy_band(void *context, int band)
{
    const Transfer *transfer = context;
    for (int p = 0; p < transfer->settings->planes; p++) {
        const PlaneShape *shape = &transfer->settings->shapes[p];
        const Surface *plane = &transfer->picture->planes[p];
        const size_t bytes = (size_t)shape->width * element_size(plane->element);
        const int end = shape->height * (band + 1) / transfer->bands;
        for (int y = shape->height * band / transfer->bands; y < end; y++) {
            uint8_t *theirs = (uint8_t *)transfer->frame->data[p] + y * transfer->frame->stride[p];
            if (transfer->inwards) {
                memcpy(surface_at(plane, 0, y), theirs, bytes);
            } else {
                bars_restore_row(plane, &transfer->bars[p], y);
                memcpy(theirs, surface_at(plane, 0, y), bytes);
            }
        }
    }
}

static void copy(Transfer transfer, Pool *pool)
{
    const PlaneShape *luma = &transfer.settings->shapes[0];
    transfer.bands = ceil_div(luma->width * luma->height, BAND_AREA);
    pool_run(pool, transfer.bands, copy_band, &transfer);
}

static int reflect(int index, int size)
{
    index %= 2 * size;
    return index < size ? index : 2 * size - 1 - index;
}

static void mirror_out(const Surface *plane, const PlaneShape *shape)
{
    const size_t size = element_size(plane->element);
    for (int x = shape->width; x < plane->width; x++)
        for (int y = 0; y < shape->height; y++)
            memcpy(surface_at(plane, x, y), surface_at(plane, reflect(x, shape->width), y), size);
    for (int y = shape->height; y < plane->height; y++)
        memcpy(surface_at(plane, 0, y), surface_at(plane, 0, reflect(y, shape->height)),
               plane->width * size);
}

void transfer_in(Picture *picture, const avd_planes *frame, const Settings *settings, Pool *pool)
{
    copy((Transfer){picture, frame, settings, .inwards = true}, pool);
    for (int p = 0; p < settings->planes; p++)
        mirror_out(&picture->planes[p], &settings->shapes[p]);
}

void transfer_out(Picture *picture, const Bars *bars, const avd_planes *frame,
                  const Settings *settings, Pool *pool)
{
    copy((Transfer){picture, frame, settings, .bars = bars}, pool);
}
