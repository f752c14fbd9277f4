#include "src/denoise/noise/noise_survey.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/noise/quantile.h"

/* Tubes with under this share of the usual power lie in captions, logos or bars. */
#define FROZEN_SHARE 0.02f
/* Misalignment moves about this share of the picture's power into the other bands. */
#define TEXTURE_LEAK 0.03f
/* A bin's level is this quantile of its tubes' power. */
#define LEVEL_SHARE 0.1f
/* Noise is no louder than this quantile, even if bins that stand still have inflated the spectrum.
 */
#define CEILING_SHARE 0.75f
/* The spectrum is measured twice: in these shares of the tubes, from the least disturbed up. */
#define QUIET_SHARE 0.12f
#define WIDE_SHARE  0.6f
#define MIN_CHOSEN  4
/* In choosing tubes for one ring, the other rings count this much. */
#define OTHER_RINGS 0.15f
/* A chosen tube counts less if its measured half is this much louder than the choice allows. */
#define OUTLIER 2.0f
/* What the wide choice adds is all noise up to these leads of its bands over the fast one. */
#define PATCHY_STILL_LEAD 2.7f
#define PATCHY_SLOW_LEAD  1.5f
/* It raises the fast band at most this many times as much as the slow one. */
#define PATCHY_TILT 1.5f
/* Patchy noise goes on rising in the tubes that even the wide choice leaves out. */
#define PATCHY_REACH 1.8f
/* The quiet choice holds at most this share of the picture that the wide one adds, and at least
 * this share of it is noise. */
#define MOST_LEAK   0.7f
#define LEAST_NOISE 0.3f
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
 * Picture may disturb only the coarse ones, so each ring makes its own choice.
 */
#define HALVES 2

typedef struct Candidate {
    const NoiseSample *sample;
    int bin;
    float power;
    float scale; /* takes out the level of its bin */
    float disturbance[RINGS][HALVES];
} Candidate;

typedef struct Spectrum {
    float band[BANDS][BLOCK_AREA];
} Spectrum;

/* One ring's bands in the quiet choice, and what the wide choice adds, over the quiet fast band. */
typedef struct RingMeans {
    float quiet[BANDS], added[BANDS];
    float frequencies;
} RingMeans;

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

/* Like every sum here, this leaves out the blocks' means, which fades and flicker move. */
static float mean_power(const float band[BLOCK_AREA])
{
    float columns[BLOCK], sum = 0;
    memcpy(columns, band, sizeof(columns));
    columns[0] = 0;
    for (int row = BLOCK; row < BLOCK_AREA; row += BLOCK)
        for (int u = 0; u < BLOCK; u++)
            columns[u] += band[row + u];
    for (int u = 0; u < BLOCK; u++)
        sum += columns[u];
    return sum / (BLOCK_AREA - 1);
}

static Candidate describe(const NoiseSample *sample, int length)
{
    Candidate candidate = {
        .sample = sample,
        .bin = (int)sample->brightness * BRIGHTNESS_BINS / BRIGHTNESS_RANGE,
    };
    /* Lingering noise shifts between these bands with the picture's speed, so both count. */
    candidate.power =
        mean_power(sample->band[BAND_SLOW]) + mean_power(sample->band[cleanest_band(length)]);

    float disturbance[BLOCK_AREA];
    for (int f = 0; f < BLOCK_AREA; f++)
        disturbance[f] = sample->band[BAND_SLOW][f] + sample->band[BAND_FAST][f] +
                         TEXTURE_LEAK * sample->band[BAND_STILL][f];
#pragma GCC unroll 64
    for (int f = 1; f < BLOCK_AREA; f++)
        candidate.disturbance[ring_of(f)][half_of(f)] += disturbance[f];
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

/* The power of a bin's quiet tubes, and of its loud ones. Returns how many tubes it has. */
static int bin_power(float *quiet, float *loud, const NoiseScratch *scratch, int count, int bin)
{
    int tubes = 0;
    for (int i = 0; i < count; i++) {
        scratch->values[tubes] = scratch->candidates[i].power;
        tubes += scratch->candidates[i].bin == bin;
    }
    *quiet = tubes ? quantile(scratch->values, tubes, LEVEL_SHARE) + POWER_FLOOR : 1;
    *loud = tubes ? quantile(scratch->values, tubes, CEILING_SHARE) + POWER_FLOOR : 1;
    return tubes;
}

/* Makes disturbances comparable between bins, and between rings whatever the noise's spectrum. */
static void whiten(const NoiseScratch *scratch, int count, const float powers[BRIGHTNESS_BINS])
{
    Candidate *candidates = scratch->candidates;
    for (int i = 0; i < count; i++)
        candidates[i].scale = 1 / powers[candidates[i].bin];
    for (int ring = 0; ring < RINGS; ring++) {
        for (int i = 0; i < count; i++) {
            const float *halves = candidates[i].disturbance[ring];
            scratch->values[i] = candidates[i].scale * (halves[0] + halves[1]);
        }
        const float usual = quantile(scratch->values, count, 0.25f) + POWER_FLOOR;
        for (int i = 0; i < count; i++)
            for (int half = 0; half < HALVES; half++)
                candidates[i].disturbance[ring][half] *= candidates[i].scale / usual;
    }
}

/* A ring has few frequencies to judge a tube by, and what disturbs the others is a hint too. */
static void blend_rings(float disturbance[RINGS][HALVES])
{
    for (int half = 0; half < HALVES; half++) {
        float all = 0;
        for (int ring = 0; ring < RINGS; ring++)
            all += disturbance[ring][half];
        for (int ring = 0; ring < RINGS; ring++)
            disturbance[ring][half] += OTHER_RINGS * (all - disturbance[ring][half]);
    }
}

static void average_half_ring(Spectrum *out, const NoiseScratch *scratch, int count, float share,
                              int ring, int half)
{
    int frequencies[BLOCK_AREA], size = 0;
    for (int f = 0; f < BLOCK_AREA; f++)
        if (ring_of(f) == ring && half_of(f) == half)
            frequencies[size++] = f;
    for (int i = 0; i < count; i++)
        scratch->values[i] = scratch->candidates[i].disturbance[ring][!half];
    const float limit = quantile(scratch->values, count, fmax2(share, MIN_CHOSEN / (float)count));
    const float cap = OUTLIER * limit + POWER_FLOOR;

    float sums[BLOCK_AREA][BANDS] = {0}, chosen = 0;
    for (int i = 0; i < count; i++) {
        const Candidate *candidate = &scratch->candidates[i];
        if (candidate->disturbance[ring][!half] > limit)
            continue;
        const float weight = cap / fmax2(candidate->disturbance[ring][half], cap);
        const float scale = weight * candidate->scale;
        for (int k = 0; k < size; k++)
#pragma GCC unroll 3
            for (int band = 0; band < BANDS; band++)
                sums[k][band] += scale * candidate->sample->band[band][frequencies[k]];
        chosen += weight;
    }
    for (int k = 0; k < size; k++)
        for (int band = 0; band < BANDS; band++)
            out->band[band][frequencies[k]] = sums[k][band] / (chosen + POWER_FLOOR);
}

static void average_quietest(Spectrum *out, const NoiseScratch *scratch, int count, float share)
{
    for (int ring = 0; ring < RINGS; ring++)
        for (int half = 0; half < HALVES; half++)
            average_half_ring(out, scratch, count, share, ring, half);
}

static RingMeans ring_means(const Spectrum *quiet, const Spectrum *wide, int ring)
{
    RingMeans means = {0};
    for (int f = 1; f < BLOCK_AREA; f++) {
        if (ring_of(f) != ring)
            continue;
        const float unit = quiet->band[BAND_FAST][f] + POWER_FLOOR;
        for (int band = 0; band < BANDS; band++) {
            means.quiet[band] += quiet->band[band][f] / unit;
            means.added[band] += (wide->band[band][f] - quiet->band[band][f]) / unit;
        }
        means.frequencies++;
    }
    for (int band = 0; band < BANDS; band++) {
        means.quiet[band] /= means.frequencies;
        means.added[band] = fmax2(means.added[band] / means.frequencies, POWER_FLOOR);
    }
    return means;
}

/* The share of what is added that is noise. Picture would come with texture, and change slowly. */
static float patchy_share(const float added[BANDS])
{
    const float flat = fmin2(PATCHY_STILL_LEAD * added[BAND_FAST] / added[BAND_STILL], 1);
    return flat * flat * fclip(1 + PATCHY_SLOW_LEAD - added[BAND_SLOW] / added[BAND_FAST], 0, 1);
}

/* The share of the added picture that the quiet choice holds too: as much as can be taken out
 * before a slower band leads the fast one by less than it does in noise. */
static float leak_share(const RingMeans *means, float noise_lead)
{
    float share = MOST_LEAK;
    for (int band = 0; band < BAND_FAST; band++) {
        const float quiet = means->quiet[band] - noise_lead * means->quiet[BAND_FAST];
        const float added = means->added[band] - noise_lead * means->added[BAND_FAST];
        share = fmin2(share, quiet / fmax2(added, POWER_FLOOR));
    }
    return fmax2(share, 0);
}

/* Rises from 0 to 1 as what is added goes from one to three times what chance would add. */
static float certainty(const RingMeans *means, int tubes, int length)
{
    const float quiet = means->quiet[BAND_SLOW] + means->quiet[BAND_FAST];
    const float added = means->added[BAND_SLOW] + means->added[BAND_FAST];
    const float coefficients = (float)(tubes * (length - 1)) * QUIET_SHARE * means->frequencies;
    const float chance = quiet * sqrtf(2 / coefficients);
    return fclip((added / (chance + POWER_FLOOR) - 1) / 2, 0, 1);
}

static float without_leak(float power, float leak)
{
    return fmax2(power - leak, LEAST_NOISE * power);
}

/*
 * The quiet tubes understate noise that is patchy, as real noise is, and overstate it where the
 * picture is textured all over. What the wide choice adds to them shows which is the case. Finer
 * rings hold less picture, so each ring's noise is taken to be no patchier than the finer one's,
 * and to linger at least as long.
 */
static void separate_noise(Spectrum *quiet, const Spectrum *wide, int tubes, int length)
{
    float patchy = 0, noise_lead = 1;
    for (int ring = RINGS - 1; ring >= 0; ring--) {
        RingMeans means = ring_means(quiet, wide, ring);
        const float slow_rise = means.added[BAND_SLOW] / (means.quiet[BAND_SLOW] + POWER_FLOOR);
        const float rise = fmin2(means.added[BAND_FAST], PATCHY_TILT * slow_rise);
        patchy = ring == RINGS - 1 ? rise * patchy_share(means.added) : fmin2(patchy, rise);
        for (int band = 0; band < BANDS; band++)
            means.added[band] = (means.added[band] - patchy * means.quiet[band]) / (1 + patchy);
        /* At -1, this gives the wide choice, which is the steadier one if they agree. */
        const float leak =
            certainty(&means, tubes, length) * (1 + leak_share(&means, noise_lead)) - 1;

        const float slow = without_leak(means.quiet[BAND_SLOW], leak * means.added[BAND_SLOW]);
        const float fast = without_leak(1, leak * means.added[BAND_FAST]);
        noise_lead = fmax2(slow / fast, 1);
        for (int f = 0; f < BLOCK_AREA; f++) {
            if (ring_of(f) != ring)
                continue;
            for (int band = BAND_SLOW; band < BANDS; band++) {
                const float power = quiet->band[band][f];
                const float picture = wide->band[band][f] / (1 + patchy) - power;
                quiet->band[band][f] =
                    (1 + PATCHY_REACH * patchy) * without_leak(power, leak * picture);
            }
        }
    }
    /* This band only bounds the noise, and the quiet choice's bound is too low if it is patchy. */
    memcpy(quiet->band[BAND_STILL], wide->band[BAND_STILL], sizeof(wide->band[BAND_STILL]));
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
            bordering +=
                sample->brightness < 0 && mean_power(sample->band[BAND_STILL]) > step_power(survey);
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
        scratch->values[i] = scratch->candidates[i].power;
    return STILL_SPREAD * quantile(scratch->values, usable, STILL_SHARE) + POWER_FLOOR;
}

void noise_summarise(NoiseSummary *out, const NoiseScratch *scratch, const NoiseSurvey *survey)
{
    memset(out, 0, sizeof(*out));
    const int length = survey->tube_length;
    const int count =
        list_candidates(scratch, survey->samples, survey->columns * survey->rows, length);
    if (!count)
        return;

    const float limit = power_limit(survey, scratch, count);
    float powers[BRIGHTNESS_BINS], ceilings[BRIGHTNESS_BINS];
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        out->tubes[bin] = (float)bin_power(&powers[bin], &ceilings[bin], scratch, count, bin);
        powers[bin] = fmin2(powers[bin], limit);
        ceilings[bin] = fmin2(ceilings[bin], limit);
    }
    whiten(scratch, count, powers);
    for (int i = 0; i < count; i++)
        blend_rings(scratch->candidates[i].disturbance);

    Spectrum noise, wide;
    average_quietest(&noise, scratch, count, QUIET_SHARE);
    if (length > 1) {
        average_quietest(&wide, scratch, count, WIDE_SHARE);
        separate_noise(&noise, &wide, count, length);
    }

    const float height = mean_power(noise.band[cleanest_band(length)]) + POWER_FLOOR;
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        out->log_power[bin] =
            out->tubes[bin] * logf(fmin2(powers[bin] * height, ceilings[bin]) / step_power(survey));
    for (int band = 0; band < BANDS; band++)
        for (int f = 0; f < BLOCK_AREA; f++)
            out->band[band][f] = (float)count * noise.band[band][f] / height;
}

void noise_pool(NoiseSummary *pool, const NoiseSummary *summary, float weight)
{
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        pool->tubes[bin] += weight * summary->tubes[bin];
        pool->log_power[bin] += weight * summary->log_power[bin];
    }
    for (int band = 0; band < BANDS; band++)
        for (int f = 0; f < BLOCK_AREA; f++)
            pool->band[band][f] += weight * summary->band[band][f];
}
