#include "src/denoise/repair/exposure.h"

#include <math.h>

#include "src/denoise/noise/quantile.h"
#include "src/denoise/repair/dither.h"

enum {
    MOST_ACROSS = 64, /* blocks that are compared */
    MOST_DOWN = 2 * EXPOSURE_BANDS,
    LEAST_READINGS = 8,
    PIECE = 16, /* samples of a row that share one gain */
};

/* Luma nearer to black than the first says nothing of the gain, and past the second it clips. */
#define LEAST_LIGHT 12
#define MOST_LIGHT  218
/* Where a gain and an offset would do equally well, luma gets the one and chroma the other. */
#define OFFSET_RESTRAINT 0.02f
#define GAIN_RESTRAINT   0.002f
#define LEAST_SCATTER    0.05f
/* From the median of the absolute errors to the standard error of a robust mean. */
#define DOUBT_FACTOR 1.8f

/* One block in both pictures. */
typedef struct Reading {
    float x, y;          /* from 0 to 1 */
    float light, change; /* the first over GAIN_REFERENCE, the second less what is explained */
} Reading;

typedef struct Readings {
    int count;
    Reading at[MOST_ACROSS * MOST_DOWN];
    float values[MOST_ACROSS * MOST_DOWN];
} Readings;

size_t exposure_scratch_size(void)
{
    return sizeof(Readings);
}

static ALWAYS_INLINE int block_sum(const Surface *plane, int x, int y, Element element)
{
    int sum = 0;
    for (int row = y; row < y + BLOCK; row++) {
        const uint8_t *samples = surface_at(plane, x, row);
        __builtin_prefetch(samples + (ptrdiff_t)3 * CACHE_LINE);
        for (int i = 0; i < BLOCK; i++)
            sum += row_sample(samples, element, i);
    }
    return sum;
}

static float mean_at(const Surface *plane, int x, int y, int depth)
{
    const int sum =
        depth > 8 ? block_sum(plane, x, y, ELEMENT_U16) : block_sum(plane, x, y, ELEMENT_U8);
    return (float)sum / (float)(BLOCK_AREA << (depth - 8));
}

static float neutral_of(int plane)
{
    return plane ? 128 : BLACK_LEVEL;
}

static void read_blocks(Readings *out, const Surface *now, const Surface *before,
                        const Field *backward, const PlaneShape *shape, int plane)
{
    const int across = imin(now->width / BLOCK, MOST_ACROSS >> !!plane);
    const int down = imin(2 * now->height / BLOCK - 1, MOST_DOWN >> !!plane);
    out->count = 0;
    for (int i = 0; i < across * down; i++) {
        const int x = (now->width - BLOCK) * (i % across) / imax(across - 1, 1);
        const int y = (now->height - BLOCK) * (i / across) / imax(down - 1, 1);
        const int middle_x = x + BLOCK / 2, middle_y = y + BLOCK / 2;
        const Shift shift = shift_of(
            field_at(backward, middle_x << shape->shift_x, middle_y << shape->shift_y), shape);
        if (!block_is_inside(before, x + shift.x, y + shift.y))
            continue;
        const float old = mean_at(before, x + shift.x, y + shift.y, shape->depth);
        const float new = mean_at(now, x, y, shape->depth);
        const float light = (old + new) / 2 - neutral_of(plane);
        if (plane || (light > LEAST_LIGHT && light < MOST_LIGHT))
            out->at[out->count++] =
                (Reading){(float)middle_x / (float)now->width, (float)middle_y / (float)now->height,
                          light / GAIN_REFERENCE, new - old};
    }
}

static float scatter_of(Readings *readings)
{
    const int step = readings->count / 256 + 1;
    int count = 0;
    for (int i = 0; i < readings->count; i += step)
        readings->values[count++] = fabsf(readings->at[i].change);
    return quantile(readings->values, count, 0.5f) + LEAST_SCATTER;
}

/* A block that has changed for another reason counts for little. */
static float trust_in(const Reading *reading, float scatter)
{
    const float error = reading->change / (2.5f * scatter);
    return 1 / ((1 + error * error) * (1 + error * error));
}

/* One step of reweighted least squares. */
static void fit_whole(ExposureChange *out, Readings *readings, int plane)
{
    const float scatter = scatter_of(readings);
    float weights = 0, lights = 0, squares = 0, changes = 0, products = 0;
    for (const Reading *at = readings->at; at < readings->at + readings->count; at++) {
        const float weight = trust_in(at, scatter);
        weights += weight;
        lights += weight * at->light;
        squares += weight * at->light * at->light;
        changes += weight * at->change;
        products += weight * at->light * at->change;
    }
    const float of_gain = plane ? GAIN_RESTRAINT * weights : 0;
    const float of_offset = plane ? 0 : OFFSET_RESTRAINT * weights;
    products -= of_gain * out->change.gain[plane];
    changes -= of_offset * out->change.offset[plane];
    squares += of_gain;
    weights += of_offset;
    const float determinant = weights * squares - lights * lights;
    const float gain = (weights * products - lights * changes) / determinant;
    const float offset = (squares * changes - lights * products) / determinant;
    for (Reading *at = readings->at; at < readings->at + readings->count; at++)
        at->change -= gain * at->light + offset;
    out->change.gain[plane] += gain;
    out->change.offset[plane] += offset;
    out->doubt.gain[plane] = DOUBT_FACTOR * scatter * sqrtf(weights / determinant);
    out->doubt.offset[plane] = DOUBT_FACTOR * scatter * sqrtf(squares / determinant);
}

/* Between the middles of `count` equal parts. */
typedef struct Between {
    int first;
    float share; /* of the second */
} Between;

static Between between(float place, int count)
{
    const float at = fclip(place * (float)count - 0.5f, 0, (float)count - 1);
    const int first = imin((int)at, count - 2);
    return (Between){first, at - (float)first};
}

static float blend(const float *values, Between at)
{
    return values[at.first] + (values[at.first + 1] - values[at.first]) * at.share;
}

/* A grid of gains, which has one column if it is the bands. */
typedef struct Layer {
    float *gains, *doubts;
    int columns, rows;
} Layer;

static float layer_at(const float *gains, int columns, int rows, float x, float y)
{
    const Between down = between(y, rows);
    if (columns == 1)
        return blend(gains, down);
    const Between across = between(x, columns);
    const float *row = gains + (ptrdiff_t)down.first * columns;
    return blend((float[]){blend(row, across), blend(row + columns, across)},
                 (Between){0, down.share});
}

static void fit_layer(Layer layer, Readings *readings)
{
    const float scatter = scatter_of(readings);
    float steps[EXPOSURE_BANDS] = {0}, squares[EXPOSURE_BANDS] = {0};
    for (const Reading *at = readings->at; at < readings->at + readings->count; at++) {
        const int part =
            (int)(at->y * (float)layer.rows) * layer.columns + (int)(at->x * (float)layer.columns);
        const float weight = trust_in(at, scatter) * at->light;
        steps[part] += weight * at->change;
        squares[part] += weight * at->light;
    }
    for (int i = 0; i < layer.columns * layer.rows; i++) {
        layer.gains[i] += steps[i] /= squares[i] + 1;
        layer.doubts[i] = DOUBT_FACTOR * scatter / sqrtf(squares[i] + 1);
    }
    for (Reading *at = readings->at; at < readings->at + readings->count; at++)
        at->change -= at->light * layer_at(steps, layer.columns, layer.rows, at->x, at->y);
}

void exposure_compare(ExposureChange *out, const Surface *planes, const Surface *before,
                      const Field *backward, const PlaneShape *shapes, int count, void *scratch)
{
    Readings *readings = scratch;
    *out = (ExposureChange){0};
    for (int p = 0; p < count; p++) {
        read_blocks(readings, &planes[p], &before[p], backward, &shapes[p], p);
        if (readings->count < LEAST_READINGS)
            continue;
        for (int round = 0; round < 3; round++)
            fit_whole(out, readings, p);
        for (int round = 0; p == 0 && round < 3; round++) {
            fit_layer(
                (Layer){*out->change.tiles, *out->doubt.tiles, EXPOSURE_COLUMNS, EXPOSURE_ROWS},
                readings);
            fit_layer((Layer){out->change.bands, out->doubt.bands, 1, EXPOSURE_BANDS}, readings);
        }
    }
}

bool exposure_changes(const Exposure *exposure, int plane)
{
    bool changes = exposure->gain[plane] != 0 || exposure->offset[plane] != 0;
    for (int i = offsetof(Exposure, tiles) / sizeof(float); plane == 0 && i < EXPOSURE_FIGURES; i++)
        changes |= ((const float *)exposure)[i] != 0;
    return changes;
}

static ALWAYS_INLINE void remove_from_piece(void *row, Element element, int x, int y, int count,
                                            float share, float rest, int limit)
{
    for (int i = x; i < x + count; i++)
        subtract_dithered(row, element, i, y, share * (float)row_sample(row, element, i) + rest,
                          limit);
}

void exposure_remove(const Surface *samples, int plane, int depth, const Exposure *exposure, int y)
{
    const float down = ((float)y + 0.5f) / (float)samples->height, step = ldexpf(1, depth - 8);
    float shares[EXPOSURE_COLUMNS];
    for (int i = 0; i < EXPOSURE_COLUMNS; i++) {
        float gain = exposure->gain[plane];
        if (plane == 0)
            gain += layer_at(exposure->bands, 1, EXPOSURE_BANDS, 0, down) +
                    layer_at((const float *)exposure->tiles, EXPOSURE_COLUMNS, EXPOSURE_ROWS,
                             ((float)i + 0.5f) / EXPOSURE_COLUMNS, down);
        shares[i] = -expm1f(-gain / GAIN_REFERENCE);
    }
    void *row = surface_at(samples, 0, y);
    const int limit = (1 << depth) - 1;
    for (int x = 0; x < samples->width; x += PIECE) {
        const int count = imin(PIECE, samples->width - x);
        const float share = blend(
            shares, between(((float)x + PIECE / 2.0f) / (float)samples->width, EXPOSURE_COLUMNS));
        const float rest = step * (exposure->offset[plane] - share * neutral_of(plane));
        if (count < PIECE)
            remove_from_piece(row, samples->element, x, y, count, share, rest, limit);
        else if (depth > 8)
            remove_from_piece(row, ELEMENT_U16, x, y, PIECE, share, rest, limit);
        else
            remove_from_piece(row, ELEMENT_U8, x, y, PIECE, share, rest, limit);
    }
}
