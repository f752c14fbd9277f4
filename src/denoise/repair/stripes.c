#include "src/denoise/repair/stripes.h"

#include <math.h>

#include "base/common.h"
#include "src/denoise/noise/quantile.h"
#include "src/denoise/repair/dither.h"

enum {
    PARTS = 4, /* of a line, which are searched apart */
    RUN = 8,   /* samples along a line, which count for more the smoother they are */
    LEAST_LINES = 96,
    LEAST_LENGTH = 2 * RUN * PARTS,
    /* Every picture is searched in this many lines, with this many runs of each part. */
    SEARCHED_LINES = 160,
    SEARCHED_RUNS = 5,
    MOST_RUNS = 64,
    LONGEST_PERIOD = 16,
    LINES_PER_JOB = 32,
};

/*
 * The evidence that stripes are the sensor's. Most lines have to differ from their neighbours alike
 * in all their parts; it is full at the second of these shares. The offsets must be independent,
 * which those of a fence or a codec's blocks are not, and not far stronger than the other noise.
 */
#define LEAST_AGREEMENT  0.6f
#define FULL_AGREEMENT   0.65f
#define MOST_CORRELATION 0.33f
#define MOST_STRENGTH    2.0f
/* The picture's own steps do not average out as noise would, and make the error this much larger.
 */
#define CAUTION 1.4f

typedef struct Step {
    float size, variance;
} Step;

/* From one line to the next. */
struct Stripe {
    float parts[PARTS];
    Step step;
    float weight, factor, offset; /* of the solution */
};

/* The columns or the rows of a rectangle. */
typedef struct Lines {
    const uint8_t *first;
    ptrdiff_t across, along; /* in bytes */
    int count, length;
    Element element;
} Lines;

size_t stripes_scratch_size(const PlaneShape *shape)
{
    return (size_t)(shape->width + shape->height) * sizeof(Stripe);
}

/* Run number `run` of `runs`, which are spread along the line. */
static ALWAYS_INLINE Step run_step(const Lines *lines, int line, int run, int runs, Element element)
{
    const uint8_t *at =
        lines->first + line * lines->across + run * lines->length / runs * lines->along;
    float sum = 0, squares = 0;
    for (int i = 0; i < RUN; i++, at += lines->along) {
        const float step =
            (float)(row_sample(at + lines->across, element, 0) - row_sample(at, element, 0));
        sum += step;
        squares += step * step;
    }
    return (Step){sum / RUN, fmax2(squares - sum * sum / RUN, 0) / RUN};
}

static Step step_of_run(const Lines *lines, int line, int run, int runs)
{
    return lines->element == ELEMENT_U8 ? run_step(lines, line, run, runs, ELEMENT_U8)
                                        : run_step(lines, line, run, runs, ELEMENT_U16);
}

/* The variance of the steps where the picture is smooth, which is that of the other noise. */
static float smooth_variance(const Lines *lines)
{
    float variances[101];
    for (int i = 0, count = COUNT_OF(variances); i < count; i++)
        variances[i] = step_of_run(lines, (lines->count - 1) * i / count, i * 5 % 8, 8).variance;
    return quantile(variances, COUNT_OF(variances), 0.3f) + 0.25f;
}

/* Runs that are rough, or far from what the others say, hold picture. */
static Step line_step(const Lines *lines, int line, int first, int count, int runs, float smooth)
{
    Step own[MOST_RUNS];
    for (int i = 0; i < count; i++) {
        own[i] = step_of_run(lines, line, first + i, runs);
        const float roughness = own[i].variance + smooth / 2;
        own[i].variance = roughness * (1 + roughness / (2 * smooth)) / RUN;
    }
    Step step = {0};
    float slack = smooth / 2;
    for (int turn = 0; turn < 3; turn++, slack /= 7) {
        float sum = 0, weights = 0;
        for (int i = 0; i < count; i++) {
            const float apart = own[i].size - step.size;
            const float weight = 1 / (own[i].variance + slack + apart * apart);
            sum += weight * own[i].size;
            weights += weight;
        }
        step = (Step){sum / weights, 1 / weights};
    }
    return step;
}

typedef struct Searching {
    Stripe *stripes;
    const Lines *lines;
    float smooth;
} Searching;

static void run_searches(Pool *pool, PoolJob *job, Searching work)
{
    pool_run(pool, ceil_div(work.lines->count - 1, LINES_PER_JOB), job, &work);
}

static int end_of_job(const Lines *lines, int job)
{
    return imin((job + 1) * LINES_PER_JOB, lines->count - 1);
}

static void search_whole_lines(void *context, int job)
{
    const Searching *work = context;
    const int runs = imin(work->lines->length / RUN, MOST_RUNS);
    for (int line = job * LINES_PER_JOB; line < end_of_job(work->lines, job); line++)
        work->stripes[line].step = line_step(work->lines, line, 0, runs, runs, work->smooth);
}

static void search_parts(void *context, int job)
{
    const Searching *work = context;
    const Lines *lines = work->lines;
    Stripe *stripes = work->stripes;
    const int runs = imin(SEARCHED_RUNS, lines->length / (RUN * PARTS));
    for (int line = job * LINES_PER_JOB; line < end_of_job(lines, job); line++) {
        float sum = 0, weights = 0;
        for (int part = 0; part < PARTS; part++) {
            const Step step = line_step(lines, line, part * runs, runs, PARTS * runs, work->smooth);
            stripes[line].parts[part] = step.size;
            sum += step.size / step.variance;
            weights += 1 / step.variance;
        }
        stripes[line].step.size = sum / weights;
    }
}

static float correlation(const Stripe *stripes, int count, int lag)
{
    float products = 0, squares = 1e-6f;
    for (int i = 0; i + lag < count; i++) {
        products += stripes[i].step.size * stripes[i + lag].step.size;
        squares += stripes[i].step.size * stripes[i].step.size;
    }
    return products / squares;
}

/* From 0 to 1. The steps between independent offsets have a correlation of -0.5 with the next. */
static float evidence(const Stripe *stripes, int count, float smooth)
{
    int agreeing[PARTS / 2] = {0};
    float power = 0;
    for (int i = 1; i < count; i++) {
        const float *own = stripes[i].parts, *before = stripes[i - 1].parts;
        for (int part = 0; part < PARTS / 2; part++)
            agreeing[part] += (own[part] - before[part]) * (own[part + 2] - before[part + 2]) > 0;
        power += stripes[i].step.size * stripes[i].step.size / (float)count;
    }
    const float agreement = (float)imin(agreeing[0], agreeing[1]) / (float)(count - 1);
    if (agreement <= LEAST_AGREEMENT || power > MOST_STRENGTH * MOST_STRENGTH * smooth)
        return 0;
    for (int lag = 1; lag <= LONGEST_PERIOD; lag++)
        if (fabsf(correlation(stripes, count, lag) + (lag == 1 ? 0.5f : 0)) >
            MOST_CORRELATION - (lag == 1 ? 0.1f : 0))
            return 0;
    return fmin2((agreement - LEAST_AGREEMENT) / (FULL_AGREEMENT - LEAST_AGREEMENT), 1);
}

/* The likeliest offsets for these steps. Broad stripes cannot be told from the picture, and stay.
 */
static void solve(Stripe *stripes, int lines)
{
    float variance = 1e-6f;
    for (int i = 0; i < lines - 1; i++)
        variance += stripes[i].step.size * stripes[i].step.size / (float)(2 * lines);
    Stripe before = {0};
    for (int i = 0; i < lines; i++) {
        Stripe *own = &stripes[i];
        own->weight = i < lines - 1 ? variance / (CAUTION * own->step.variance) : 0;
        const float pivot = 1 + own->weight + before.weight * (1 - before.factor);
        own->factor = own->weight / pivot;
        own->offset =
            (before.weight * (before.step.size + before.offset) - own->weight * own->step.size) /
            pivot;
        before = *own;
    }
    for (int i = lines - 2; i >= 0; i--)
        stripes[i].offset += stripes[i].factor * stripes[i + 1].offset;
}

/* Returns how sure it is of the offsets, which it leaves unset at 0. */
static float find_offsets(Stripe *stripes, const Lines *lines, Pool *pool)
{
    if (lines->count < LEAST_LINES || lines->length < LEAST_LENGTH)
        return 0;
    Lines middle = *lines;
    middle.count = imin(lines->count, SEARCHED_LINES);
    middle.first += (lines->count - middle.count) / 2 * lines->across;
    const float smooth = smooth_variance(&middle);
    run_searches(pool, search_parts, (Searching){stripes, &middle, smooth});
    const float sure = evidence(stripes, middle.count - 1, smooth);
    if (sure == 0)
        return 0;
    run_searches(pool, search_whole_lines, (Searching){stripes, lines, smooth});
    solve(stripes, lines->count);
    return sure;
}

typedef struct Removal {
    const Surface *plane;
    const Stripe *columns, *rows;
    float of_columns, of_rows;
    int limit;
} Removal;

static void remove_from_rows(void *context, int job)
{
    const Removal work = *(const Removal *)context;
    const Surface plane = *work.plane;
    for (int y = job * LINES_PER_JOB; y < imin((job + 1) * LINES_PER_JOB, plane.height); y++) {
        void *row = surface_at(&plane, 0, y);
        for (int x = 0; x < plane.width; x++) {
            const float offset =
                work.of_columns * work.columns[x].offset + work.of_rows * work.rows[y].offset;
            subtract_dithered(row, plane.element, x, y, offset, work.limit);
        }
    }
}

void stripes_remove(const Surface *plane, int depth, float amount, Stripe *scratch, Pool *pool)
{
    const int width = plane->width, height = plane->height, size = element_size(plane->element);
    const Lines columns = {plane->data, size, plane->stride, width, height, plane->element};
    const Lines rows = {plane->data, plane->stride, size, height, width, plane->element};
    Removal removal = {plane, scratch, scratch + width, .limit = (1 << depth) - 1};
    removal.of_columns = amount * find_offsets(scratch, &columns, pool);
    removal.of_rows = amount * find_offsets(scratch + width, &rows, pool);
    if (removal.of_columns + removal.of_rows > 0)
        pool_run(pool, ceil_div(height, LINES_PER_JOB), remove_from_rows, &removal);
}
