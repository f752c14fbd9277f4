#include "src/media/analysis/grain_fit.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

/* What AV1 lays down. Sigmas are in 8-bit steps. */
enum {
    MIN_AR_SHIFT = 6,
    MAX_AR_SHIFT = 9,
    MAX_GRAIN_SCALE_SHIFT = 3,
    MIN_SCALING_SHIFT = 8,
    MAX_SCALING_SHIFT = 11,
    WHITE_SIGMA = 32,
    TEMPLATE_LIMIT = 128,
};

enum {
    MAX_TEMPLATE_SIGMA = TEMPLATE_LIMIT / 3, /* clipping then takes 0.2% off the strength */
    RESPONSE_RADIUS = 32,
    DAMPING_STEPS = 24,
    MIN_BIN_COUNT = 64,
    MAX_BIN_RARITY = 200, /* against the fullest bin */
};

static const double first_damping = 0.001, damping_growth = 1.4;
static const double max_tail_share = 0.01;
static const double max_factor = 1.05; /* a little over what AV1 can give */

typedef struct Offset {
    int x, y;
} Offset;

static Offset tap_offset(int tap)
{
    const int columns = 2 * GRAIN_LAG + 1;
    return (Offset){tap % columns - GRAIN_LAG, tap / columns - GRAIN_LAG};
}

/* Damping makes the grain seem finer than it is. Such grain takes a tamer filter. */
static double covariance(const GrainPlaneSums *sums, Offset a, Offset b, double damping)
{
    const int dy = b.y - a.y, dx = b.x - a.x;
    const int rightwards = dy > 0 ? dx : dy < 0 ? -dx : FFABS(dx);
    const GrainPairs *pairs = &sums->pairs[FFABS(dy)][GRAIN_REACH + rightwards];
    if (!pairs->count)
        return 0;
    return (double)pairs->products / (double)pairs->count * exp(-damping * hypot(dx, dy));
}

/* Gauss-Jordan elimination. Fails unless the matrix is positive definite. */
static bool solve(double solution[GRAIN_TAPS], double rows[GRAIN_TAPS][GRAIN_TAPS + 1])
{
    for (int pivot = 0; pivot < GRAIN_TAPS; pivot++) {
        if (!(rows[pivot][pivot] > 0))
            return false;
        for (int i = 0; i < GRAIN_TAPS; i++) {
            if (i == pivot)
                continue;
            const double factor = rows[i][pivot] / rows[pivot][pivot];
            for (int j = pivot; j <= GRAIN_TAPS; j++)
                rows[i][j] -= factor * rows[pivot][j];
        }
    }
    for (int i = 0; i < GRAIN_TAPS; i++)
        solution[i] = rows[i][GRAIN_TAPS] / rows[i][i];
    return true;
}

/* The best predictor of a sample from its taps, by the normal equations. */
static bool find_weights(double weights[GRAIN_TAPS], const GrainPlaneSums *sums, double damping)
{
    double equations[GRAIN_TAPS][GRAIN_TAPS + 1];
    for (int i = 0; i < GRAIN_TAPS; i++) {
        /* The place after the last tap is the predicted sample's own. */
        for (int j = 0; j <= GRAIN_TAPS; j++)
            equations[i][j] = covariance(sums, tap_offset(i), tap_offset(j), damping);
    }
    return solve(weights, equations);
}

/* Carrying the error along keeps the taps' sum, to which coarse grain is very sensitive. */
static bool quantise(int8_t taps[GRAIN_TAPS], const double weights[GRAIN_TAPS], int shift)
{
    double error = 0;
    for (int i = 0; i < GRAIN_TAPS; i++) {
        const double wanted = ldexp(weights[i], shift) + error, tap = round(wanted);
        if (!(tap >= INT8_MIN && tap <= INT8_MAX))
            return false;
        taps[i] = (int8_t)tap;
        error = wanted - tap;
    }
    return true;
}

/* By how much the filter multiplies white noise's sigma; infinite if it does not settle soon. */
static double filter_gain(const int8_t taps[GRAIN_TAPS], int shift)
{
    enum {
        CENTRE = GRAIN_LAG + RESPONSE_RADIUS
    };
    double response[CENTRE + 1][2 * CENTRE + 1] = {[GRAIN_LAG][CENTRE] = 1};
    const double unit = ldexp(1, -shift);
    double energy = 0, tail = 0;
    for (int y = 0; y <= RESPONSE_RADIUS; y++) {
        for (int x = -RESPONSE_RADIUS; x <= RESPONSE_RADIUS; x++) {
            double value = response[GRAIN_LAG + y][CENTRE + x];
            for (int i = 0; i < GRAIN_TAPS; i++) {
                const Offset at = tap_offset(i);
                value += taps[i] * unit * response[GRAIN_LAG + y + at.y][CENTRE + x + at.x];
            }
            response[GRAIN_LAG + y][CENTRE + x] = value;
            energy += value * value;
            if (imax(y, FFABS(x)) > RESPONSE_RADIUS / 2)
                tail += value * value;
        }
    }
    return tail <= max_tail_share * energy ? sqrt(energy) : INFINITY;
}

/* Damps no more than it takes to get a usable filter. Returns that filter's gain. */
static double fit_filter(int8_t taps[GRAIN_TAPS], const GrainPlaneSums *sums, int shift,
                         int most_scale_shift)
{
    for (int step = 0; step < DAMPING_STEPS; step++) {
        double weights[GRAIN_TAPS];
        if (!find_weights(weights, sums, first_damping * pow(damping_growth, step)) ||
            !quantise(taps, weights, shift))
            continue;
        const double gain = filter_gain(taps, shift);
        if (WHITE_SIGMA * gain <= MAX_TEMPLATE_SIGMA << most_scale_shift)
            return gain;
    }
    memset(taps, 0, GRAIN_TAPS);
    return 1;
}

/* The planes share it, so a trial at the widest range finds the largest tap of them all. */
static int choose_ar_shift(const GrainSums *sums)
{
    int largest = 0;
    for (int plane = 0; plane < GRAIN_PLANES; plane++) {
        int8_t taps[GRAIN_TAPS];
        fit_filter(taps, &sums->planes[plane], MIN_AR_SHIFT, MAX_GRAIN_SCALE_SHIFT);
        for (int i = 0; i < GRAIN_TAPS; i++)
            largest = imax(largest, FFABS(taps[i]));
    }
    int shift = MAX_AR_SHIFT;
    while (shift > MIN_AR_SHIFT && (largest + 1) << (shift - MIN_AR_SHIFT) > INT8_MAX)
        shift--;
    return shift;
}

static int choose_grain_scale_shift(const double gains[GRAIN_PLANES])
{
    int shift = 0;
    for (int i = 0; i < GRAIN_PLANES; i++)
        while (ldexp(WHITE_SIGMA * gains[i], -shift) > MAX_TEMPLATE_SIGMA)
            shift++;
    return shift;
}

/* The factor on the template at each level of brightness that is common enough to tell. */
typedef struct Curve {
    int count;
    uint8_t levels[GRAIN_BINS];
    double factors[GRAIN_BINS];
} Curve;

static Curve fit_curve(const GrainBin bins[GRAIN_BINS], double template_sigma)
{
    int64_t fullest = 1;
    for (int i = 0; i < GRAIN_BINS; i++)
        fullest = FFMAX(fullest, bins[i].count);
    const int64_t enough = av_clip64(MIN_BIN_COUNT, fullest / MAX_BIN_RARITY, fullest);

    Curve curve = {0};
    for (const GrainBin *bin = bins; bin < bins + GRAIN_BINS; bin++) {
        if (bin->count < enough)
            continue;
        const double sigma = sqrt((double)bin->squares / (double)bin->count) / GRAIN_UNIT;
        curve.levels[curve.count] = ROUNDED_DIV(bin->levels, bin->count);
        curve.factors[curve.count++] = sigma / template_sigma;
    }
    return curve;
}

static int choose_scaling_shift(const Curve curves[GRAIN_PLANES])
{
    int shift = MAX_SCALING_SHIFT;
    for (int plane = 0; plane < GRAIN_PLANES; plane++)
        for (int i = 0; i < curves[plane].count; i++)
            while (shift > MIN_SCALING_SHIFT && ldexp(curves[plane].factors[i], shift) > UINT8_MAX)
                shift--;
    return shift;
}

static void set_points(GrainPlane *plane, const Curve *curve, int shift)
{
    plane->point_count = curve->count;
    for (int i = 0; i < curve->count; i++) {
        const double scaling = fmin(ldexp(curve->factors[i], shift), UINT8_MAX);
        plane->points[i] = (GrainPoint){curve->levels[i], (uint8_t)lround(scaling)};
    }
}

/* Returns the largest factor that the grain needs. */
static double fit_within(GrainModel *model, const GrainSums *sums, int most_scale_shift)
{
    double gains[GRAIN_PLANES], largest = 0;
    for (int i = 0; i < GRAIN_PLANES; i++)
        gains[i] =
            fit_filter(model->planes[i].taps, &sums->planes[i], model->ar_shift, most_scale_shift);
    model->grain_scale_shift = choose_grain_scale_shift(gains);

    const double white_sigma = WHITE_SIGMA >> model->grain_scale_shift;
    Curve curves[GRAIN_PLANES];
    for (int i = 0; i < GRAIN_PLANES; i++) {
        curves[i] = fit_curve(sums->planes[i].bins, white_sigma * gains[i]);
        for (int point = 0; point < curves[i].count; point++)
            largest = fmax(largest, curves[i].factors[point]);
    }
    model->scaling_shift = choose_scaling_shift(curves);
    for (int i = 0; i < GRAIN_PLANES; i++)
        set_points(&model->planes[i], &curves[i], model->scaling_shift);
    return largest;
}

/* The planes share one white noise. Coarse grain in one wants it faint, and that can be too faint
 * for strong, fine grain in another. Then the coarse grain is made finer. */
GrainModel grain_fit(const GrainSums *sums)
{
    GrainModel model = {.ar_shift = choose_ar_shift(sums)};
    int shift = MAX_GRAIN_SCALE_SHIFT;
    while (fit_within(&model, sums, shift) > max_factor && model.grain_scale_shift)
        shift = model.grain_scale_shift - 1;
    return model;
}
