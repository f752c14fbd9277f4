/*
 * No single faint star can be followed through noise, but all of them together can. The brightest
 * sample of each tile votes with what lies around its place in the next picture.
 */
#include "src/denoise/stream/camera.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"

enum {
    TILE = 32,
    MOST_TILES = 1024,
    REACH = 6, /* in pixels; faster stars are streaks */
    SIDE = 2 * REACH + 1,
    BANDS_OF_TILES = 8,
};

/* In mean differences of neighbours: noise alone seldom reaches the first, and a vote counts no
 * more beyond the second. */
#define LEAST_HEIGHT 2.6f
#define MOST_HEIGHT  6.0f
/* By how many times the votes' scatter the winner has to stand out. */
#define CERTAIN          5.0f
#define CERTAIN_IF_FIXED 3.5f /* which is not chosen among many */
/* A smaller fraction of a pixel is put down to noise. */
#define LEAST_FRACTION 0.08f

static ALWAYS_INLINE int row_peak(const void *row, Element element)
{
    uint8_t bytes = 0;
    int peak = 0;
    for (int x = 0; element == ELEMENT_U8 && x < TILE; x++)
        bytes = ((const uint8_t *)row)[x] > bytes ? ((const uint8_t *)row)[x] : bytes;
    for (int x = 0; element != ELEMENT_U8 && x < TILE; x++)
        peak = imax(peak, row_sample(row, element, x));
    return peak | bytes;
}

static ALWAYS_INLINE void vote(float votes[SIDE][SIDE], const Surface *first, const Surface *second,
                               int left, int top, Element element, float step)
{
    int peak = -1, x = left, y = top;
    for (int row = top; row < top + TILE; row++) {
        __builtin_prefetch(surface_at(first, left + 4 * TILE, row));
        const int highest = row_peak(surface_at(first, left, row), element);
        y = highest > peak ? row : y;
        peak = imax(peak, highest);
    }
    while (surface_sample(first, x, y) != peak)
        x++;

    /* A point has nothing like it two rows away. */
    const void *above = surface_at(first, left, y - 2), *below = surface_at(first, left, y + 2);
    int sum = 0, differences = 0;
    for (int i = 0; i < TILE; i++) {
        sum += row_sample(above, element, i) + row_sample(below, element, i);
        differences += abs(row_sample(above, element, i) - row_sample(below, element, i));
    }
    const float sky = (float)sum / (2 * TILE), unit = (float)differences / TILE + step / 2;
    const float height = fmin2(((float)peak - sky) / unit, MOST_HEIGHT);
    for (int down = 0; height > LEAST_HEIGHT && down < SIDE; down++) {
        const void *row = surface_at(second, x - REACH, y + down - REACH);
        for (int i = 0; i < SIDE; i++)
            votes[down][i] +=
                (height - LEAST_HEIGHT) *
                fclip(((float)row_sample(row, element, i) - sky) / unit, -MOST_HEIGHT, MOST_HEIGHT);
    }
}

static int16_t component(int place, float before, float at, float after)
{
    const float fraction = (after - before) / (at + fmax2(before, 0) + fmax2(after, 0));
    return (int16_t)lrintf(VECTOR_ONE *
                           ((float)(place - REACH) +
                            (fabsf(fraction) < LEAST_FRACTION ? 0 : fclip(fraction, -0.5f, 0.5f))));
}

static Camera count_votes(float votes[SIDE][SIDE])
{
    int x = REACH, y = REACH;
    for (int row = 1; row < SIDE - 1; row++)
        for (int column = 1; column < SIDE - 1; column++)
            if (votes[row][column] > votes[y][x])
                x = column, y = row;
    float sum = 0, squares = 0, count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const float value = votes[i / SIDE][i % SIDE];
        if (abs(i % SIDE - x) > 1 || abs(i / SIDE - y) > 1)
            sum += value, squares += value * value, count++;
    }
    const float mean = sum / count, lead = votes[y][x] - mean;
    const float certain = x == REACH && y == REACH ? CERTAIN_IF_FIXED : CERTAIN;
    if (lead <= certain * sqrtf(fmax2(squares / count - mean * mean, 0)))
        return (Camera){0};
    return (Camera){true,
                    {component(x, votes[y][x - 1] - mean, lead, votes[y][x + 1] - mean),
                     component(y, votes[y - 1][x] - mean, lead, votes[y + 1][x] - mean)}};
}

typedef struct Poll {
    const Surface *first, *second;
    int depth, spacing;
    float votes[BANDS_OF_TILES][SIDE][SIDE];
} Poll;

static void poll_band(void *context, int band)
{
    Poll *poll = context;
    const Surface *first = poll->first, *second = poll->second;
    for (int top = REACH + band * poll->spacing; top + TILE + REACH <= first->height;
         top += BANDS_OF_TILES * poll->spacing) {
        for (int left = REACH; left + TILE + REACH <= first->width; left += poll->spacing) {
            if (poll->depth > 8)
                vote(poll->votes[band], first, second, left, top, ELEMENT_U16,
                     ldexpf(1, poll->depth - 8));
            else
                vote(poll->votes[band], first, second, left, top, ELEMENT_U8, 1);
        }
    }
}

Camera camera_motion(const Surface *first, const Surface *second, int depth, Pool *pool)
{
    Poll poll = {first, second, depth, .spacing = TILE};
    while (first->width / poll.spacing * (first->height / poll.spacing) > MOST_TILES)
        poll.spacing++;
    pool_run(pool, BANDS_OF_TILES, poll_band, &poll);
    for (int band = 1; band < BANDS_OF_TILES; band++)
        for (int i = 0; i < SIDE * SIDE; i++)
            poll.votes[0][i / SIDE][i % SIDE] += poll.votes[band][i / SIDE][i % SIDE];
    return count_votes(poll.votes[0]);
}
