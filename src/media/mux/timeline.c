#include "src/media/mux/timeline.h"

#include "src/media/common/compat.h"
#include "src/media/common/container.h"

enum {
    /* MPEG systems send each packet up to this long before its time, on a clock that starts at 0.
     */
    TRANSPORT_LEAD = 7 * AV_TIME_BASE / 10,
    OPUS_SAMPLE_RATE = 48000,
};

void timeline_prepare(Timeline *timeline, AVFormatContext *muxer, const AVFormatContext *demuxer)
{
    const AVOutputFormat *container = muxer->oformat;
    timeline->starts_anywhere =
        demuxer->iformat->flags & AVFMT_TS_DISCONT && !container_is_mpeg_system(container);
    if (container_is_mpeg_system(container))
        muxer->max_delay = TRANSPORT_LEAD;
    if (container_is_matroska_family(container) || container_has_fixed_rate(container))
        muxer->avoid_negative_ts = AVFMT_AVOID_NEG_TS_DISABLED;
}

static int64_t microseconds(int64_t time, const AVPacket *packet)
{
    return av_rescale_q(time, packet->time_base, AV_TIME_BASE_Q);
}

/* Matroska stores this once, and readers subtract it from each of the stream's times. */
static int64_t codec_delay(const Timeline *timeline, const AVOutputFormat *container,
                           const AVStream *stream, AVRational base)
{
    const AVCodecParameters *audio = stream->codecpar;
    if (!container_is_matroska_family(container) || audio->sample_rate <= 0)
        return 0;
    const bool opus = audio->codec_id == AV_CODEC_ID_OPUS;
    if (!opus && !COMPAT_MATROSKA_ADDS_CODEC_DELAY && !timeline->keeps_delays)
        return 0;
    return av_rescale_q(audio->initial_padding,
                        (AVRational){1, opus ? OPUS_SAMPLE_RATE : audio->sample_rate}, base);
}

/* The time that the container will store for a packet, and that must not be negative. */
static int64_t stored_time(const Timeline *timeline, const AVOutputFormat *container,
                           const AVStream *stream, const AVPacket *packet)
{
    if (container_is_matroska_family(container) || packet->dts == AV_NOPTS_VALUE)
        return microseconds(
            av_sat_add64(packet->pts, codec_delay(timeline, container, stream, packet->time_base)),
            packet);
    return microseconds(packet->dts, packet);
}

void timeline_anchor(Timeline *timeline, const Interleaver *waiting)
{
    const AVOutputFormat *container = waiting->muxer->oformat;
    int64_t first_shown = INT64_MAX, first_stored = INT64_MAX;

    for (unsigned i = 0; i < waiting->muxer->nb_streams; i++) {
        const AVStream *stream = waiting->muxer->streams[i];
        const AVPacket *packet = interleaver_peek(waiting, i);
        if (!packet || packet->pts == AV_NOPTS_VALUE ||
            stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
            continue;
        if (stream == waiting->video && container_has_fixed_rate(container)) {
            timeline->shift = av_sat_sub64(0, microseconds(packet->pts, packet));
            return;
        }
        first_shown = FFMIN(first_shown, microseconds(packet->pts, packet));
        first_stored = FFMIN(first_stored, stored_time(timeline, container, stream, packet));
    }
    if (first_shown == INT64_MAX)
        return;

    if (timeline->starts_anywhere)
        timeline->shift = av_sat_sub64(0, first_shown);
    const AVPacket *picture = interleaver_peek(waiting, waiting->video->index);
    if (container_hides_early_packets(container) && picture) {
        timeline->shift =
            FFMAX(timeline->shift, av_sat_sub64(0, microseconds(picture->pts, picture)));
    } else if (!container_hides_early_packets(container)) {
        const int64_t lowest = container_is_transport_stream(container) ? TRANSPORT_LEAD : 0;
        timeline->shift = FFMAX(timeline->shift, av_sat_sub64(lowest, first_stored));
    }
}

void timeline_apply(const Timeline *timeline, const AVFormatContext *muxer, AVPacket *packet)
{
    const AVStream *stream = muxer->streams[packet->stream_index];
    /* In the finer of the two bases, neither the shift nor a count of samples is rounded. */
    if (av_cmp_q(stream->time_base, packet->time_base) < 0) {
        av_packet_rescale_ts(packet, packet->time_base, stream->time_base);
        packet->time_base = stream->time_base;
    }
    int64_t shift = av_rescale_q(timeline->shift, AV_TIME_BASE_Q, packet->time_base);
    if (!COMPAT_MATROSKA_ADDS_CODEC_DELAY)
        shift =
            av_sat_add64(shift, codec_delay(timeline, muxer->oformat, stream, packet->time_base));
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts = av_sat_add64(packet->pts, shift);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts = av_sat_add64(packet->dts, shift);
}
