/* The same coded data in other wrapping: start codes for H.264 and HEVC, no headers for AAC. */
#include "src/media/streams/recoder.h"

static int convert(Recoder *recoder, AVPacket *packet, const PacketSink *sink)
{
    if (packet && !packet->size) /* it would end the stream */
        return 0;
    int ret = av_bsf_send_packet(recoder->filter, packet);
    while (ret >= 0 && (ret = av_bsf_receive_packet(recoder->filter, recoder->result)) >= 0) {
        /* The header is written, and a muxer that tried to amend it on a pipe would spoil it. */
        av_packet_free_side_data(recoder->result);
        ret = sink->write(sink->opaque, recoder->result);
        av_packet_unref(recoder->result);
        if (ret < 0)
            return ret;
    }
    return ret == AVERROR(EAGAIN) || ret == AVERROR_EOF ? 0 : recoder_skip(recoder, ret);
}

/* AAC from a broadcast describes itself in every packet. This is the same for a header. */
static int describe_aac(AVCodecParameters *audio)
{
    static const int rates[] = {96000, 88200, 64000, 48000, 44100, 32000,
                                24000, 22050, 16000, 12000, 11025, 8000};
    enum {
        LOW_COMPLEXITY = 1,
        HIGH_EFFICIENCY = 4,
        PARAMETRIC_STEREO = 28
    }; /* profiles */

    const bool doubled = audio->profile == HIGH_EFFICIENCY || audio->profile == PARAMETRIC_STEREO;
    const int type = (doubled || audio->profile < 0 ? LOW_COMPLEXITY : audio->profile) + 1;
    const int channels =
        audio->profile == PARAMETRIC_STEREO ? 1 : FFMIN(audio->ch_layout.nb_channels, 7);

    for (int i = 0; i < (int)FF_ARRAY_ELEMS(rates); i++) {
        if (rates[i] << doubled != audio->sample_rate)
            continue;
        av_freep(&audio->extradata);
        if (!(audio->extradata = av_mallocz(2 + AV_INPUT_BUFFER_PADDING_SIZE)))
            return AVERROR(ENOMEM);
        audio->extradata[0] = (uint8_t)(type << 3 | i >> 1);
        audio->extradata[1] = (uint8_t)(i << 7 | channels << 3);
        audio->extradata_size = 2;
    }
    return 0;
}

static const char *filter_for(enum AVCodecID codec)
{
    switch (codec) {
    case AV_CODEC_ID_H264:
        return "h264_mp4toannexb";
    case AV_CODEC_ID_HEVC:
        return "hevc_mp4toannexb";
    case AV_CODEC_ID_AAC:
        return "aac_adtstoasc";
    default:
        return NULL;
    }
}

int recoder_open_framing(Recoder *recoder)
{
    const AVCodecParameters *source = recoder->source->codecpar;
    const char *name = filter_for(source->codec_id);
    int ret = name ? av_bsf_list_parse_str(name, &recoder->filter) : AVERROR(ENOSYS);
    if (ret < 0 || (ret = avcodec_parameters_copy(recoder->filter->par_in, source)) < 0)
        return ret;
    recoder->filter->time_base_in = recoder->time_base = recoder->source->time_base;
    recoder->filter->par_in->codec_tag = 0;
    recoder->convert = convert;
    if ((ret = av_bsf_init(recoder->filter)) < 0 ||
        (ret = avcodec_parameters_copy(recoder->parameters, recoder->filter->par_out)) < 0)
        return ret;
    return source->codec_id == AV_CODEC_ID_AAC ? describe_aac(recoder->parameters) : 0;
}
