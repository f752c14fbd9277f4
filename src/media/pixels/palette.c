/* Splits the colours where their variance is greatest, then gives each its nearest entry. */
#include "src/media/pixels/palette.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include <libavutil/common.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>

enum {
    CHANNELS = 3,
    TRANSPARENT = AVPALETTE_COUNT - 1, /* the encoder needs it at one index in all frames */
    SLOT_BITS = 16,
    SLOTS = 1 << SLOT_BITS,
    MAX_SHADES = SLOTS / 2,
};

#define OPAQUE 0xff000000U

/* The pixels that are equal under the histogram's mask. */
typedef struct Shade {
    uint32_t key, count;
    uint64_t sum[CHANNELS];
    uint8_t mean[CHANNELS], entry;
} Shade;

typedef struct Histogram {
    uint32_t mask;
    int count;
    Shade *shades[MAX_SHADES];
    Shade slots[SLOTS];
} Histogram;

typedef struct Box {
    Shade **shades;
    int count, widest;
    double mean[CHANNELS], spread; /* the squared error along the widest channel */
} Box;

static bool is_visible(uint32_t pixel)
{
    return pixel >> 31;
}

static int channel(uint32_t pixel, int index)
{
    return pixel >> 8 * index & 0xff;
}

static const uint32_t *row_of(const AVFrame *frame, int y)
{
    return (const uint32_t *)(frame->data[0] + (ptrdiff_t)y * frame->linesize[0]);
}

static Shade *find_shade(Histogram *histogram, uint32_t pixel)
{
    const uint32_t key = pixel & histogram->mask;
    uint32_t slot = key * 0x9e3779b1U >> (32 - SLOT_BITS);
    while (histogram->slots[slot].count && histogram->slots[slot].key != key)
        slot = (slot + 1) % SLOTS;
    histogram->slots[slot].key = key;
    return &histogram->slots[slot];
}

/* False if there are too many shades, which cannot be at five bits a channel. */
static bool count_shades(Histogram *histogram, const AVFrame *frame, int ignored_bits)
{
    memset(histogram, 0, sizeof(*histogram));
    histogram->mask = (0xff << ignored_bits & 0xff) * 0x010101U;
    for (int y = 0; y < frame->height; y++) {
        const uint32_t *row = row_of(frame, y);
        for (int x = 0; x < frame->width; x++) {
            if (!is_visible(row[x]))
                continue;
            Shade *shade = find_shade(histogram, row[x]);
            if (!shade->count++) {
                if (histogram->count == MAX_SHADES)
                    return false;
                histogram->shades[histogram->count++] = shade;
            }
            for (int c = 0; c < CHANNELS; c++)
                shade->sum[c] += channel(row[x], c);
        }
    }
    for (int i = 0; i < histogram->count; i++) {
        Shade *shade = histogram->shades[i];
        for (int c = 0; c < CHANNELS; c++)
            shade->mean[c] = (shade->sum[c] + shade->count / 2) / shade->count;
    }
    return true;
}

static Box measure_box(Shade **shades, int count)
{
    Box box = {.shades = shades, .count = count};
    for (int c = 0; c < CHANNELS; c++) {
        double pixels = 0, sum = 0, spread = 0;
        for (int i = 0; i < count; i++) {
            pixels += shades[i]->count;
            sum += (double)shades[i]->count * shades[i]->mean[c];
        }
        box.mean[c] = sum / FFMAX(pixels, 1);
        for (int i = 0; i < count; i++) {
            const double error = shades[i]->mean[c] - box.mean[c];
            spread += shades[i]->count * error * error;
        }
        if (spread > box.spread) {
            box.spread = spread;
            box.widest = c;
        }
    }
    return box;
}

/* Leaves the lower part in `box`, and returns the upper. */
static Box split_box(Box *box)
{
    int lower = 0;
    for (int i = 0; i < box->count; i++) {
        if (box->shades[i]->mean[box->widest] <= box->mean[box->widest]) {
            FFSWAP(Shade *, box->shades[i], box->shades[lower]);
            lower++;
        }
    }
    const Box upper = measure_box(box->shades + lower, box->count - lower);
    *box = measure_box(box->shades, lower);
    return upper;
}

/* Returns the number of opaque entries in use. */
static int choose_colours(Histogram *histogram, uint32_t *palette)
{
    Box boxes[TRANSPARENT] = {measure_box(histogram->shades, histogram->count)};
    int count = 1;
    for (; count < TRANSPARENT; count++) {
        Box *worst = boxes;
        for (Box *box = boxes; box < boxes + count; box++)
            if (box->spread > worst->spread)
                worst = box;
        if (worst->spread == 0)
            break;
        boxes[count] = split_box(worst);
    }
    for (int i = 0; i < TRANSPARENT; i++) {
        palette[i] = OPAQUE;
        for (int c = 0; c < CHANNELS; c++)
            palette[i] |= (uint32_t)lrint(boxes[i].mean[c]) << 8 * c;
    }
    palette[TRANSPARENT] = 0;
    return count;
}

static int nearest_entry(const Shade *shade, const uint32_t *palette, int count)
{
    int nearest = 0, least = INT_MAX;
    for (int i = 0; i < count; i++) {
        int distance = 0;
        for (int c = 0; c < CHANNELS; c++) {
            const int error = shade->mean[c] - channel(palette[i], c);
            distance += error * error;
        }
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

static void quantize(Histogram *histogram, AVFrame *result, const AVFrame *frame)
{
    int ignored_bits = 0;
    while (!count_shades(histogram, frame, ignored_bits))
        ignored_bits++;

    uint32_t *palette = (uint32_t *)result->data[1];
    const int count = choose_colours(histogram, palette);
    for (int i = 0; i < histogram->count; i++)
        histogram->shades[i]->entry = nearest_entry(histogram->shades[i], palette, count);

    for (int y = 0; y < frame->height; y++) {
        const uint32_t *row = row_of(frame, y);
        uint8_t *entries = result->data[0] + (ptrdiff_t)y * result->linesize[0];
        for (int x = 0; x < frame->width; x++)
            entries[x] = is_visible(row[x]) ? find_shade(histogram, row[x])->entry : TRANSPARENT;
    }
}

int palette_apply(AVFrame *frame)
{
    Histogram *histogram = av_malloc(sizeof(*histogram));
    AVFrame *result = av_frame_alloc();
    int ret = AVERROR(ENOMEM);
    if (histogram && result) {
        result->width = frame->width;
        result->height = frame->height;
        result->format = AV_PIX_FMT_PAL8;
        if ((ret = av_frame_get_buffer(result, 0)) >= 0 &&
            (ret = av_frame_copy_props(result, frame)) >= 0) {
            quantize(histogram, result, frame);
            av_frame_unref(frame);
            av_frame_move_ref(frame, result);
        }
    }
    av_frame_free(&result);
    av_free(histogram);
    return ret;
}

int palette_clear_after(AVPacket *gif)
{
    enum {
        SCREEN_FLAGS = 10,
        HEADER_SIZE = 13,
        HAS_PALETTE = 0x80
    };
    enum {
        CONTROL_FLAGS = 3,
        CONTROL_INDEX = 6,
        CLEAR = 2 << 2,
        HAS_TRANSPARENT = 1
    };
    static const uint8_t control_block[] = {0x21, 0xf9, 4};

    const int ret = av_packet_make_writable(gif);
    if (ret < 0)
        return ret;
    int start = 0;
    if (gif->size > HEADER_SIZE && !memcmp(gif->data, "GIF", 3)) {
        const int flags = gif->data[SCREEN_FLAGS];
        start = HEADER_SIZE + (flags & HAS_PALETTE ? CHANNELS * (2 << (flags & 7)) : 0);
    }
    if (start + CONTROL_INDEX < gif->size &&
        !memcmp(gif->data + start, control_block, sizeof(control_block))) {
        gif->data[start + CONTROL_FLAGS] = CLEAR | HAS_TRANSPARENT;
        gif->data[start + CONTROL_INDEX] = TRANSPARENT;
    }
    return 0;
}
