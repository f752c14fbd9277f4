#include "src/denoise/stream/cuts.h"

#include <math.h>

#include "base/common.h"

/* At a cut the mismatch is over this share of what unrelated pictures give. So it is in flat noise
 * and in turmoil, so it must also stand out from the pairs around it, and be visible at all. */
#define CUT_SHARE    0.45f
#define CUT_STANDOUT 1.7f
#define CUT_MINIMUM  0.5f
/* What is taken as usual in a clip of two pictures. */
#define USUAL_MISMATCH 3.0f

Match match_summarise(const CellMatch *cells, int count)
{
    float mismatch = 0, contrast = 0;
    for (int i = 0; i < count; i++) {
        mismatch += sqrtf((float)cells[i].mismatch);
        contrast += sqrtf((float)cells[i].contrast);
    }
    const float scale = 1 / (BLOCK_AREA * (float)count);
    return (Match){true, mismatch * scale, contrast * scale};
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
    const float usual = fmax2(usual_mismatch(matches), usual_mismatch(match + 1));
    return match->mismatch > CUT_SHARE * match->contrast && match->mismatch > CUT_MINIMUM &&
           match->mismatch > CUT_STANDOUT * (usual < 0 ? USUAL_MISMATCH : usual);
}
