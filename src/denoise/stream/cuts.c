#include "src/denoise/stream/cuts.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "src/denoise/noise/quantile.h"

/* At a cut the mismatch is over this share of what unrelated pictures give. So it is in flat noise
 * and in turmoil, so it must also stand out from the pairs around it, and be visible at all. */
#define CUT_SHARE    0.45f
#define CUT_STANDOUT 1.7f
#define CUT_MINIMUM  0.5f
/* What is taken as usual in a clip of two pictures. */
#define USUAL_MISMATCH 3.0f
/* The noise has jumped if both kinds of roughness change by this factor. A key frame changes only
 * the first, and a camera that starts to move the second. */
#define JUMP_FACTOR     1.13f
#define JUMP_STANDOUT   3
#define LEAST_ROUGHNESS 0.6f

enum {
    PIECE = 24,  /* samples of a row */
    PIECES = 32, /* across and down */
    ROUGH_BANDS = 8,
};

/* It is 1 unless most cells that are bright enough to tell agree on the direction. */
static float brightening(const CellMatch *cells, int count)
{
    enum {
        MOST_CELLS = 256,
        LEAST_CELLS = 6,
        LEAST_SUM = 3 * MEAN_BLACK
    };
    float factors[MOST_CELLS];
    int found = 0;
    for (int i = 0; i < count; i += ceil_div(count, MOST_CELLS))
        if (imin(cells[i].sum, cells[i].sum_before) > LEAST_SUM)
            factors[found++] =
                (float)(cells[i].sum - MEAN_BLACK) / (float)(cells[i].sum_before - MEAN_BLACK);
    if (found < LEAST_CELLS ||
        (quantile(factors, found, 0.35f) <= 1 && quantile(factors, found, 0.65f) >= 1))
        return 1;
    return quantile(factors, found, 0.5f);
}

Match match_summarise(const CellMatch *cells, int count)
{
    float mismatch = 0, contrast = 0;
    for (int i = 0; i < count; i++) {
        mismatch += sqrtf((float)cells[i].mismatch);
        contrast += sqrtf((float)cells[i].contrast);
    }
    const float scale = 1 / (BLOCK_AREA * (float)count);
    return (Match){true,
                   mismatch * scale,
                   contrast * scale,
                   brightening(cells, count),
                   {LEAST_ROUGHNESS, LEAST_ROUGHNESS}};
}

/* Its gain for white noise is the root of 12. */
static ALWAYS_INLINE void fine_detail_of(int *restrict out, const void *upper, const void *lower,
                                         Element element)
{
    int steps[PIECE + 4];
    for (int i = 0; i < COUNT_OF(steps); i++)
        steps[i] = row_sample(upper, element, i) - row_sample(lower, element, i);
    for (int i = 0; i < PIECE; i++)
        out[i] = steps[i] - 2 * steps[i + 2] + steps[i + 4];
}

static void fine_detail(int *restrict out, const Surface *plane, int x, int y)
{
    if (plane->element == ELEMENT_U8)
        fine_detail_of(out, surface_at(plane, x, y), surface_at(plane, x, y + 2), ELEMENT_U8);
    else
        fine_detail_of(out, surface_at(plane, x, y), surface_at(plane, x, y + 2), ELEMENT_U16);
}

typedef struct Roughing {
    const Surface *before, *luma;
    int depth;
    Roughness inverses[ROUGH_BANDS];
    int counts[ROUGH_BANDS];
} Roughing;

static void rough_band(void *context, int band)
{
    Roughing *work = context;
    const Surface *before = work->before, *luma = work->luma;
    const float scale = ldexpf(1 / (PIECE * sqrtf(12)), 8 - work->depth);
    const int each = PIECES * PIECES / ROUGH_BANDS;
    float pictures = 0, changes = 0;
    int count = 0;
    for (int i = band * each; luma->width >= PIECE + 4 && i < (band + 1) * each; i++) {
        const int x = (luma->width - PIECE - 4) * (i % PIECES) / (PIECES - 1);
        const int y = (int)((luma->height - 3) * (int64_t)i / (PIECES * PIECES - 1));
        int old[PIECE], new[PIECE], picture = 0, change = 0;
        fine_detail(old, before, x, y);
        fine_detail(new, luma, x, y);
        for (int k = 0; k < PIECE; k++) {
            picture += abs(new[k]);
            change += abs(new[k] - old[k]);
        }
        if (!picture) /* bars say nothing */
            continue;
        pictures += 1 / (scale * (float)picture + LEAST_ROUGHNESS);
        changes += 1 / (scale * (float)change + LEAST_ROUGHNESS);
        count++;
    }
    work->inverses[band] = (Roughness){pictures, changes};
    work->counts[band] = count;
}

/* Harmonic means, in which the flattest pieces have the most say. */
Roughness roughness_of(const Surface *before, const Surface *luma, int depth, Pool *pool)
{
    Roughing work = {before, luma, .depth = depth};
    pool_run(pool, ROUGH_BANDS, rough_band, &work);
    float pictures = 0, changes = 0;
    int count = 0;
    for (int band = 0; band < ROUGH_BANDS; band++) {
        pictures += work.inverses[band].picture;
        changes += work.inverses[band].change;
        count += work.counts[band];
    }
    return count ? (Roughness){(float)count / pictures, (float)count / changes}
                 : (Roughness){LEAST_ROUGHNESS, LEAST_ROUGHNESS};
}

static float rise(float from, float to)
{
    return logf(to / from);
}

/* The step has to dwarf those beside it, which a fade's does not. */
static bool noise_jumps(const Match *match)
{
    if (!match[-1].known || !match[1].known)
        return false;
    const float step = rise(match[-1].roughness.picture, match[0].roughness.picture);
    const float change = rise(match[-1].roughness.change, match[1].roughness.change);
    float beside = fabsf(rise(match[0].roughness.picture, match[1].roughness.picture));
    if (match[-2].known)
        beside += fabsf(rise(match[-2].roughness.picture, match[-1].roughness.picture));
    return fmin2(fabsf(step), step < 0 ? -change : change) > logf(JUMP_FACTOR) &&
           fabsf(step) > JUMP_STANDOUT * beside;
}

/* The least on one side, since a neighbour may be a cut too. Negative if none is known. */
static float usual_mismatch(const Match side[CUT_RADIUS])
{
    float least = -1;
    for (int i = 0; i < CUT_RADIUS; i++)
        if (side[i].known && (least < 0 || side[i].mismatch < least))
            least = side[i].mismatch;
    return least;
}

bool match_is_cut(const Match matches[2 * CUT_RADIUS + 1])
{
    const Match *match = &matches[CUT_RADIUS];
    if (noise_jumps(match))
        return true;
    const float usual = fmax2(usual_mismatch(matches), usual_mismatch(match + 1));
    return match->mismatch > CUT_SHARE * match->contrast && match->mismatch > CUT_MINIMUM &&
           match->mismatch > CUT_STANDOUT * (usual < 0 ? USUAL_MISMATCH : usual);
}
