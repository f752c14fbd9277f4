#include "src/denoise/repair/speckle_watch.h"

#include "base/common.h"
#include "src/denoise/noise/quantile.h"

enum {
    TILE = 16,
    QUARTER = TILE / 4,
    MOST_TILES = 200,
    LEAST_MOVING = 10,
    SAMPLE_BITS = 10,
};

/* A tile moves if it differs from the oldest frame this many times as much as from the last. Noise
 * does not, even if it lingers. */
#define GROWTH 3.5f
/* Fainter speckle is left to the tubes. */
#define LEAST_POWER 1.0f
/* Speckle is everywhere: three tiles of four have at least this share of the usual power. */
#define LEAST_EVENNESS 0.4f
/* Speckle is white. Texture has more than this many times the power at twice the size. */
#define MOST_COARSENESS 2.0f

typedef struct Tile {
    int16_t samples[TILE][TILE];
    int16_t sums[QUARTER * QUARTER]; /* of 4x4 samples */
} Tile;

struct SpeckleWatch {
    int64_t frames;
    Tile tiles[WATCH_LAG + 1][MOST_TILES];
};

size_t speckle_watch_size(void)
{
    return sizeof(SpeckleWatch);
}

static ALWAYS_INLINE void load_tile(Tile *restrict tile, const Surface *plane, int left, int top,
                                    Element element, int depth)
{
    for (int y = 0; y < TILE; y++) {
        const void *row = surface_at(plane, left, top + y);
        for (int x = 0; x < TILE; x++)
            tile->samples[y][x] = (int16_t)(row_sample(row, element, x) << SAMPLE_BITS >> depth &
                                            ((1 << SAMPLE_BITS) - 1));
    }
    for (int y = 0; y < TILE; y += 4) {
        int16_t columns[TILE];
        for (int x = 0; x < TILE; x++)
            columns[x] = (int16_t)(tile->samples[y][x] + tile->samples[y + 1][x] +
                                   tile->samples[y + 2][x] + tile->samples[y + 3][x]);
        for (int x = 0; x < TILE; x += 4)
            tile->sums[y + x / 4] =
                (int16_t)(columns[x] + columns[x + 1] + columns[x + 2] + columns[x + 3]);
    }
}

static int load_tiles(Tile *tiles, const Surface *plane, int depth)
{
    int spacing = TILE, count = 0;
    while (plane->width / spacing * (plane->height / spacing) > MOST_TILES)
        spacing++;
    for (int top = 0; top + spacing <= plane->height; top += spacing) {
        for (int left = 0; left + spacing <= plane->width; left += spacing) {
            if (depth > 8)
                load_tile(&tiles[count++], plane, left, top, ELEMENT_U16, depth);
            else
                load_tile(&tiles[count++], plane, left, top, ELEMENT_U8, 8);
        }
    }
    return count;
}

/* Leaves out a change of brightness. */
static float coarse_change(const Tile *a, const Tile *b)
{
    float sum = 0, squares = 0;
    for (int i = 0; i < COUNT_OF(a->sums); i++) {
        const float change = (float)(a->sums[i] - b->sums[i]);
        sum += change;
        squares += change * change;
    }
    return squares - sum * sum / COUNT_OF(a->sums);
}

/* A second difference down and then across, which stripes and straight edges do not pass. */
static ALWAYS_INLINE void fine_row(int16_t *restrict out, const Tile *tile, int y, int step)
{
    int16_t down[TILE + 4] = {0};
    for (int x = 0; x < TILE; x++)
        down[x] = (int16_t)(tile->samples[y - step][x] - 2 * tile->samples[y][x] +
                            tile->samples[y + step][x]);
    for (int x = 0; x < TILE; x++)
        out[x] =
            (int16_t)(x < TILE - 2 * step ? down[x] - 2 * down[x + step] + down[x + 2 * step] : 0);
}

/* The power of the white noise that would give what the tiles have in common at this size. */
static ALWAYS_INLINE float shared_power(const Tile *a, const Tile *b, int step)
{
    float sum = 0;
    for (int y = step; y < TILE - step; y++) {
        int16_t first[TILE], second[TILE];
        fine_row(first, a, y, step);
        fine_row(second, b, y, step);
        int products = 0;
        for (int x = 0; x < TILE; x++)
            products += first[x] * second[x];
        sum += (float)products;
    }
    return sum / (float)((TILE - 2 * step) * (TILE - 2 * step) * 36 << 2 * (SAMPLE_BITS - 8));
}

SpeckleEvidence speckle_watch(SpeckleWatch *watch, const Surface *plane, int depth)
{
    const int64_t frame = watch->frames++;
    Tile *now = watch->tiles[frame % (WATCH_LAG + 1)];
    const int count = load_tiles(now, plane, depth);
    if (frame < WATCH_LAG)
        return (SpeckleEvidence){0};
    const Tile *last = watch->tiles[(frame - 1) % (WATCH_LAG + 1)];
    const Tile *oldest = watch->tiles[(frame - WATCH_LAG) % (WATCH_LAG + 1)];

    float fine[MOST_TILES], coarse[MOST_TILES];
    int moving = 0;
    for (int i = 0; i < count; i++) {
        if (coarse_change(&now[i], &oldest[i]) > GROWTH * coarse_change(&now[i], &last[i])) {
            fine[moving] = shared_power(&now[i], &oldest[i], 1);
            coarse[moving++] = shared_power(&now[i], &oldest[i], 2);
        }
    }
    if (moving < LEAST_MOVING)
        return (SpeckleEvidence){0};
    const float power = quantile(fine, moving, 0.5f), low = quantile(fine, moving, 0.25f);
    if (power < LEAST_POWER || low < LEAST_EVENNESS * power ||
        quantile(coarse, moving, 0.25f) > MOST_COARSENESS * power)
        return (SpeckleEvidence){0};
    return (SpeckleEvidence){power, (float)moving / (float)count};
}
