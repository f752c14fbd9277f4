/*
 * Puts the packets of all streams in order of time, in bounded memory.
 *
 * Copied packets come ahead of the video by the delay of the denoiser and the encoder, which in a
 * slideshow is minutes. libav's own queue would give up on the video after ten seconds, and yet
 * hold ten seconds of it back for every subtitle track that has nothing to say.
 */
#ifndef SRC_MEDIA_MUX_INTERLEAVER_H
#define SRC_MEDIA_MUX_INTERLEAVER_H

#include <stdbool.h>

#include <libavformat/avformat.h>
#include <libavutil/fifo.h>

typedef struct Interleaver {
    const AVFormatContext *muxer;
    const AVStream *video;
    AVFifo **queues; /* of AVPacket pointers, indexed like the muxer's streams */
    size_t bytes_held;
    int64_t newest_video;
} Interleaver;

/* `interleaver` starts zeroed, needs closing even if opening fails, and closes before `muxer`. */
int interleaver_open(Interleaver *interleaver, const AVFormatContext *muxer, const AVStream *video);
void interleaver_close(Interleaver *interleaver);

/* Takes the contents of a packet that has a time base, and one of the muxer's streams. */
int interleaver_add(Interleaver *interleaver, AVPacket *packet);

/* Whether the earliest packet has waited enough for others that might precede it. */
bool interleaver_is_ready(const Interleaver *interleaver);

/* The next packet of one stream, or NULL. */
const AVPacket *interleaver_peek(const Interleaver *interleaver, unsigned stream_index);

/* The earliest packet, which the caller frees, or NULL. */
AVPacket *interleaver_take(Interleaver *interleaver);

#endif
