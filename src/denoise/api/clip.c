#include "src/denoise/api/clip.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/surface.h"

/* Positions count quarters of a luma pixel, and levels run to 65535. */
#define PAN_X       5
#define PAN_Y       3
#define COARSE_BITS 6
#define FINE_BITS   4
#define NOISE_SCALE 12 /* makes a deviation of 7 steps of 8 bits */

static size_t row_bytes(const PlaneShape *shape)
{
    return (size_t)shape->width * element_size(sample_element(shape->depth));
}

Error clip_create(Clip *clip, const avd_format *format, int frames)
{
    *clip = (Clip){.frames = frames};
    const Error error = settings_init(&clip->settings, format, &(avd_settings)AVD_SETTINGS_INIT);
    if (error)
        return error;
    for (int p = 0; p < clip->settings.planes; p++)
        clip->frame_bytes += row_bytes(&clip->settings.shapes[p]) * clip->settings.shapes[p].height;
    clip->data = clip->frame_bytes ? calloc(frames, clip->frame_bytes) : NULL;
    return clip->data ? OK : ERROR_MEMORY;
}

void clip_free(Clip *clip)
{
    free(clip->data);
    clip->data = NULL;
}

static Surface plane_of(const Clip *clip, int frame, int plane)
{
    const PlaneShape *shape = clip->settings.shapes;
    uint8_t *data = clip->data + frame * clip->frame_bytes;
    for (; plane > 0; plane--, shape++)
        data += row_bytes(shape) * shape->height;
    return (Surface){data, (ptrdiff_t)row_bytes(shape), shape->width, shape->height,
                     sample_element(shape->depth)};
}

avd_planes clip_planes(const Clip *clip, int frame)
{
    avd_planes planes = {0};
    for (int p = 0; p < clip->settings.planes; p++) {
        const Surface plane = plane_of(clip, frame, p);
        planes.data[p] = plane.data;
        planes.stride[p] = plane.stride;
    }
    return planes;
}

static uint32_t hash(uint32_t x, uint32_t y, uint32_t seed)
{
    const uint64_t golden = 0x9e3779b97f4a7c15; /* 2^64 over the golden ratio */
    uint64_t bits = ((uint64_t)seed << 40 | (uint64_t)y << 20 | x) * golden;
    bits = (bits ^ bits >> 32) * golden;
    return (bits ^ bits >> 32) * golden >> 32;
}

/* Random bytes on a lattice of 2^bits, interpolated; 0 to 65280. */
static int texture(int x, int y, int bits, int seed)
{
    const int size = 1 << bits, right = x & (size - 1), down = y & (size - 1);
    int sum = 0;
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++)
            sum += (int)(hash((x >> bits) + i, (y >> bits) + j, seed) & 255) *
                   (i ? right : size - right) * (j ? down : size - down);
    return sum << 8 >> 2 * bits;
}

/* Four random bytes add up to nearly a normal distribution, within 510 of its mean. */
static int noise(int x, int y, int seed)
{
    const uint32_t bits = hash(x, y, seed);
    return (int)((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24)) - 510;
}

static void paint_plane(const Clip *clip, int frame, int p, int scene)
{
    const PlaneShape *shape = &clip->settings.shapes[p];
    const Surface plane = plane_of(clip, frame, p);
    const int pattern = scene * AVD_MAX_PLANES + p, grain = (frame + 2) * AVD_MAX_PLANES + p;
    for (int y = 0; y < plane.height; y++) {
        for (int x = 0; x < plane.width; x++) {
            const int u = (4 * x << shape->shift_x) + PAN_X * frame;
            const int v = (4 * y << shape->shift_y) + PAN_Y * frame;
            const int level = 8192 + texture(u, v, COARSE_BITS, pattern) * 5 / 8 +
                              texture(u, v, FINE_BITS, pattern) / 8 +
                              NOISE_SCALE * noise(x, y, grain);
            row_store(surface_at(&plane, 0, y), plane.element, x, level >> (16 - shape->depth));
        }
    }
}

void clip_paint(Clip *clip, int cut)
{
    for (int frame = 0; frame < clip->frames; frame++)
        for (int p = 0; p < clip->settings.planes; p++)
            paint_plane(clip, frame, p, frame >= cut);
}

static double mean_square_error(const Surface *a, const Surface *b)
{
    double sum = 0;
    for (int y = 0; y < a->height; y++) {
        for (int x = 0; x < a->width; x++) {
            const double difference = surface_sample(a, x, y) - surface_sample(b, x, y);
            sum += difference * difference;
        }
    }
    return sum / a->width / a->height;
}

double clip_psnr(const Clip *a, const Clip *b)
{
    double worst = 0;
    for (int p = 0; p < a->settings.planes; p++) {
        double sum = 0;
        for (int frame = 0; frame < a->frames; frame++) {
            const Surface plane_a = plane_of(a, frame, p), plane_b = plane_of(b, frame, p);
            sum += mean_square_error(&plane_a, &plane_b);
        }
        worst = fmax(worst, sum / a->frames);
    }
    const double peak = (1 << a->settings.shapes[0].depth) - 1;
    return worst > 0 ? 10 * log10(peak * peak / worst) : INFINITY;
}
