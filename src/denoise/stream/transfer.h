/* Copies between the caller's planes and a picture. */
#ifndef SRC_DENOISE_STREAM_TRANSFER_H
#define SRC_DENOISE_STREAM_TRANSFER_H

#include "backends/backend.h"
#include "src/denoise/plan/settings.h"
#include "src/denoise/stream/bars.h"

/* Planes smaller than a block are mirrored out to one. */
void transfer_in(Picture *picture, const avd_planes *frame, const Settings *settings, Pool *pool);

/* Restores the bars of each plane on the way. */
void transfer_out(Picture *picture, const Bars *bars, const avd_planes *frame,
                  const Settings *settings, Pool *pool);

#endif
