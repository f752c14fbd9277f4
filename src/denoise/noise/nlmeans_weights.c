/* The figures here were tuned for PSNR on the training clips, over all models of noise. */
#include "src/denoise/noise/nlmeans_weights.h"

#include <math.h>

#include "base/common.h"

/* In units of the distance that noise alone gives: up to an allowance a candidate counts fully,
 * and a reach further not at all. */
#define ALIGNED_ALLOWANCE   1.25f
#define ALIGNED_REACH       6.0f
#define DISPLACED_ALLOWANCE 0.8f
#define DISPLACED_REACH     3.6f
/* What a displaced candidate counts for at best, where an aligned one counts for 1. */
#define DISPLACED_SHARE 1.45f

/* Displaced candidates blur, and more pictures leave less need for them. These are exponents. */
#define REACH_BY_PICTURES 0.2f
#define SHARE_BY_PICTURES 0.35f
/* The fewer independent samples a patch has, the more its distance scatters. */
#define REACH_BY_AREA       0.25f
#define REACH_BY_COARSENESS 0.25f
#define USUAL_AREA          25

/* Chroma has less detail to lose. */
#define CHROMA_LENIENCE 1.4f
/* The coarseness beyond which the search takes every other sample. */
#define COARSE_ENOUGH 2.1f

#define PEAK_LIMIT INT16_MAX

/* How many samples of this noise vary as one: 1 if it is white. */
static float coarseness(const NoiseModel *model)
{
    float sum = 0, squares = 0;
    for (int f = 0; f < BLOCK_AREA; f++) {
        const float variance = model->variance[BAND_SLOW][f] + POWER_FLOOR;
        sum += variance;
        squares += variance * variance;
    }
    return BLOCK_AREA * squares / (sum * sum);
}

static Falloff falloff(int area, float allowance, float reach, float peak)
{
    const float noise = (float)(area * NOISE_DISTANCE);
    return (Falloff){
        .allowance = (int)(allowance * noise),
        .slope = (int)fmin2(LIKENESS_FULL * 65536.0f / (reach * noise), UINT16_MAX),
        .peak = (int)peak,
    };
}

/* Adjacent samples share coarse noise, so averaging them would not lessen it. */
static int search_step(int radius, float coarse)
{
    return coarse > COARSE_ENOUGH && 2 * radius <= MAX_SEARCH_RADIUS ? 2 : 1;
}

/* What the displaced candidates of one picture count for together, if their peak is 1. */
static float total_nearness(int radius)
{
    float sum = -1;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += NEARNESS_HALVED / (float)(NEARNESS_HALVED + dx * dx + dy * dy);
    return sum;
}

/* As large as the budget allows, if `displaced` candidates count for `share` of it each. */
static float aligned_peak(int pictures, float displaced, float share)
{
    return fmin2(WEIGHT_BUDGET / ((float)pictures + share * displaced),
                 PEAK_LIMIT / fmax2(share, 1));
}

NlmeansWeights nlmeans_weights_for(const Nlmeans *nlmeans, int plane, int pictures,
                                   const NoiseModel *model)
{
    /* Motion has found the place in a neighbour, so a small search there is enough. */
    const int neighbour_radius = (nlmeans->search_radius + 1) / 3;
    const float displaced = total_nearness(nlmeans->search_radius) +
                            (float)(pictures - 1) * total_nearness(neighbour_radius);
    const float share = DISPLACED_SHARE * powf((float)pictures, -SHARE_BY_PICTURES);
    const float peak = aligned_peak(pictures, displaced, share);

    const int area = (2 * nlmeans->patch_radius + 1) * (2 * nlmeans->patch_radius + 1);
    const float coarse = coarseness(model), lenience = plane ? CHROMA_LENIENCE : 1;
    const float scatter = lenience * powf(USUAL_AREA / (float)area, REACH_BY_AREA) *
                          powf(coarse, REACH_BY_COARSENESS);
    const float reach = DISPLACED_REACH * powf((float)pictures, -REACH_BY_PICTURES);
    return (NlmeansWeights){
        .search_radius = nlmeans->search_radius,
        .neighbour_radius = neighbour_radius,
        .search_step = search_step(nlmeans->search_radius, coarse),
        .patch_radius = nlmeans->patch_radius,
        .aligned = falloff(area, ALIGNED_ALLOWANCE * lenience, ALIGNED_REACH * scatter, peak),
        .displaced = falloff(area, DISPLACED_ALLOWANCE * lenience, reach * scatter, share * peak),
    };
}
