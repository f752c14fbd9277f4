/*
 * MPEG recordings are joined by putting one file after another, and the clock jumps at each joint.
 * This moves all the streams after a joint by one amount, so that they follow on and stay in step.
 */
#ifndef SRC_MEDIA_DEMUX_JOINTS_H
#define SRC_MEDIA_DEMUX_JOINTS_H

#include <stdbool.h>

#include "src/media/demux/lookahead.h"

/* Times are in the 90 kHz that all streams share. */
typedef struct StreamClock {
    bool started;
    bool holds_frame;  /* whose time of showing is not known */
    int64_t last, end; /* of decoding and of showing, as the file has them */
    int64_t offset;
    int joints; /* that it has passed */
} StreamClock;

typedef struct Joints {
    StreamClock *streams;
    unsigned stream_count;
    int count;
    int64_t offset, time; /* of the last one */
    bool sound_pauses;
    bool keeps_gaps; /* a jump forwards stays, as it has in parts of the first format */
} Joints;

/* `joints` starts zeroed. */
void joints_close(Joints *joints);

/* Corrects a packet that has just been read. */
int joints_repair(Joints *joints, Lookahead *ahead, AVFormatContext *demuxer, int video,
                  AVPacket *packet);

#endif
