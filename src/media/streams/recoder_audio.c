/* From one audio codec to another: sample for sample if both are lossless, and at the same rate. */
#include <libavutil/avstring.h>
#include <libswresample/swresample.h>

#include "src/media/common/report.h"
#include "src/media/streams/recoder.h"

enum {
    PCM_FRAME_SAMPLES = 1024,
    MAX_JITTER_MS = 20, /* a timestamp that is later than this marks a real gap */
};

static bool decodes_exactly(enum AVCodecID codec)
{
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec);
    if (!descriptor || codec == AV_CODEC_ID_TRUEHD) /* decoding drops its Atmos objects */
        return false;
    return av_get_exact_bits_per_sample(codec) > 0 || codec == AV_CODEC_ID_WAVPACK ||
           (descriptor->props & (AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY)) ==
               AV_CODEC_PROP_LOSSLESS;
}

static const enum AVCodecID *exact_codecs(const AVCodecParameters *source)
{
#define PCM(type) AV_CODEC_ID_PCM_##type##LE, AV_CODEC_ID_PCM_##type##BE
#define UP_TO_24_BITS                                                                              \
    AV_CODEC_ID_FLAC, AV_CODEC_ID_ALAC, AV_CODEC_ID_PCM_DVD, AV_CODEC_ID_PCM_BLURAY
    static const enum AVCodecID s16[] = {PCM(S16), UP_TO_24_BITS, AV_CODEC_ID_NONE};
    static const enum AVCodecID s24[] = {PCM(S24), UP_TO_24_BITS, AV_CODEC_ID_NONE};
    static const enum AVCodecID s32[] = {PCM(S32), AV_CODEC_ID_NONE};
    static const enum AVCodecID f32[] = {PCM(F32), AV_CODEC_ID_NONE};
    static const enum AVCodecID f64[] = {PCM(F64), AV_CODEC_ID_NONE};
    static const enum AVCodecID none[] = {AV_CODEC_ID_NONE};
#undef UP_TO_24_BITS
#undef PCM

    switch (decodes_exactly(source->codec_id) ? av_get_packed_sample_fmt(source->format)
                                              : AV_SAMPLE_FMT_NONE) {
    case AV_SAMPLE_FMT_U8: /* few containers take it */
    case AV_SAMPLE_FMT_S16:
        return s16;
    case AV_SAMPLE_FMT_S32:
        return source->bits_per_raw_sample > 0 && source->bits_per_raw_sample <= 24 ? s24 : s32;
    case AV_SAMPLE_FMT_FLT:
        return f32;
    case AV_SAMPLE_FMT_DBL:
        return f64;
    default:
        return none;
    }
}

/* The exact codecs; then the others at the same rate, at two usual ones, and as stereo from mono.
 */
bool recoder_audio_form(const AVCodecParameters *source, int index, RecoderForm *form)
{
    static const enum AVCodecID others[] = {
        AV_CODEC_ID_AAC, AV_CODEC_ID_OPUS, AV_CODEC_ID_AC3,       AV_CODEC_ID_VORBIS,
        AV_CODEC_ID_MP3, AV_CODEC_ID_MP2,  AV_CODEC_ID_PCM_S24LE, AV_CODEC_ID_PCM_S16LE};
    const int rates[] = {source->sample_rate, 48000, 44100};
    const int channels = source->ch_layout.nb_channels;
    for (const enum AVCodecID *codec = exact_codecs(source); *codec; codec++, index--) {
        if (!index) {
            *form = (RecoderForm){*codec, source->sample_rate, channels, true};
            return true;
        }
    }
    const int codec_count = FF_ARRAY_ELEMS(others), rate_count = FF_ARRAY_ELEMS(rates);
    const int round = index / (codec_count * rate_count);
    *form = (RecoderForm){others[index / rate_count % codec_count], rates[index % rate_count],
                          round ? 2 : channels, false};
    return round < (channels == 1 ? 2 : 1);
}

/* NULL when memory runs out. Without a count of samples, it gets no buffer. */
static AVFrame *create_frame(const AVCodecContext *encoder, int sample_count)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return NULL;
    frame->format = encoder->sample_fmt;
    frame->sample_rate = encoder->sample_rate;
    frame->nb_samples = sample_count;
    if (av_channel_layout_copy(&frame->ch_layout, &encoder->ch_layout) < 0 ||
        (sample_count && av_frame_get_buffer(frame, 0) < 0))
        av_frame_free(&frame);
    return frame;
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

/* A frame that is longer than what is stored ends in silence. */
static int encode_stored(Recoder *recoder, int sample_count, const PacketSink *sink)
{
    AVFrame *frame = create_frame(recoder->encoder, sample_count);
    if (!frame)
        return AVERROR(ENOMEM);
    frame->pts = recoder->next_pts;
    recoder->next_pts = av_sat_add64(recoder->next_pts, sample_count);
    int ret = av_samples_set_silence(frame->extended_data, 0, sample_count,
                                     frame->ch_layout.nb_channels, frame->format);
    if (ret >= 0 && (ret = av_audio_fifo_read(recoder->samples, (void **)frame->extended_data,
                                              sample_count)) >= 0)
        ret = encode(recoder, frame, sink);
    av_frame_free(&frame);
    return ret;
}

/* Until fewer samples than `least` are stored. */
static int encode_all(Recoder *recoder, int least, const PacketSink *sink)
{
    const int whole =
        recoder->encoder->frame_size ? recoder->encoder->frame_size : PCM_FRAME_SAMPLES;
    int ret = 0;
    for (int left; ret >= 0 && (left = av_audio_fifo_size(recoder->samples)) >= least;)
        ret = encode_stored(recoder, FFMIN(left, whole), sink);
    return ret;
}

/* NULL takes what the resampler still holds. */
static int store(Recoder *recoder, const AVFrame *decoded)
{
    AVFrame *frame = create_frame(recoder->encoder, 0);
    int ret = frame ? swr_convert_frame(recoder->resampler, frame, decoded) : AVERROR(ENOMEM);
    if (ret >= 0 && frame->nb_samples)
        ret =
            av_audio_fifo_write(recoder->samples, (void **)frame->extended_data, frame->nb_samples);
    av_frame_free(&frame);
    return ret;
}

static int follow_time(Recoder *recoder, int64_t pts, const PacketSink *sink)
{
    const AVCodecContext *encoder = recoder->encoder;
    const int stored = av_audio_fifo_size(recoder->samples);
    const int64_t time = pts == AV_NOPTS_VALUE
                             ? 0
                             : av_rescale_q(pts, recoder->source->time_base, encoder->time_base);
    int ret = 0;
    if (recoder->next_pts == AV_NOPTS_VALUE) {
        recoder->next_pts = time;
    } else if (pts != AV_NOPTS_VALUE && av_sat_sub64(time, recoder->next_pts + stored) >
                                            encoder->sample_rate / 1000 * MAX_JITTER_MS) {
        if (stored)
            ret = encode_stored(recoder, FFMAX(encoder->frame_size, stored), sink);
        recoder->next_pts = FFMAX(recoder->next_pts, time);
    }
    return ret;
}

/* Channels that have no names stay in their order. A broadcast changes its channels as it likes. */
static int take_frame(Recoder *recoder, AVFrame *frame, const PacketSink *sink)
{
    const AVChannelLayout *wanted = &recoder->encoder->ch_layout;
    const int channels = frame->ch_layout.nb_channels;
    int ret = 0;
    if (channels == wanted->nb_channels &&
        (!recoder->lossy || frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC))
        ret = av_channel_layout_copy(&frame->ch_layout, wanted);
    if (channels > wanted->nb_channels && !recoder->told_of_mixing)
        report(MEDIA_WARNING, recoder->name,
               "stream %d grows to %d channels, which are mixed down to its first %d",
               recoder->source->index, channels, wanted->nb_channels);
    recoder->told_of_mixing |= channels > wanted->nb_channels;
    if (ret < 0 || (ret = follow_time(recoder, frame->pts, sink)) < 0)
        return ret;
    if ((ret = store(recoder, frame)) == AVERROR_INPUT_CHANGED) {
        swr_close(recoder->resampler);
        ret = store(recoder, frame);
    }
    return ret < 0 ? ret : encode_all(recoder, FFMAX(recoder->encoder->frame_size, 1), sink);
}

static int drain(Recoder *recoder, const PacketSink *sink)
{
    int ret = swr_is_initialized(recoder->resampler) ? store(recoder, NULL) : 0;
    if (ret >= 0)
        ret = encode_all(recoder, 1, sink);
    return ret < 0 ? ret : encode(recoder, NULL, sink);
}

static int convert(Recoder *recoder, AVPacket *packet, const PacketSink *sink)
{
    if (packet && !packet->size) /* it would end the stream */
        return 0;
    AVFrame *frame = av_frame_alloc();
    int decoded = frame ? avcodec_send_packet(recoder->decoder, packet) : AVERROR(ENOMEM), ret = 0;
    while (ret >= 0 && decoded >= 0 &&
           (decoded = avcodec_receive_frame(recoder->decoder, frame)) >= 0)
        ret = take_frame(recoder, frame, sink);
    av_frame_free(&frame);
    if (ret >= 0 && decoded != AVERROR(EAGAIN) && decoded != AVERROR_EOF)
        ret = recoder_skip(recoder, decoded);
    return ret < 0 || packet ? ret : drain(recoder, sink);
}

static enum AVSampleFormat sample_format(const AVCodecParameters *source, const RecoderForm *form)
{
    const enum AVSampleFormat own = av_get_packed_sample_fmt(source->format);
    const enum AVSampleFormat wide = own == AV_SAMPLE_FMT_U8 ? AV_SAMPLE_FMT_S16 : own;
    if (form->exact)
        return form->codec == AV_CODEC_ID_ALAC ? av_get_planar_sample_fmt(wide) : wide;
    switch (form->codec) {
    case AV_CODEC_ID_OPUS:
        return AV_SAMPLE_FMT_FLT;
    case AV_CODEC_ID_PCM_S24LE:
        return AV_SAMPLE_FMT_S32;
    case AV_CODEC_ID_PCM_S16LE:
    case AV_CODEC_ID_MP2:
        return AV_SAMPLE_FMT_S16;
    default:
        return AV_SAMPLE_FMT_FLTP;
    }
}

/* Well above the rates at which each is held to be transparent. */
static int64_t bit_rate(const RecoderForm *form)
{
    const int64_t kilobits = form->codec == AV_CODEC_ID_AC3   ? FFMIN(192 * form->channels, 640)
                             : form->codec == AV_CODEC_ID_MP2 ? 192 * form->channels
                             : form->codec == AV_CODEC_ID_MP3 ? 160 * form->channels
                                                              : 128 * form->channels;
    return 1000 * (form->codec == AV_CODEC_ID_AC3 && kilobits == 576 ? 640 : kilobits);
}

int recoder_open_audio(Recoder *recoder, const RecoderForm *form)
{
    const AVCodecParameters *source = recoder->source->codecpar;
    AVCodecContext *encoder = recoder->encoder;
    const bool raw = av_get_exact_bits_per_sample(form->codec);
    recoder->lossy = !form->exact && !raw;
    encoder->sample_rate = form->sample_rate;
    encoder->time_base = (AVRational){1, form->sample_rate};
    encoder->sample_fmt = sample_format(source, form);
    if (av_get_packed_sample_fmt(encoder->sample_fmt) == AV_SAMPLE_FMT_S32 &&
        av_get_exact_bits_per_sample(form->codec) != 32)
        encoder->bits_per_raw_sample = 24;
    if (recoder->lossy) {
        encoder->bit_rate = bit_rate(form);
        encoder->flags |= recoder->wants_header ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
    }

    int ret = 0;
    if (recoder->lossy || form->channels != source->ch_layout.nb_channels ||
        (source->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC && form->channels <= 2))
        av_channel_layout_default(&encoder->ch_layout, form->channels);
    else
        ret = av_channel_layout_copy(&encoder->ch_layout, &source->ch_layout);
    if (ret < 0 || (ret = avcodec_open2(encoder, NULL, NULL)) < 0)
        return ret;

    recoder->convert = convert;
    recoder->next_pts = AV_NOPTS_VALUE;
    recoder->resampler = swr_alloc();
    recoder->samples = av_audio_fifo_alloc(encoder->sample_fmt, form->channels, 1);
    return recoder->samples && recoder->resampler ? 0 : AVERROR(ENOMEM);
}
