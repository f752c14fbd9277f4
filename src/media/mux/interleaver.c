#include "src/media/mux/interleaver.h"

enum {
    MAX_BYTES_HELD = 64 << 20,
    PACKET_OVERHEAD = 512, /* the structure, its padding and the allocator's share */
    MAX_WAIT_FOR_AUDIO = 3 * AV_TIME_BASE / 2, /* cameras store audio in runs of up to a second */
};

int interleaver_open(Interleaver *interleaver, const AVFormatContext *muxer, const AVStream *video)
{
    interleaver->muxer = muxer;
    interleaver->video = video;
    if (!(interleaver->queues = av_calloc(muxer->nb_streams, sizeof(AVFifo *))))
        return AVERROR(ENOMEM);
    for (unsigned i = 0; i < muxer->nb_streams; i++) {
        AVFifo *queue = av_fifo_alloc2(1, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW);
        if (!(interleaver->queues[i] = queue))
            return AVERROR(ENOMEM);
        av_fifo_auto_grow_limit(queue, SIZE_MAX);
    }
    return 0;
}

void interleaver_close(Interleaver *interleaver)
{
    for (unsigned i = 0; interleaver->queues && i < interleaver->muxer->nb_streams; i++) {
        AVPacket *packet;
        while (interleaver->queues[i] && av_fifo_read(interleaver->queues[i], &packet, 1) >= 0)
            av_packet_free(&packet);
        av_fifo_freep2(&interleaver->queues[i]);
    }
    av_freep(&interleaver->queues);
}

static size_t cost(const AVPacket *packet)
{
    return (size_t)packet->size + PACKET_OVERHEAD;
}

/* In microseconds, and lowest of all for a packet without a time, such as cover art. */
static int64_t time_of(const AVPacket *packet)
{
    const int64_t time = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    return av_rescale_q_rnd(time, packet->time_base, AV_TIME_BASE_Q,
                            AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX);
}

int interleaver_add(Interleaver *interleaver, AVPacket *packet)
{
    int ret = av_packet_make_refcounted(packet);
    if (ret < 0)
        return ret;
    AVPacket *held = av_packet_alloc();
    if (!held)
        return AVERROR(ENOMEM);
    if ((ret = av_fifo_write(interleaver->queues[packet->stream_index], &held, 1)) < 0) {
        av_packet_free(&held);
        return ret;
    }
    av_packet_move_ref(held, packet);
    interleaver->bytes_held += cost(held);
    if (held->stream_index == interleaver->video->index)
        interleaver->newest_video = time_of(held);
    return 0;
}

const AVPacket *interleaver_peek(const Interleaver *interleaver, unsigned stream_index)
{
    AVPacket *packet;
    return av_fifo_peek(interleaver->queues[stream_index], &packet, 1, 0) < 0 ? NULL : packet;
}

bool interleaver_is_ready(const Interleaver *interleaver)
{
    if (interleaver->bytes_held > MAX_BYTES_HELD)
        return true;
    const AVPacket *video = interleaver_peek(interleaver, interleaver->video->index);
    if (!video)
        return false;
    if (av_sat_sub64(interleaver->newest_video, time_of(video)) > MAX_WAIT_FOR_AUDIO)
        return true;
    for (unsigned i = 0; i < interleaver->muxer->nb_streams; i++)
        if (interleaver->muxer->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
            !interleaver_peek(interleaver, i))
            return false;
    return true;
}

AVPacket *interleaver_take(Interleaver *interleaver)
{
    const AVPacket *earliest = NULL;
    for (unsigned i = 0; i < interleaver->muxer->nb_streams; i++) {
        const AVPacket *next = interleaver_peek(interleaver, i);
        if (next && (!earliest || time_of(next) < time_of(earliest)))
            earliest = next;
    }
    AVPacket *packet;
    if (!earliest || av_fifo_read(interleaver->queues[earliest->stream_index], &packet, 1) < 0)
        return NULL;
    interleaver->bytes_held -= cost(packet);
    return packet;
}
