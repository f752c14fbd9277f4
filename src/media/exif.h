/* A camera stores a photograph as its sensor lay, and says in Exif which way is up. */
#ifndef SRC_MEDIA_EXIF_H
#define SRC_MEDIA_EXIF_H

#include <stdbool.h>

#include <libavformat/avformat.h>

/* Whether the stream is written as JPEG files. */
bool exif_holds_orientation(const AVOutputFormat *container, const AVStream *stream);

/* Puts the stream's rotation or flip into such a file, and leaves any other packet alone. */
int exif_add_orientation(const AVOutputFormat *container, const AVStream *stream, AVPacket *image);

#endif
