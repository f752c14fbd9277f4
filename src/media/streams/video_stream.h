/* Describes the denoised video to the muxer: its codec, rotation, HDR data and the like. */
#ifndef SRC_MEDIA_STREAMS_VIDEO_STREAM_H
#define SRC_MEDIA_STREAMS_VIDEO_STREAM_H

#include "src/media/streams/layout.h"

int video_stream_add(const Layout *layout);

#endif
