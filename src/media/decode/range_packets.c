/* Cuts the streams that are copied. */
#include "src/media/decode/range.h"

#include <libavutil/intreadwrite.h>

#include "src/media/common/raw_sound.h"

enum {
    MAX_INTERLEAVE = 10 * AV_TIME_BASE, /* the farthest that muxers store sound from its picture */
};

static const AVStream *stream_of(const Range *range, const AVPacket *packet)
{
    return range->input->demuxer->streams[packet->stream_index];
}

/* Video goes by the order of decoding, so that no picture loses one that it leans on. */
static int64_t time_of(const AVPacket *packet, const AVStream *stream)
{
    if (stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return AV_NOPTS_VALUE;
    const bool video = stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    return packet->pts == AV_NOPTS_VALUE || (video && packet->dts != AV_NOPTS_VALUE) ? packet->dts
                                                                                     : packet->pts;
}

int range_add_packet(Range *range, AVPacket *packet)
{
    const AVStream *stream = stream_of(range, packet);
    const int64_t time = time_of(packet, stream);
    if (range_has_start(range) && time != AV_NOPTS_VALUE &&
        av_sat_add64(time, packet->duration) < range_time_in(range, range->from, stream->time_base))
        return 0;

    AVPacket *held = av_packet_alloc();
    const int ret = held ? av_fifo_write(range->held, &held, 1) : AVERROR(ENOMEM);
    if (ret < 0)
        av_packet_free(&held);
    else
        av_packet_move_ref(held, packet);
    return ret;
}

/* A sample of data holds until the next. GoPro's are readings that are spread over their time. */
static bool is_a_state(const AVCodecParameters *stream)
{
    return stream->codec_type == AVMEDIA_TYPE_SUBTITLE ||
           (stream->codec_type == AVMEDIA_TYPE_DATA &&
            stream->codec_tag != MKTAG('g', 'p', 'm', 'd'));
}

/* QuickTime's timecode is the number of the frame at which the sample starts. */
static void advance_timecode(AVPacket *packet, const AVStream *stream, int64_t time)
{
    if (stream->codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd') && packet->size == 4 &&
        stream->avg_frame_rate.num > 0 && av_packet_make_writable(packet) >= 0)
        AV_WB32(packet->data,
                AV_RB32(packet->data) +
                    av_rescale_q(time, stream->time_base, av_inv_q(stream->avg_frame_rate)));
}

/* States and uncompressed sound can be cut anywhere. Returns whether anything is left. */
static bool shorten(AVPacket *packet, const AVStream *stream, int64_t start, int64_t end)
{
    const AVCodecParameters *parameters = stream->codecpar;
    const int bytes = recoder_sample_bytes(parameters);
    if (packet->pts == AV_NOPTS_VALUE || packet->duration <= 0 ||
        !(bytes || is_a_state(parameters)))
        return time_of(packet, stream) >= start;

    const int64_t head = FFMAX(av_sat_sub64(start, packet->pts), 0);
    const int64_t tail = FFMIN(av_sat_sub64(end, packet->pts), packet->duration);
    if (tail <= head)
        return false;
    if (bytes) {
        const int64_t samples = packet->size / bytes;
        const int64_t first = av_rescale(head, samples, packet->duration);
        packet->data += first * bytes;
        packet->size = (int)(av_rescale(tail, samples, packet->duration) - first) * bytes;
    }
    advance_timecode(packet, stream, head);
    packet->pts = packet->dts = packet->pts + head;
    packet->duration = tail - head;
    return packet->size > 0;
}

typedef enum Fate {
    FATE_KEPT,
    FATE_DROPPED,
    FATE_UNKNOWN,
} Fate;

static Fate cut_packet(const Range *range, AVPacket *packet)
{
    const AVStream *stream = stream_of(range, packet);
    const int64_t time = time_of(packet, stream);
    if (time == AV_NOPTS_VALUE || (unsigned)packet->stream_index >= range->streams)
        return FATE_KEPT;

    const int64_t start = range_time_in(range, range->origin, stream->time_base);
    const int64_t end =
        range_has_end(range) ? range_time_in(range, range->reached, stream->time_base) : INT64_MAX;
    if (!range->over && av_sat_add64(time, FFMAX(packet->duration, 1)) > end)
        return FATE_UNKNOWN;
    if (time >= end || !shorten(packet, stream, start, end))
        return FATE_DROPPED;
    if (start == AV_NOPTS_VALUE)
        return FATE_KEPT;

    bool *joined = &range->joined[packet->stream_index];
    *joined |=
        packet->flags & AV_PKT_FLAG_KEY || stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO;
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts -= start;
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts -= start;
    return *joined ? FATE_KEPT : FATE_DROPPED;
}

/* Whether a packet of this stream is among the last `count` that were put back. */
static bool is_blocked(const Range *range, int stream_index, size_t count)
{
    const size_t size = av_fifo_can_read(range->held);
    AVPacket *packet;
    for (size_t i = 1; i <= count && av_fifo_peek(range->held, &packet, 1, size - i) >= 0; i++)
        if (packet->stream_index == stream_index)
            return true;
    return false;
}

int range_release_packets(Range *range, int (*each)(void *opaque, AVPacket *packet), void *opaque)
{
    AVPacket *packet;
    size_t left = av_fifo_can_read(range->held), put_back = 0;
    int ret = 0;
    while (ret >= 0 && left-- && (ret = av_fifo_read(range->held, &packet, 1)) >= 0) {
        const Fate fate = is_blocked(range, packet->stream_index, put_back)
                              ? FATE_UNKNOWN
                              : cut_packet(range, packet);
        if (fate == FATE_UNKNOWN && (ret = av_fifo_write(range->held, &packet, 1)) >= 0) {
            put_back++;
            continue;
        }
        if (fate == FATE_KEPT)
            ret = each(opaque, packet);
        av_packet_free(&packet);
    }
    return ret;
}

bool range_is_passed(const Range *range, const AVPacket *packet)
{
    const AVStream *stream = stream_of(range, packet);
    const int64_t time = range_rescale(time_of(packet, stream), stream->time_base, AV_TIME_BASE_Q);
    return stream == range->input->video &&
           time >
               av_sat_add64(range_time_in(range, range->reached, AV_TIME_BASE_Q), MAX_INTERLEAVE);
}
