/* Starts a muxer, with the options that make it keep what it is given. */
#ifndef SRC_MEDIA_STREAMS_HEADER_H
#define SRC_MEDIA_STREAMS_HEADER_H

#include "src/media/streams/layout.h"

/* `more` options may be NULL. */
int header_write(AVFormatContext *muxer, const AVStream *video, const char *file_name,
                 const AVDictionary *more);

/*
 * Whether the muxer would take one more stream beside the video and those of the same kind.
 * Their limits on numbers, rates and channels are too many to list, so this writes a header to
 * memory and sees.
 */
bool header_would_accept(const Layout *layout, const AVCodecParameters *added);

#endif
