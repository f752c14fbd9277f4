/* Timestamps stay as they are wherever the container allows. Otherwise all streams move alike. */
#ifndef SRC_MEDIA_MUX_TIMELINE_H
#define SRC_MEDIA_MUX_TIMELINE_H

#include "src/media/mux/interleaver.h"

typedef struct Timeline {
    bool starts_anywhere; /* the source's times are readings of a clock, as in a broadcast */
    bool keeps_delays;    /* the copier declares those of codecs, where the muxer does not */
    int64_t shift;        /* in microseconds */
} Timeline;

/* Comes before the header is written. */
void timeline_prepare(Timeline *timeline, AVFormatContext *muxer, const AVFormatContext *demuxer);

/* Settles the shift from the first packet of each stream. */
void timeline_anchor(Timeline *timeline, const Interleaver *waiting);

void timeline_apply(const Timeline *timeline, const AVFormatContext *muxer, AVPacket *packet);

#endif
