/* Writes each picture of a sequence to a numbered file. */
#ifndef SRC_MEDIA_MUX_IMAGES_H
#define SRC_MEDIA_MUX_IMAGES_H

#include <libavformat/avformat.h>

#include "src/media/common/media.h"

/* The file is laid out like `model`, which has one stream. Reports its own failures. */
int images_write(const MediaSequence *sequence, int64_t number, const AVFormatContext *model,
                 AVPacket *packet);

#endif
