#include "tests/support/nlmeans_formula.h"

#include <check.h>
#include <math.h>
#include <stdlib.h>

#include "backends/backend.h"
#include "base/common.h"
#include "src/denoise/noise/nlmeans_weights.h"
#include "src/denoise/plan/planner.h"
#include "src/denoise/stream/transfer.h"

#define MOST_FRAMES 8
#define MOST_SIDE   48
#define MOST_CELLS  (MOST_SIDE / BLOCK)

typedef struct Point {
    double x, y;
} Point;

/* A frame, warped onto the one that is filtered. Samples are in units of sigma. */
typedef struct Warped {
    double samples[MOST_SIDE][MOST_SIDE];
    double noise_left[MOST_CELLS][MOST_CELLS], trust[MOST_CELLS][MOST_CELLS];
} Warped;

typedef struct Formula {
    const Video *noisy;
    Settings settings;
    Plan plan;
    Vector fields[MOST_FRAMES][DIRECTIONS][MOST_CELLS * MOST_CELLS];
    int frame, plane;
    double sigma;
    Warped warped[MOST_FRAMES];
} Formula;

/* The vectors are the formula's input, so they come from the library. */
static void find_motion(Formula *f)
{
    Reason reason;
    Host host = {.reason = &reason, .threads = 1};
    Processor *processor;
    Engine *engine;
    ck_assert(!pool_create(&host.pool, 1));
    ck_assert(!backend_cpu.open(&backend_cpu, &processor, &host, 0));
    ck_assert(!backend_cpu.compile(&engine, processor, &f->plan));
    for (int t = 0; t < f->noisy->frames; t++) {
        Picture *picture = backend_cpu.picture(engine, t);
        const avd_planes planes = video_planes(f->noisy, t);
        picture->sequence = t;
        transfer_in(picture, &planes, &f->settings, host.pool);
        ck_assert(
            !backend_cpu.run(engine, &(StageJob){STAGE_INGEST, .count = 1, .pictures = {picture}}));
        if (t == 0)
            continue;
        Picture *before = backend_cpu.picture(engine, t - 1);
        ck_assert(!backend_cpu.run(
            engine, &(StageJob){STAGE_MOTION, .count = 2, .pictures = {before, picture}}));
        ck_assert(!backend_cpu.read_vectors(engine, before, FORWARD, f->fields[t - 1][FORWARD]));
        ck_assert(!backend_cpu.read_vectors(engine, picture, BACKWARD, f->fields[t][BACKWARD]));
    }
    backend_cpu.release(engine);
    backend_cpu.close(processor);
    pool_destroy(&host.pool);
}

/* Of the cell at (x, y), from frame to frame as far as `t`, to the nearest sixteenth. */
static Point motion_to(const Formula *f, int t, int x, int y)
{
    const PlaneShape *shape = &f->plan.shapes[f->plane];
    const Level *cells = f->plan.pyramid;
    const Point to_luma = {1 << shape->shift_x, 1 << shape->shift_y};
    const Point middle = {imin(x, shape->width - BLOCK) + BLOCK / 2.0,
                          imin(y, shape->height - BLOCK) + BLOCK / 2.0};
    Point moved = {0, 0};
    for (int at = f->frame; at != t; at += at < t ? 1 : -1) {
        const int column = (int)floor((middle.x + moved.x) * to_luma.x / BLOCK);
        const int row = (int)floor((middle.y + moved.y) * to_luma.y / BLOCK);
        const int cell =
            iclip(row, 0, cells->rows - 1) * cells->columns + iclip(column, 0, cells->columns - 1);
        const Vector vector = f->fields[at][at < t ? FORWARD : BACKWARD][cell];
        moved.x += vector.x / to_luma.x / VECTOR_ONE;
        moved.y += vector.y / to_luma.y / VECTOR_ONE;
    }
    return (Point){floor(moved.x * 16 + 0.5) / 16, floor(moved.y * 16 + 0.5) / 16};
}

static double keys_cubic(double distance)
{
    const double a = -0.75, d = fabs(distance);
    return d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (((d - 5) * d + 8) * d - 4);
}

static double interpolated(const Formula *f, int t, double x, double y)
{
    const PlaneShape *shape = &f->plan.shapes[f->plane];
    double sum = 0;
    for (int j = (int)floor(y) - 1; j <= (int)floor(y) + 2; j++)
        for (int i = (int)floor(x) - 1; i <= (int)floor(x) + 2; i++)
            sum += keys_cubic(x - i) * keys_cubic(y - j) *
                   video_get(f->noisy, t, f->plane, iclip(i, 0, shape->width - 1),
                             iclip(j, 0, shape->height - 1));
    return fmin(fmax(sum, 0), 256) / f->sigma;
}

static double squared(double difference)
{
    return pow(fmin(fabs(difference) * SIGMA_ONE, DIFFERENCE_LIMIT), 2);
}

static void warp_cell(Formula *f, int t, int left, int top)
{
    Warped *warped = &f->warped[t];
    const Point motion = motion_to(f, t, left, top);
    double distance = 0;
    for (int y = top; y < top + BLOCK; y++) {
        for (int x = left; x < left + BLOCK; x++) {
            warped->samples[y][x] = interpolated(f, t, x + motion.x, y + motion.y);
            distance += squared(warped->samples[y][x] - interpolated(f, f->frame, x, y));
        }
    }
    const double noise_left =
        NOISE_LEFT(16 * (motion.x - floor(motion.x)), 16 * (motion.y - floor(motion.y))) / 65536;
    const double excess = fmax(fmin(distance, DISTANCE_LIMIT) - noise_left * TRUST_TOLERANCE, 0) +
                          abs(t - f->frame) * TRUST_AGEING;
    warped->noise_left[top / BLOCK][left / BLOCK] = noise_left;
    warped->trust[top / BLOCK][left / BLOCK] = 1 / (1 + excess / TRUST_HALVED);
}

static double warped_at(const Formula *f, int t, int x, int y)
{
    const PlaneShape *shape = &f->plan.shapes[f->plane];
    return f->warped[t].samples[iclip(y, 0, shape->height - 1)][iclip(x, 0, shape->width - 1)];
}

static double weight_of(const Formula *f, const NlmeansWeights *rule, int t, int x, int y, int dx,
                        int dy)
{
    double distance = 0;
    for (int j = y - rule->patch_radius; j <= y + rule->patch_radius; j++)
        for (int i = x - rule->patch_radius; i <= x + rule->patch_radius; i++)
            distance += squared(warped_at(f, f->frame, i, j) - warped_at(f, t, i + dx, j + dy));

    const Falloff *falloff = dx || dy ? &rule->displaced : &rule->aligned;
    const double noise = falloff->allowance * f->warped[t].noise_left[y / BLOCK][x / BLOCK];
    const double reach = LIKENESS_FULL * 65536.0 / falloff->slope;
    const double likeness = fmax(1 - fmax(fmin(distance, DISTANCE_LIMIT) - noise, 0) / reach, 0);
    const double nearness = 1 / (1 + (double)(dx * dx + dy * dy) / NEARNESS_HALVED);
    return falloff->peak * nearness * f->warped[t].trust[y / BLOCK][x / BLOCK] * pow(likeness, 4);
}

static double mean_at(const Formula *f, const NlmeansWeights *rule, int first, int last, int x,
                      int y)
{
    double sum = 0, weights = 0;
    for (int t = first; t <= last; t++) {
        const int radius = t == f->frame ? rule->search_radius : rule->neighbour_radius;
        for (int dy = -radius; dy <= radius; dy++) {
            for (int dx = -radius; dx <= radius; dx++) {
                const double weight = weight_of(f, rule, t, x, y, dx, dy);
                sum += weight * warped_at(f, t, x + dx, y + dy);
                weights += weight;
            }
        }
    }
    return sum / weights * f->sigma;
}

static void filter_plane(Video *out, Formula *f)
{
    const int first = imax(f->frame - f->plan.nlmeans.temporal_radius, 0);
    const int last = imin(f->frame + f->plan.nlmeans.temporal_radius, out->frames - 1);
    const double strength = f->settings.strength[f->plane];
    f->sigma = f->settings.sigma * fmax(strength, 1);
    for (int t = first; t <= last; t++)
        for (int y = 0; y < out->height[f->plane]; y += BLOCK)
            for (int x = 0; x < out->width[f->plane]; x += BLOCK)
                warp_cell(f, t, x, y);

    NoiseModel white;
    noise_white(&white, f->settings.sigma, false);
    const NlmeansWeights rule =
        nlmeans_weights_for(&f->plan.nlmeans, f->plane, last - first + 1, &white);
    FOR_EACH_SAMPLE (out, f->plane, x, y) {
        const double own = video_get(f->noisy, f->frame, f->plane, x, y);
        const double noise = own - mean_at(f, &rule, first, last, x, y);
        video_set(out, f->frame, f->plane, x, y, own - fmin(strength, 1) * noise);
    }
}

Video nlmeans_by_formula(const Video *noisy, const avd_settings *settings)
{
    static Formula f;
    ck_assert_int_le(noisy->frames, MOST_FRAMES);
    ck_assert_int_le(imax(noisy->width[0], noisy->height[0]), MOST_SIDE);
    f.noisy = noisy;
    ck_assert(!settings_init(&f.settings, &noisy->format, settings));
    plan_build(&f.plan, &f.settings, (PictureCounts){noisy->frames, noisy->frames}, false);
    find_motion(&f);

    Video out = video_blank(noisy->format, noisy->frames);
    for (f.frame = 0; f.frame < out.frames; f.frame++)
        for (f.plane = 0; f.plane < out.planes; f.plane++)
            filter_plane(&out, &f);
    return out;
}
