#ifndef SRC_DENOISE_REPAIR_DITHER_H
#define SRC_DENOISE_REPAIR_DITHER_H

#include "base/common.h"
#include "kernels/surface.h"

/* Plain rounding would leave a pattern of its own. */
static inline void subtract_dithered(void *row, Element element, int x, int y, float amount,
                                     int limit)
{
    const float dither = (float)((x * 193 + y * 146) & 255) / 256;
    row_store(row, element, x,
              iclip((int)((float)row_sample(row, element, x) - amount + dither), 0, limit));
}

#endif
