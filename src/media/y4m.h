/*
 * Reads the frames of a y4m stream whose header libavformat has parsed. Its own reader allocates
 * every frame afresh, and takes a frame that is cut short for the end of the stream.
 */
#ifndef SRC_MEDIA_Y4M_H
#define SRC_MEDIA_Y4M_H

#include <libavformat/avformat.h>

typedef struct Y4mReader {
    AVIOContext *io;
    AVBufferPool *pool;
    int frame_size;
    int64_t frames_read;
} Y4mReader;

int y4m_open(Y4mReader *reader, const AVFormatContext *demuxer);
void y4m_close(Y4mReader *reader);

/* As av_read_frame(). */
int y4m_read(Y4mReader *reader, AVPacket *packet);

#endif
