/*
 * y4m's frames. libavformat interprets the header, but only a short and tidy one; and its own
 * reader allocates every frame afresh, and takes a frame that is cut short for the end of the
 * stream.
 */
#ifndef SRC_MEDIA_DEMUX_Y4M_H
#define SRC_MEDIA_DEMUX_Y4M_H

#include <libavformat/avformat.h>

typedef struct Y4mReader {
    AVIOContext *io;
    AVIOContext *header; /* in memory, for the demuxer to read */
    AVBufferPool *pool;
    enum AVPixelFormat format;
    int frame_size;
    int64_t first_position, frames_read;
} Y4mReader;

/* `reader` starts zeroed, and needs closing even if these fail. The demuxer opens between them. */
int y4m_read_header(Y4mReader *reader, AVIOContext *io);
int y4m_start(Y4mReader *reader, AVStream *video);
void y4m_close(Y4mReader *reader);

/* Goes to this frame if all frames take the same bytes. Returns whether it has, or an error. */
int y4m_seek(Y4mReader *reader, int64_t frame);

/* As av_read_frame(). */
int y4m_read(Y4mReader *reader, AVPacket *packet);

/* Writes a wrapped frame after libav's header. Its muxer cuts deep chroma of an odd width short. */
void y4m_write(AVIOContext *io, const AVPacket *packet);

#endif
