#include "src/denoise/repair/speckle.h"

#include <math.h>
#include <string.h>

#include "src/denoise/repair/dither.h"

#define DETAIL_BITS  4 /* of a step of 8 bits */
#define DETAIL_LIMIT (INT16_MAX / SPECKLE_BATCH)
/* Of speckle's power, what a block that holds nothing else is taken to have as its detail. */
#define DETAIL_SHARE 0.75f
#define MOST_GAIN    0.8f
/* In standard deviations. A sample beyond this is a hot pixel, or else a star. */
#define OUTLIER 4.0f
/* With this share of the picture in motion, the camera moves, and no star stays in place. */
#define PANNING 0.3f

/* How much a frame has of what has been learned is the first over the second. */
struct Likeness {
    double shared, learned;
};

/* A job has one row of blocks. */
typedef struct Job {
    Speckle *speckle;
    const Surface *plane;
    int16_t *details;
    float power, most, amount;
} Job;

void speckle_carve(Speckle *speckle, Region *region, const PlaneShape *shape)
{
    const uint64_t area = (uint64_t)shape->width * shape->height;
    speckle->shape = *shape;
    speckle->watch = region_take(region, speckle_watch_size());
    for (int i = 0; i < COUNT_OF(speckle->batches); i++)
        speckle->batches[i].details = region_take(region, area * sizeof(int16_t));
    speckle->gains = region_take(region, sizeof(float) * ceil_div(shape->width, BLOCK) *
                                             ceil_div(shape->height, BLOCK));
    speckle->likenesses =
        region_take(region, sizeof(struct Likeness) * ceil_div(shape->height, BLOCK));
}

/* A sample less the mean of the nine around it. Not for the outermost ones. */
static int detail_at(const Surface *plane, int depth, int x, int y)
{
    int sum = 9 * surface_sample(plane, x, y);
    for (int i = 0; i < 9; i++)
        sum -= surface_sample(plane, x + i % 3 - 1, y + i / 3 - 1);
    return iclip(sum * (1 << DETAIL_BITS) / (9 << (depth - 8)), -DETAIL_LIMIT, DETAIL_LIMIT);
}

static int first_row(int block_row)
{
    return imax(block_row * BLOCK, 1);
}

static int end_row(const Surface *plane, int block_row)
{
    return imin((block_row + 1) * BLOCK, plane->height - 1);
}

static void add_details(void *context, int block_row)
{
    const Job *job = context;
    const Surface plane = *job->plane;
    for (int y = first_row(block_row); y < end_row(&plane, block_row); y++) {
        int16_t *row = job->details + (ptrdiff_t)y * plane.width;
        for (int x = 1; x < plane.width - 1; x++)
            row[x] = (int16_t)(row[x] + detail_at(&plane, job->speckle->shape.depth, x, y));
    }
}

bool speckle_learn(Speckle *speckle, const Surface *plane, int64_t number, Pool *pool)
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
        return evidence.power != 0;
    if (!batch->frames++)
        memset(batch->details, 0, sizeof(int16_t) * shape->width * shape->height);
    batch->evidence.power += evidence.power;
    batch->evidence.moving += evidence.moving;
    pool_run(pool, ceil_div(shape->height, BLOCK), add_details,
             &(Job){speckle, plane, .details = batch->details});
    return true;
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

/* Where that mean holds picture too, less of it is taken. */
static void find_gains(void *context, int block_row)
{
    const Job *job = context;
    const Speckle *speckle = job->speckle;
    const PlaneShape *shape = &speckle->shape;
    const float outlier = OUTLIER * OUTLIER * job->power;
    float *gain = speckle->gains + (ptrdiff_t)block_row * ceil_div(shape->width, BLOCK);
    struct Likeness likeness = {0};
    for (int left = 0; left < shape->width; left += BLOCK, gain++) {
        float squares = 0, products = 0, count = 0;
        for (int y = first_row(block_row); y < end_row(job->plane, block_row); y++) {
            for (int x = imax(left, 1); x < imin(left + BLOCK, shape->width - 1); x++) {
                const float mean = mean_at(speckle, x, y);
                squares += fmin2(mean * mean, outlier);
                if (y % BLOCK == 1 && mean * mean <= outlier) /* one row stands for all */
                    products += mean * (float)detail_at(job->plane, shape->depth, x, y);
                count++;
            }
        }
        *gain = fmin2(DETAIL_SHARE * job->power * count / (squares + 1e-9f), MOST_GAIN);
        likeness.shared += *gain * products * BLOCK / (1 << DETAIL_BITS);
        likeness.learned += *gain * *gain * squares;
    }
    speckle->likenesses[block_row] = likeness;
}

/* Nothing, if another camera took the frame. */
static float share_in_frame(const Speckle *speckle, int block_rows)
{
    struct Likeness all = {0, 1e-9};
    for (int row = 0; row < block_rows; row++) {
        all.shared += speckle->likenesses[row].shared;
        all.learned += speckle->likenesses[row].learned;
    }
    return fclip((float)(all.shared / all.learned), 0, 1);
}

static void subtract_means(void *context, int block_row)
{
    const Job *job = context;
    const Surface *plane = job->plane;
    const float *gains = job->speckle->gains + (ptrdiff_t)block_row * ceil_div(plane->width, BLOCK);
    for (int y = first_row(block_row); y < end_row(plane, block_row); y++)
        for (int x = 1; x < plane->width - 1; x++)
            subtract_dithered(surface_at(plane, 0, y), plane->element, x, y,
                              job->amount * gains[x / BLOCK] *
                                  fclip(mean_at(job->speckle, x, y), -job->most, job->most),
                              (1 << job->speckle->shape.depth) - 1);
}

void speckle_remove(Speckle *speckle, const Surface *plane, float amount, Pool *pool)
{
    const PlaneShape *shape = &speckle->shape;
    const SpeckleBatch *batches = speckle->batches;
    const float frames = (float)(batches[0].frames + batches[1].frames);
    if (frames < SPECKLE_LEAST_FRAMES)
        return;
    const float power = (batches[0].evidence.power + batches[1].evidence.power) / frames;
    const bool panning = batches[0].evidence.moving + batches[1].evidence.moving > PANNING * frames;
    const int block_rows = ceil_div(shape->height, BLOCK);
    Job job = {speckle, plane, .power = power, .most = panning ? INFINITY : OUTLIER * sqrtf(power)};
    pool_run(pool, block_rows, find_gains, &job);
    job.amount = ldexpf(amount * share_in_frame(speckle, block_rows), shape->depth - 8);
    pool_run(pool, block_rows, subtract_means, &job);
}
