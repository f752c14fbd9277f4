#include "src/denoise/repair/speckle.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "src/denoise/repair/dither.h"

#define DETAIL_BITS  4 /* of a step of 8 bits */
#define DETAIL_LIMIT (INT16_MAX / SPECKLE_BATCH)
#define LEAST_FRAMES 4
/* Of speckle's power, what a block that holds nothing else is taken to have as its detail. */
#define DETAIL_SHARE 0.75f
#define MOST_GAIN    0.8f
/* In standard deviations. A sample beyond this is a hot pixel, or else a star. */
#define OUTLIER 4.0f
/* With this share of the picture in motion, the camera moves, and no star stays in place. */
#define PANNING 0.3f

void speckle_carve(Speckle *speckle, Region *region, const PlaneShape *shape)
{
    const uint64_t area = (uint64_t)shape->width * shape->height;
    speckle->shape = *shape;
    speckle->watch = region_take(region, speckle_watch_size());
    for (int i = 0; i < COUNT_OF(speckle->batches); i++)
        speckle->batches[i].details = region_take(region, area * sizeof(int16_t));
    speckle->gains = region_take(region, sizeof(float) * ceil_div(shape->width, BLOCK) *
                                             ceil_div(shape->height, BLOCK));
}

/* A sample less the mean of the nine around it. Not for the outermost ones. */
static int detail_at(const Surface *plane, int depth, int x, int y)
{
    int sum = 9 * surface_sample(plane, x, y);
    for (int i = 0; i < 9; i++)
        sum -= surface_sample(plane, x + i % 3 - 1, y + i / 3 - 1);
    return iclip(sum * (1 << DETAIL_BITS) / (9 << (depth - 8)), -DETAIL_LIMIT, DETAIL_LIMIT);
}

void speckle_learn(Speckle *speckle, const Surface *plane, int64_t number)
{
    const PlaneShape *shape = &speckle->shape;
    number /= SPECKLE_BATCH;
    SpeckleBatch *batch = &speckle->batches[number & 1], *other = &speckle->batches[~number & 1];
    if (batch->number != number)
        *batch = (SpeckleBatch){number, .details = batch->details};
    if (other->number != number - 1)
        *other = (SpeckleBatch){number - 1, .details = other->details};

    const SpeckleEvidence evidence = speckle_watch(speckle->watch, plane, shape->depth);
    if (evidence.power == 0 || batch->frames == SPECKLE_BATCH)
        return;
    if (!batch->frames++)
        memset(batch->details, 0, sizeof(int16_t) * shape->width * shape->height);
    batch->evidence.power += evidence.power;
    batch->evidence.moving += evidence.moving;
    for (int y = 1; y < shape->height - 1; y++) {
        int16_t *row = batch->details + (ptrdiff_t)y * shape->width;
        for (int x = 1; x < shape->width - 1; x++)
            row[x] = (int16_t)(row[x] + detail_at(plane, shape->depth, x, y));
    }
}

/* The mean detail of the frames that were learned from, in steps of 8 bits. */
static float mean_at(const Speckle *speckle, int x, int y)
{
    const SpeckleBatch *batches = speckle->batches;
    const ptrdiff_t at = (ptrdiff_t)y * speckle->shape.width + x;
    const int sum = (batches[0].frames ? batches[0].details[at] : 0) +
                    (batches[1].frames ? batches[1].details[at] : 0);
    return (float)sum / (float)((batches[0].frames + batches[1].frames) << DETAIL_BITS);
}

/* Where that mean holds picture too, less of it is taken. Returns how much of the result this frame
 * has, which is nothing if another camera took it. */
static float find_gains(Speckle *speckle, const Surface *plane, float power)
{
    const PlaneShape *shape = &speckle->shape;
    float *gain = speckle->gains;
    double shared = 0, learned = 1e-9;
    for (int top = 0; top < shape->height; top += BLOCK) {
        for (int left = 0; left < shape->width; left += BLOCK, gain++) {
            float squares = 0, products = 0, count = 0;
            for (int y = imax(top, 1); y < imin(top + BLOCK, shape->height - 1); y++) {
                for (int x = imax(left, 1); x < imin(left + BLOCK, shape->width - 1); x++) {
                    const float mean = mean_at(speckle, x, y);
                    const bool outlier = mean * mean > OUTLIER * OUTLIER * power;
                    squares += outlier ? OUTLIER * OUTLIER * power : mean * mean;
                    if (y == top + 1 && !outlier) /* one row stands for all */
                        products += mean * (float)detail_at(plane, shape->depth, x, y);
                    count++;
                }
            }
            *gain = fmin2(DETAIL_SHARE * power * count / (squares + 1e-9f), MOST_GAIN);
            shared += *gain * products * BLOCK / (1 << DETAIL_BITS);
            learned += *gain * *gain * squares;
        }
    }
    return fclip((float)(shared / learned), 0, 1);
}

void speckle_remove(Speckle *speckle, const Surface *plane, float amount)
{
    const PlaneShape *shape = &speckle->shape;
    const SpeckleBatch *batches = speckle->batches;
    const float frames = (float)(batches[0].frames + batches[1].frames);
    if (frames < LEAST_FRAMES)
        return;
    const float power = (batches[0].evidence.power + batches[1].evidence.power) / frames;
    const bool panning = batches[0].evidence.moving + batches[1].evidence.moving > PANNING * frames;
    const float most = panning ? INFINITY : OUTLIER * sqrtf(power);
    amount = ldexpf(amount * find_gains(speckle, plane, power), shape->depth - 8);
    for (int y = 1; y < shape->height - 1; y++) {
        const float *gains =
            speckle->gains + (ptrdiff_t)(y / BLOCK) * ceil_div(shape->width, BLOCK);
        for (int x = 1; x < shape->width - 1; x++)
            subtract_dithered(surface_at(plane, 0, y), plane->element, x, y,
                              amount * gains[x / BLOCK] *
                                  fclip(mean_at(speckle, x, y), -most, most),
                              (1 << shape->depth) - 1);
    }
}
