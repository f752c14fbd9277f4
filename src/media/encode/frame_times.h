/*
 * Encoders see frames numbered from 0 at a steady rate, which all of them can take. This
 * gives their packets the true times back, and the frames' riders.
 */
#ifndef SRC_MEDIA_ENCODE_FRAME_TIMES_H
#define SRC_MEDIA_ENCODE_FRAME_TIMES_H

#include <stdbool.h>

#include <libavcodec/packet.h>
#include <libavutil/fifo.h>

#include "src/media/common/packets.h"

typedef struct FrameNote {
    TimeSpan span;
    AVBufferRef *riders; /* may be NULL */
    bool repeat;         /* of the frame before */
} FrameNote;

typedef struct FrameTimes {
    AVFifo *notes;  /* of the frames that a packet may yet refer to */
    int64_t oldest; /* the number of the first of them */
} FrameTimes;

int frame_times_open(FrameTimes *times);
void frame_times_close(FrameTimes *times);

/* Returns the frame's number, or an error. */
int64_t frame_times_add(FrameTimes *times, FrameNote note);
int64_t frame_times_count(const FrameTimes *times);

/* Of a packet's frame. It lasts until the packet's times are restored. */
FrameNote frame_times_note(const FrameTimes *times, const AVPacket *packet);

int frame_times_restore(FrameTimes *times, AVPacket *packet);

#endif
