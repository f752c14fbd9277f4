#include "src/denoise/noise_survey.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/quantile.h"

/* Tubes with under this share of the usual power lie in captions, logos or bars. */
#define FROZEN_SHARE 0.02f
/* Misalignment moves about this share of the picture's power into the other bands. */
#define TEXTURE_LEAK 0.015f
/* The share of a bin's tubes that is measured rises with its purity, between these points. */
#define LEAST_SHARE 0.08f
#define MOST_SHARE  0.85f
#define IMPURE      0.1f
#define PURE        0.55f
#define MIN_CHOSEN  4
/* A chosen tube whose other half is louder than this, against the choice's limit, counts less. */
#define OUTLIER 2.5f
/* In a still, texture passes for noise, so no bin may be much louder than the quietest blocks. */
#define STILL_SHARE  0.04f
#define STILL_SPREAD 1.7f
/* Text and drawings have over this share of their tubes beside a constant area. Had there been
 * noise, it would not be constant, so no more than a codec's ringing is taken out. */
#define GRAPHICS_SHARE       0.25f
#define STILL_GRAPHICS_SHARE 0.1f
#define GRAPHICS_POWER       0.5f
/* So it is if only one tube in this many is usable, as with a logo on black. */
#define SCARCE 12

/*
 * Choosing quiet tubes and then measuring them would find too little noise. So the frequencies are
 * split like a chessboard, and each half is measured in the tubes that the other half chose.
 */
#define HALVES 2

typedef struct Candidate {
    const NoiseSample *sample;
    int bin;
    float power, still;
    float disturbance[HALVES];
} Candidate;

typedef struct Bin {
    const Candidate *candidates;
    int count;
    float *values; /* room for `count` */
} Bin;

void noise_carve(NoiseScratch *scratch, Region *region, int samples)
{
    scratch->candidates = region_take(region, samples * sizeof(Candidate));
    scratch->values = region_take(region, samples * sizeof(float));
}

static int half_of(int frequency)
{
    return (frequency ^ frequency / BLOCK) & 1;
}

/* The power of one 8-bit step. */
static float step_power(const NoiseSurvey *survey)
{
    return ldexpf(1, 2 * (survey->depth - 8));
}

/* Leaves out the blocks' means, which fades and flicker move. */
static void sum_halves(float out[HALVES], const float band[BLOCK_AREA])
{
    float sums[2 * BLOCK];
    memcpy(sums, band, sizeof(sums));
    sums[0] = 0;
    for (int rows = 2 * BLOCK; rows < BLOCK_AREA; rows += 2 * BLOCK)
        for (int i = 0; i < 2 * BLOCK; i++)
            sums[i] += band[rows + i];
    out[0] = out[1] = 0;
#pragma GCC unroll 16
    for (int i = 0; i < 2 * BLOCK; i++)
        out[half_of(i)] += sums[i];
}

static Candidate describe(const NoiseSample *sample, int length)
{
    float sums[BANDS][HALVES];
    for (int band = 0; band < BANDS; band++)
        sum_halves(sums[band], sample->band[band]);
    const float *clean = sums[cleanest_band(length)], *still = sums[BAND_STILL];
    Candidate candidate = {
        .sample = sample,
        .bin = (int)sample->brightness * BRIGHTNESS_BINS / BRIGHTNESS_RANGE,
        .power = clean[0] + clean[1],
        .still = still[0] + still[1],
    };
    for (int half = 0; half < HALVES; half++)
        candidate.disturbance[half] =
            sums[BAND_SLOW][half] + sums[BAND_FAST][half] + TEXTURE_LEAK * still[half];
    return candidate;
}

/* Lists the usable tubes. */
static int list_candidates(const NoiseScratch *scratch, const NoiseSample *samples, int count,
                           int length)
{
    int usable = 0, kept = 0;
    for (int i = 0; i < count; i++) {
        if (samples[i].brightness < 0)
            continue;
        scratch->candidates[usable] = describe(&samples[i], length);
        scratch->values[usable] = scratch->candidates[usable].power;
        usable++;
    }
    const float frozen =
        usable && length > 1 ? FROZEN_SHARE * quantile(scratch->values, usable, 0.4f) : 0;
    for (int i = 0; i < usable; i++)
        if (scratch->candidates[i].power >= frozen)
            scratch->candidates[kept++] = scratch->candidates[i];
    return kept;
}

/* Moves the candidates of one bin to the front, and returns how many they are. */
static int gather_bin(Candidate *candidates, int count, int bin)
{
    int gathered = 0;
    for (int i = 0; i < count; i++) {
        if (candidates[i].bin != bin)
            continue;
        const Candidate moved = candidates[gathered];
        candidates[gathered++] = candidates[i];
        candidates[i] = moved;
    }
    return gathered;
}

static float disturbance_limit(const Bin *bin, int half, float share)
{
    for (int i = 0; i < bin->count; i++)
        bin->values[i] = bin->candidates[i].disturbance[half];
    return quantile(bin->values, bin->count, fmax2(share, MIN_CHOSEN / (float)bin->count));
}

/* How much of what a typical tube holds changes from frame to frame: 1 for noise on a flat wall. */
static float purity(const Bin *bin)
{
    const float limit = disturbance_limit(bin, 0, 0.6f);
    int count = 0;
    for (int i = 0; i < bin->count; i++) {
        const Candidate *candidate = &bin->candidates[i];
        if (candidate->disturbance[0] <= limit)
            bin->values[count++] = candidate->power / (candidate->still + POWER_FLOOR);
    }
    return fmin2(quantile(bin->values, count, 0.5f), 1);
}

static void average_quietest(float out[BANDS][BLOCK_AREA], const Bin *bin, float share)
{
    for (int half = 0; half < HALVES; half++) {
        const float limit = disturbance_limit(bin, !half, share);
        float sums[BANDS][BLOCK_AREA] = {0}, chosen = 0;
        for (int i = 0; i < bin->count; i++) {
            const Candidate *candidate = &bin->candidates[i];
            if (candidate->disturbance[!half] > limit)
                continue;
            const float cap = OUTLIER * limit;
            const float weight =
                candidate->disturbance[half] > cap ? cap / candidate->disturbance[half] : 1;
            for (int band = 0; band < BANDS; band++)
                for (int f = 0; f < BLOCK_AREA; f++)
                    sums[band][f] += weight * candidate->sample->band[band][f];
            chosen += weight;
        }
        for (int band = 0; band < BANDS; band++)
            for (int f = 0; f < BLOCK_AREA; f++)
                if (half_of(f) == half)
                    out[band][f] = sums[band][f] / (chosen + POWER_FLOOR);
    }
}

/*
 * Real noise is patchy, and the quietest tubes understate it. More tubes let picture in too, but
 * where patchy noise raises all frequencies alike, picture raises a few. So the quietest tubes set
 * the shape, and the wider choice only the height.
 */
static void average_noise(float out[BANDS][BLOCK_AREA], const Bin *bin, float share, int length)
{
    float quietest[BANDS][BLOCK_AREA], rises[BLOCK_AREA];
    average_quietest(quietest, bin, LEAST_SHARE);
    average_quietest(out, bin, share);
    const int clean = cleanest_band(length);
    for (int f = 0; f < BLOCK_AREA; f++)
        rises[f] = out[clean][f] / (quietest[clean][f] + POWER_FLOOR);
    const float rise = powf(fmax2(quantile(rises, BLOCK_AREA, 0.6f), 1), 1.5f);
    for (int band = 0; band < BANDS; band++)
        for (int f = 0; f < BLOCK_AREA; f++)
            out[band][f] = fmin2(out[band][f], rise * quietest[band][f]);
}

static void survey_bin(NoiseSummary *out, int index, const Bin *bin, float limit,
                       const NoiseSurvey *survey)
{
    const int length = survey->tube_length;
    const float pure = length > 1 ? purity(bin) : IMPURE;
    const float share =
        LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * fclip((pure - IMPURE) / (PURE - IMPURE), 0, 1);
    float bands[BANDS][BLOCK_AREA], sums[HALVES];
    average_noise(bands, bin, share, length);
    sum_halves(sums, bands[cleanest_band(length)]);

    const float power = (sums[0] + sums[1]) / (BLOCK_AREA - 1) + POWER_FLOOR;
    const float trust = (float)bin->count * (pure + 0.01f);
    out->tubes[index] = (float)bin->count;
    out->trust[index] = trust;
    out->log_power[index] = trust * logf(fmin2(power, limit) / step_power(survey));
    for (int band = 0; band < BANDS; band++)
        for (int f = 0; f < BLOCK_AREA; f++)
            out->band[band][f] += trust * bands[band][f] / power;
}

/* The tubes that hold both picture and a constant area, apart from those along bars. */
static int count_bordering(const NoiseSurvey *survey)
{
    int left = survey->columns, right = 0, top = survey->rows, bottom = 0, bordering = 0;
    for (int y = 0; y < survey->rows; y++) {
        for (int x = 0; x < survey->columns; x++) {
            if (survey->samples[y * survey->columns + x].brightness < 0)
                continue;
            left = imin(left, x);
            right = imax(right, x);
            top = imin(top, y);
            bottom = y;
        }
    }
    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x++) {
            const NoiseSample *sample = &survey->samples[y * survey->columns + x];
            float sums[HALVES] = {0};
            if (sample->brightness < 0)
                sum_halves(sums, sample->band[BAND_STILL]);
            bordering += sums[0] + sums[1] > BLOCK_AREA * step_power(survey);
        }
    }
    return bordering;
}

/* The most noise that a bin is believed to have. */
static float power_limit(const NoiseSurvey *survey, const NoiseScratch *scratch, int usable)
{
    const int bordering = count_bordering(survey);
    const float share = survey->tube_length > 1 ? GRAPHICS_SHARE : STILL_GRAPHICS_SHARE;
    if ((float)bordering > share * (float)(bordering + usable) ||
        usable * SCARCE < survey->columns * survey->rows)
        return GRAPHICS_POWER * step_power(survey);
    if (survey->tube_length > 1)
        return INFINITY;
    for (int i = 0; i < usable; i++)
        scratch->values[i] = scratch->candidates[i].power / (BLOCK_AREA - 1);
    return STILL_SPREAD * quantile(scratch->values, usable, STILL_SHARE) + POWER_FLOOR;
}

void noise_summarise(NoiseSummary *out, const NoiseScratch *scratch, const NoiseSurvey *survey)
{
    memset(out, 0, sizeof(*out));
    Candidate *rest = scratch->candidates;
    int count = list_candidates(scratch, survey->samples, survey->columns * survey->rows,
                                survey->tube_length);
    const float limit = count ? power_limit(survey, scratch, count) : 0;
    for (int index = 0; index < BRIGHTNESS_BINS; index++) {
        const Bin bin = {rest, gather_bin(rest, count, index), scratch->values};
        if (bin.count)
            survey_bin(out, index, &bin, limit, survey);
        rest += bin.count;
        count -= bin.count;
    }
}

void noise_pool(NoiseSummary *pool, const NoiseSummary *summary, float weight)
{
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        pool->tubes[bin] += weight * summary->tubes[bin];
        pool->trust[bin] += weight * summary->trust[bin];
        pool->log_power[bin] += weight * summary->log_power[bin];
    }
    for (int band = 0; band < BANDS; band++)
        for (int f = 0; f < BLOCK_AREA; f++)
            pool->band[band][f] += weight * summary->band[band][f];
}
