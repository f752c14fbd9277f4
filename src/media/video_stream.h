/* Describes the denoised video to the muxer: its codec, rotation, HDR data and the like. */
#ifndef SRC_MEDIA_VIDEO_STREAM_H
#define SRC_MEDIA_VIDEO_STREAM_H

#include "src/media/layout.h"

int video_stream_add(const Layout *layout);

/* The name of the HDR data that the frame has for itself alone, or NULL. */
const char *video_stream_dynamic_hdr(const AVFrame *frame);

#endif
