/* From one lossless audio codec to another, sample for sample. */
#include <string.h>

#include "src/media/recoder.h"

enum {
    PCM_FRAME_SAMPLES = 1024,
    MAX_JITTER_MS = 20, /* a timestamp that is later than this marks a real gap */
};

/* 8-bit samples are widened, since few containers take them. */
static enum AVSampleFormat packed_format(enum AVSampleFormat format)
{
    format = av_get_packed_sample_fmt(format);
    return format == AV_SAMPLE_FMT_U8 ? AV_SAMPLE_FMT_S16 : format;
}

static bool decodes_exactly(enum AVCodecID codec)
{
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec);
    if (!descriptor || codec == AV_CODEC_ID_TRUEHD) /* decoding drops its Atmos objects */
        return false;
    return av_get_exact_bits_per_sample(codec) > 0 || codec == AV_CODEC_ID_WAVPACK ||
           (descriptor->props & (AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY)) ==
               AV_CODEC_PROP_LOSSLESS;
}

const enum AVCodecID *recoder_audio_targets(const AVCodecParameters *source)
{
#define PCM(type) AV_CODEC_ID_PCM_##type##LE, AV_CODEC_ID_PCM_##type##BE
#define UP_TO_24_BITS                                                                              \
    AV_CODEC_ID_FLAC, AV_CODEC_ID_ALAC, AV_CODEC_ID_PCM_DVD, AV_CODEC_ID_PCM_BLURAY
    static const enum AVCodecID s16[] = {PCM(S16), UP_TO_24_BITS, AV_CODEC_ID_NONE};
    static const enum AVCodecID s24[] = {PCM(S24), UP_TO_24_BITS, AV_CODEC_ID_NONE};
    static const enum AVCodecID s32[] = {PCM(S32), AV_CODEC_ID_NONE};
    static const enum AVCodecID f32[] = {PCM(F32), AV_CODEC_ID_NONE};
    static const enum AVCodecID f64[] = {PCM(F64), AV_CODEC_ID_NONE};
#undef UP_TO_24_BITS
#undef PCM

    if (!decodes_exactly(source->codec_id))
        return NULL;
    switch (packed_format(source->format)) {
    case AV_SAMPLE_FMT_S16:
        return s16;
    case AV_SAMPLE_FMT_S32:
        return source->bits_per_raw_sample > 0 && source->bits_per_raw_sample <= 24 ? s24 : s32;
    case AV_SAMPLE_FMT_FLT:
        return f32;
    case AV_SAMPLE_FMT_DBL:
        return f64;
    default:
        return NULL;
    }
}

static uint8_t *sample_at(const AVFrame *frame, int channel, int index)
{
    const size_t size = av_get_bytes_per_sample(frame->format);
    if (av_sample_fmt_is_planar(frame->format))
        return frame->extended_data[channel] + size * index;
    return frame->data[0] + size * ((size_t)index * frame->ch_layout.nb_channels + channel);
}

static void repack(AVFrame *to, const AVFrame *from)
{
    const int size = av_get_bytes_per_sample(from->format);
    for (int channel = 0; channel < to->ch_layout.nb_channels; channel++) {
        for (int i = 0; i < from->nb_samples; i++) {
            const uint8_t *sample = sample_at(from, channel, i);
            if (size == 1)
                *(int16_t *)sample_at(to, channel, i) = (int16_t)((*sample - 128) * 256);
            else
                memcpy(sample_at(to, channel, i), sample, size);
        }
    }
}

/* NULL when memory runs out. */
static AVFrame *create_frame(const AVCodecContext *encoder, int sample_count)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return NULL;
    frame->format = encoder->sample_fmt;
    frame->sample_rate = encoder->sample_rate;
    frame->nb_samples = sample_count;
    if (av_channel_layout_copy(&frame->ch_layout, &encoder->ch_layout) < 0 ||
        av_frame_get_buffer(frame, 0) < 0)
        av_frame_free(&frame);
    return frame;
}

static int store(Recoder *recoder, const AVFrame *decoded)
{
    const AVCodecContext *encoder = recoder->encoder;
    if (decoded->sample_rate != encoder->sample_rate ||
        decoded->ch_layout.nb_channels != encoder->ch_layout.nb_channels ||
        packed_format(decoded->format) != packed_format(encoder->sample_fmt))
        return recoder_skip(recoder, AVERROR_INPUT_CHANGED);

    if (decoded->pts != AV_NOPTS_VALUE) {
        const int64_t start =
            av_sat_sub64(av_rescale_q(decoded->pts, recoder->source->time_base, encoder->time_base),
                         av_audio_fifo_size(recoder->samples));
        if (recoder->next_pts == AV_NOPTS_VALUE ||
            av_sat_sub64(start, recoder->next_pts) > encoder->sample_rate / 1000 * MAX_JITTER_MS)
            recoder->next_pts = start;
    }
    if (recoder->next_pts == AV_NOPTS_VALUE)
        recoder->next_pts = 0;

    AVFrame *frame = create_frame(encoder, decoded->nb_samples);
    if (!frame)
        return AVERROR(ENOMEM);
    repack(frame, decoded);
    const int ret =
        av_audio_fifo_write(recoder->samples, (void **)frame->extended_data, frame->nb_samples);
    av_frame_free(&frame);
    return ret;
}

static int decode(Recoder *recoder, const AVPacket *packet)
{
    AVFrame *frame = av_frame_alloc();
    int ret = frame ? avcodec_send_packet(recoder->decoder, packet) : AVERROR(ENOMEM);
    while (ret >= 0 && (ret = avcodec_receive_frame(recoder->decoder, frame)) >= 0)
        ret = store(recoder, frame);
    av_frame_free(&frame);
    return ret == AVERROR(EAGAIN) || ret == AVERROR_EOF ? 0 : recoder_skip(recoder, ret);
}

static int encode(Recoder *recoder, const AVFrame *frame, const PacketSink *sink)
{
    int ret = avcodec_send_frame(recoder->encoder, frame);
    while (ret >= 0 && (ret = avcodec_receive_packet(recoder->encoder, recoder->result)) >= 0) {
        ret = sink->write(sink->opaque, recoder->result);
        av_packet_unref(recoder->result);
    }
    return ret == AVERROR(EAGAIN) || ret == AVERROR_EOF ? 0 : ret;
}

static int encode_stored(Recoder *recoder, int sample_count, const PacketSink *sink)
{
    AVFrame *frame = create_frame(recoder->encoder, sample_count);
    if (!frame)
        return AVERROR(ENOMEM);
    frame->pts = recoder->next_pts;
    recoder->next_pts = av_sat_add64(recoder->next_pts, sample_count);
    int ret = av_audio_fifo_read(recoder->samples, (void **)frame->extended_data, sample_count);
    if (ret >= 0)
        ret = encode(recoder, frame, sink);
    av_frame_free(&frame);
    return ret;
}

static int convert(Recoder *recoder, AVPacket *packet, const PacketSink *sink)
{
    if (packet && !packet->size) /* it would end the stream */
        return 0;
    const int whole =
        recoder->encoder->frame_size ? recoder->encoder->frame_size : PCM_FRAME_SAMPLES;
    const int least = packet ? whole : 1;
    int ret = decode(recoder, packet);
    for (int left; ret >= 0 && (left = av_audio_fifo_size(recoder->samples)) >= least;)
        ret = encode_stored(recoder, FFMIN(left, whole), sink);
    return ret < 0 || packet ? ret : encode(recoder, NULL, sink);
}

int recoder_open_audio(Recoder *recoder)
{
    const AVCodecParameters *source = recoder->source->codecpar;
    AVCodecContext *encoder = recoder->encoder;
    encoder->sample_rate = source->sample_rate;
    encoder->time_base = (AVRational){1, source->sample_rate};
    encoder->sample_fmt = packed_format(source->format);
    if (encoder->sample_fmt == AV_SAMPLE_FMT_S32 && encoder->codec_id != AV_CODEC_ID_PCM_S32LE &&
        encoder->codec_id != AV_CODEC_ID_PCM_S32BE)
        encoder->bits_per_raw_sample = 24;
    if (encoder->codec_id == AV_CODEC_ID_ALAC)
        encoder->sample_fmt = av_get_planar_sample_fmt(encoder->sample_fmt);

    int ret = 0;
    if (source->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC && source->ch_layout.nb_channels <= 2)
        av_channel_layout_default(&encoder->ch_layout, source->ch_layout.nb_channels);
    else
        ret = av_channel_layout_copy(&encoder->ch_layout, &source->ch_layout);
    if (ret < 0 || (ret = avcodec_open2(encoder, NULL, NULL)) < 0)
        return ret;

    recoder->convert = convert;
    recoder->next_pts = AV_NOPTS_VALUE;
    recoder->samples = av_audio_fifo_alloc(encoder->sample_fmt, encoder->ch_layout.nb_channels, 1);
    return recoder->samples ? 0 : AVERROR(ENOMEM);
}
