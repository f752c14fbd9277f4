#include "src/media/decode/range.h"

#include "src/media/common/compat.h"
#include "src/media/decode/decode.h"

/* In a base as coarse as y4m's, the nearest tick could be that of the frame before. So only what
 * typing a time to the millisecond loses is made up for. */
int64_t range_video_time(const Input *input, int64_t microseconds)
{
    const int64_t ticks = av_rescale_q_rnd(microseconds - AV_TIME_BASE / 2000, AV_TIME_BASE_Q,
                                           input->video->time_base, AV_ROUND_UP);
    return av_sat_add64(input->first_frame->pts, FFMAX(ticks, 0));
}

static int64_t exact_end(const Input *input, const MediaRange *wanted)
{
    if (!wanted->duration)
        return INT64_MAX;
    const int64_t end = wanted->start + wanted->duration;
    const int64_t nearest = av_rescale_q(end, AV_TIME_BASE_Q, input->video->time_base);
    return FFMAX(av_sat_add64(input->first_frame->pts, nearest), range_video_time(input, end));
}

int range_open(Range *range, Input *input, const MediaRange *wanted)
{
    *range = (Range){
        .input = input,
        .from = range_video_time(input, wanted->start),
        .until = wanted->duration ? range_video_time(input, wanted->start + wanted->duration)
                                  : INT64_MAX,
        .end = exact_end(input, wanted),
        .frames_left = wanted->frames ? wanted->frames : INT64_MAX,
        .origin = AV_NOPTS_VALUE,
        .reached = INT64_MIN,
        .held = av_fifo_alloc2(16, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW),
        .joined = av_calloc(input->demuxer->nb_streams, sizeof(bool)),
        .streams = input->demuxer->nb_streams,
    };
    return range->held && range->joined ? 0 : AVERROR(ENOMEM);
}

void range_close(Range *range)
{
    AVPacket *packet;
    while (range->held && av_fifo_read(range->held, &packet, 1) >= 0)
        av_packet_free(&packet);
    av_fifo_freep2(&range->held);
    av_freep(&range->joined);
}

int64_t range_estimate_frames(const Range *range, int64_t first_number)
{
    const Input *input = range->input;
    const int64_t total = input_estimate_frames(input);
    int64_t frames =
        FFMIN(range->frames_left, total > first_number ? total - first_number : INT64_MAX);
    if (range->until < INT64_MAX)
        frames = FFMIN(
            frames, range_time_in(range, range->until - range->from, av_inv_q(input->frame_rate)));
    return frames < INT64_MAX ? frames : 0;
}

bool range_take_frame(Range *range, const AVFrame *frame)
{
    if (range->over)
        return false;
    if (frame && frame->pts < range->until && range->frames_left) {
        range->frames_left -= range->frames_left < INT64_MAX;
        range->reached = av_sat_add64(frame->pts, *compat_frame_duration((AVFrame *)frame));
        return true;
    }
    if (frame)
        range->reached = frame->pts;
    else if (range->frames_left)
        range->reached = range->until;
    range->over = true;
    return false;
}
