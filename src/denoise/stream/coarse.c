#include "src/denoise/stream/coarse.h"

#include "base/common.h"
#include "kernels/cpu/tubes/cells.h"

/* Of avd_noise.coarseness at half the size. */
#define NEAR_COARSENESS  0.74f
#define LEAST_COARSENESS 0.76f
#define FULL_COARSENESS  0.86f
#define MOST_SHARE       0.55f
/* Fainter noise is not worth the time. */
#define LEAST_SIGMA 1.0f
#define BAND_ROWS   32

static ALWAYS_INLINE int mean_of_four(const void *top, const void *bottom, Element element,
                                      int left, int right)
{
    return (row_sample(top, element, left) + row_sample(top, element, right) +
            row_sample(bottom, element, left) + row_sample(bottom, element, right) + 2) >>
           2;
}

static const void *row_of(const Surface *plane, int y)
{
    return surface_at(plane, 0, iclip(y, 0, plane->height - 1));
}

static void make_band(void *context, int band)
{
    const Surface *const *planes = context, *coarse = planes[0];
    for (int y = band * BAND_ROWS; y < imin((band + 1) * BAND_ROWS, coarse->height); y++)
        reduce_row(coarse, planes[1], &(PlaneShape){.shift_x = 1, .shift_y = 1}, y);
}

void coarse_make(const Surface *coarse, const Surface *luma, Pool *pool)
{
    pool_run(pool, ceil_div(coarse->height, BAND_ROWS), make_band,
             (const Surface *[]){coarse, luma});
}

bool coarse_is_near(const NoiseModel *noise)
{
    avd_noise figures;
    noise_describe(&figures, noise);
    return figures.coarseness > NEAR_COARSENESS && figures.sigma > LEAST_SIGMA;
}

float coarse_share(const NoiseModel *noise)
{
    avd_noise figures;
    noise_describe(&figures, noise);
    return MOST_SHARE * fclip(figures.sigma - LEAST_SIGMA, 0, 1) *
           fclip((figures.coarseness - LEAST_COARSENESS) / (FULL_COARSENESS - LEAST_COARSENESS), 0,
                 1);
}

typedef struct Merge {
    const Surface *luma, *coarse;
    int middle, limit; /* of a sample */
    int share;         /* in 256ths */
} Merge;

/* Leaves the difference from luma in the coarse plane, around the middle value. */
static void compare_row(void *context, int y)
{
    const Merge *merge = context;
    const Surface *luma = merge->luma;
    const void *top = row_of(luma, 2 * y), *bottom = row_of(luma, 2 * y + 1);
    void *row = surface_at(merge->coarse, 0, y);
    for (int x = 0; x < merge->coarse->width; x++) {
        const int own =
            mean_of_four(top, bottom, luma->element, 2 * x, imin(2 * x + 1, luma->width - 1));
        row_store(row, luma->element, x,
                  iclip(merge->middle + row_sample(row, luma->element, x) - own, 0, merge->limit));
    }
}

static void correct_row(void *context, int y)
{
    const Merge *merge = context;
    const Element element = merge->luma->element;
    const void *near = row_of(merge->coarse, y / 2),
               *far = row_of(merge->coarse, y / 2 + (y & 1 ? 1 : -1));
    void *row = surface_at(merge->luma, 0, y);
    for (int x = 0; x < merge->luma->width; x++) {
        const int aside = iclip(x / 2 + (x & 1 ? 1 : -1), 0, merge->coarse->width - 1);
        const int sum = 9 * row_sample(near, element, x / 2) +
                        3 * row_sample(near, element, aside) + 3 * row_sample(far, element, x / 2) +
                        row_sample(far, element, aside);
        const int change = ((sum - 16 * merge->middle) * merge->share + (1 << 11)) >> 12;
        row_store(row, element, x, iclip(row_sample(row, element, x) + change, 0, merge->limit));
    }
}

void coarse_merge(const Surface *luma, const Surface *coarse, int depth, float share, Pool *pool)
{
    Merge merge = {luma, coarse, 1 << (depth - 1), (1 << depth) - 1, (int)(share * 256)};
    pool_run(pool, coarse->height, compare_row, &merge);
    pool_run(pool, luma->height, correct_row, &merge);
}
