/* Turns a result into a picture of what was done. */
#ifndef SRC_MEDIA_ANALYSIS_SHOW_H
#define SRC_MEDIA_ANALYSIS_SHOW_H

#include <libavutil/frame.h>

#include "src/media/common/media.h"

/* Both frames have the same size and format. */
int show_apply(MediaShow show, AVFrame *result, const AVFrame *source, const avd_frame_info *info);

#endif
