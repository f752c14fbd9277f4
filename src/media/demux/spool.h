/* Stores a pipe's data in a nameless temporary file, for containers that are read by seeking. */
#ifndef SRC_MEDIA_DEMUX_SPOOL_H
#define SRC_MEDIA_DEMUX_SPOOL_H

#include <libavformat/avformat.h>

#include "src/media/common/media.h"

/* `io` has just been probed, and found to hold `format`. */
bool spool_is_needed(const AVIOContext *io, const AVInputFormat *format);

/* Copies all that `io` has yet to give. The caller closes `spool->fd`, even after a failure. */
int spool_input(MediaFile *spool, AVIOContext *io);

#endif
