/* Packets that have been read before their turn, to learn what is coming. */
#ifndef SRC_MEDIA_DEMUX_LOOKAHEAD_H
#define SRC_MEDIA_DEMUX_LOOKAHEAD_H

#include <libavformat/avformat.h>
#include <libavutil/fifo.h>

typedef struct Lookahead {
    AVFifo *entries;
    size_t bytes;
} Lookahead;

/* `ahead` starts zeroed. This also forgets what it holds, which a seek calls for. */
void lookahead_clear(Lookahead *ahead);

/* The packet that is to come after `index` others. NULL past the end, or too far ahead. */
AVPacket *lookahead_peek(Lookahead *ahead, AVFormatContext *demuxer, size_t index);

/* As av_read_frame(), with libav's complaint about that very packet. */
int lookahead_read(Lookahead *ahead, AVFormatContext *demuxer, AVPacket *packet);

#endif
