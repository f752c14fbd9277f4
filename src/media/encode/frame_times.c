#include "src/media/encode/frame_times.h"

#include <libavutil/avutil.h>

int frame_times_open(FrameTimes *times)
{
    *times = (FrameTimes){av_fifo_alloc2(64, sizeof(FrameNote), AV_FIFO_FLAG_AUTO_GROW), 0};
    if (!times->notes)
        return AVERROR(ENOMEM);
    /* A few encoders keep every frame until the last. */
    av_fifo_auto_grow_limit(times->notes, INT_MAX / sizeof(FrameNote));
    return 0;
}

static void forget_oldest(FrameTimes *times)
{
    FrameNote note;
    if (av_fifo_read(times->notes, &note, 1) >= 0)
        av_buffer_unref(&note.riders);
    times->oldest++;
}

void frame_times_close(FrameTimes *times)
{
    while (times->notes && av_fifo_can_read(times->notes))
        forget_oldest(times);
    av_fifo_freep2(&times->notes);
}

int64_t frame_times_count(const FrameTimes *times)
{
    return times->oldest + (int64_t)av_fifo_can_read(times->notes);
}

int64_t frame_times_add(FrameTimes *times, FrameNote note)
{
    const int64_t number = frame_times_count(times);
    if (note.riders && !(note.riders = av_buffer_ref(note.riders)))
        return AVERROR(ENOMEM);
    const int ret = av_fifo_write(times->notes, &note, 1);
    if (ret < 0)
        av_buffer_unref(&note.riders);
    return ret < 0 ? ret : number;
}

FrameNote frame_times_note(const FrameTimes *times, const AVPacket *packet)
{
    FrameNote note;
    const int64_t offset = packet->pts == AV_NOPTS_VALUE ? 0 : packet->pts - times->oldest;
    return offset < 0 || av_fifo_peek(times->notes, &note, 1, offset) < 0 ? (FrameNote){0} : note;
}

/* With reordering, decoding starts some frames before frame 0; their times are extrapolated. */
static int look_up(const FrameTimes *times, int64_t number, TimeSpan *span)
{
    const int64_t offset = av_sat_sub64(number, times->oldest);
    const int64_t last = (int64_t)av_fifo_can_read(times->notes) - 1;
    const int64_t nearest = FFMAX(FFMIN(offset, last), 0);
    FrameNote note;
    const int ret = av_fifo_peek(times->notes, &note, 1, nearest);
    if (ret >= 0) {
        *span = note.span;
        const int64_t frames = av_clip64(offset - nearest, INT16_MIN, INT16_MAX);
        span->start = av_sat_add64(span->start, frames * FFMIN(span->duration, INT32_MAX));
    }
    return ret;
}

int frame_times_restore(FrameTimes *times, AVPacket *packet)
{
    const int64_t pts = packet->pts == AV_NOPTS_VALUE ? times->oldest : packet->pts;
    const int64_t dts = packet->dts == AV_NOPTS_VALUE ? pts : packet->dts;
    TimeSpan shown, decoded;
    int ret;
    if ((ret = look_up(times, pts, &shown)) < 0 || (ret = look_up(times, dts, &decoded)) < 0)
        return ret;
    packet->pts = shown.start;
    packet->dts = decoded.start;
    packet->duration = shown.duration;

    while (times->oldest < dts && av_fifo_can_read(times->notes) > 1)
        forget_oldest(times);
    return 0;
}
