/* Which frames of an input are wanted, and the other streams cut to match them. */
#ifndef SRC_MEDIA_DECODE_RANGE_H
#define SRC_MEDIA_DECODE_RANGE_H

#include "src/media/demux/input.h"

/* Times are the video's. */
typedef struct Range {
    Input *input;
    int64_t from, until, frames_left; /* as asked for; the limits may be INT64_MAX */
    int64_t end;                      /* `until` without its allowance for rounding */
    int64_t origin;                   /* what becomes time 0, or AV_NOPTS_VALUE if none does */
    int64_t reached;                  /* wanted frames are known to last until here */
    bool over;
    AVFifo *held; /* AVPacket pointers, whose fate depends on frames to come */
    bool *joined; /* by stream: its first key frame has come */
    unsigned streams;
} Range;

/* `range` starts zeroed, and needs closing even if opening fails. */
int range_open(Range *range, Input *input, const MediaRange *wanted);
void range_close(Range *range);

/* The least timestamp of a frame at or after this time from the first. */
int64_t range_video_time(const Input *input, int64_t microseconds);

/* INT64_MAX and AV_NOPTS_VALUE stay as they are. */
static inline int64_t range_rescale(int64_t time, AVRational from, AVRational to)
{
    return av_rescale_q_rnd(time, from, to, AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX);
}

static inline int64_t range_time_in(const Range *range, int64_t time, AVRational base)
{
    return range_rescale(time, range->input->video->time_base, base);
}

static inline bool range_has_start(const Range *range)
{
    return range->from > range->input->first_frame->pts;
}

static inline bool range_has_end(const Range *range)
{
    return range->until < INT64_MAX || range->frames_left < INT64_MAX;
}

/* With the time and number of the first frame at or after `from`. Cuts chapters and timecode. */
int range_begin(Range *range, int64_t pts, int64_t number);

/* The frames that are likely to be wanted, or 0. */
int64_t range_estimate_frames(const Range *range, int64_t first_number);

/* Whether the next frame is wanted. NULL marks the end of the video. */
bool range_take_frame(Range *range, const AVFrame *frame);

/* Takes the contents of a packet of another stream. */
int range_add_packet(Range *range, AVPacket *packet);

/* Hands on the packets that are now known to be wanted, cut and moved to the new origin. */
int range_release_packets(Range *range, int (*each)(void *opaque, AVPacket *packet), void *opaque);

/* Whether this packet lies so far past the end that no wanted one can follow it. */
bool range_is_passed(const Range *range, const AVPacket *packet);

#endif
