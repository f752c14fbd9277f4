/* Turns a result into a picture of what was done. */
#ifndef SRC_MEDIA_ANALYSIS_SHOW_H
#define SRC_MEDIA_ANALYSIS_SHOW_H

#include "src/media/common/media.h"
#include "src/media/common/shape.h"

/* Both frames have the same size and format, and will be shown with this turn. */
int show_apply(MediaShow show, AVFrame *result, const AVFrame *source, const avd_frame_info *info,
               Turn turn);

#endif
