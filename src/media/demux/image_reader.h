/*
 * Reads a still or numbered images, a file to a packet. libavformat would open the files itself,
 * look only a few numbers far for the first, and take a photo's embedded preview for a frame.
 */
#ifndef SRC_MEDIA_DEMUX_IMAGE_READER_H
#define SRC_MEDIA_DEMUX_IMAGE_READER_H

#include <libavformat/avformat.h>

#include "src/media/common/fingerprints.h"

typedef struct ImageReader {
    AVIOContext *first;
    const MediaImages *sequence; /* NULL for a still */
    int64_t duration;            /* of each image */
    size_t images_read;
    Fingerprints *prints; /* may be NULL */
} ImageReader;

/* Also describes the stream, as avformat_find_stream_info() would. */
void image_reader_open(ImageReader *reader, AVFormatContext *demuxer, const MediaImages *sequence,
                       Fingerprints *prints);

/* As av_read_frame(). */
int image_reader_read(ImageReader *reader, AVPacket *packet);

#endif
