/* From one kind of text subtitle to another. libav passes each cue along as a line of ASS. */
#include <string.h>

#include "src/media/common/report.h"
#include "src/media/streams/recoder.h"

enum {
    MAX_CUE_BYTES = 64 << 10,
};

bool recoder_text_form(const AVCodecParameters *source, int index, RecoderForm *form)
{
    static const enum AVCodecID targets[] = {AV_CODEC_ID_SUBRIP, AV_CODEC_ID_WEBVTT,
                                             AV_CODEC_ID_MOV_TEXT, AV_CODEC_ID_TEXT};
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(source->codec_id);
    /* Closed captions count as text, but their cues are not timed by their packets. */
    if (!descriptor || !(descriptor->props & AV_CODEC_PROP_TEXT_SUB) ||
        source->codec_id == AV_CODEC_ID_EIA_608 || index >= (int)FF_ARRAY_ELEMS(targets))
        return false;
    *form = (RecoderForm){.codec = targets[index]};
    return true;
}

void recoder_name_lost_styling(Recoder *recoder)
{
    if (!recoder->told_of_styling)
        report(MEDIA_WARNING, recoder->name,
               "dropping the subtitle styling of stream %d that %s cannot hold; .mkv keeps it",
               recoder->source->index, avcodec_get_name(recoder->encoder->codec_id));
    recoder->told_of_styling = true;
}

static bool loses_styling(enum AVCodecID target, const AVPacket *packet, const char *line)
{
    if (av_packet_get_side_data(packet, AV_PKT_DATA_WEBVTT_SETTINGS, NULL) ||
        av_packet_get_side_data(packet, AV_PKT_DATA_SUBTITLE_POSITION, NULL))
        return true;
    switch (target) {
    case AV_CODEC_ID_MOV_TEXT:
        return strstr(line, "{\\an");
    case AV_CODEC_ID_WEBVTT:
        return strstr(line, "{\\an") || strstr(line, "{\\c") || strstr(line, "{\\f");
    case AV_CODEC_ID_TEXT:
        return strstr(line, "{\\");
    default:
        return false;
    }
}

static int write_cue(Recoder *recoder, const AVPacket *packet, AVSubtitle *cue,
                     const PacketSink *sink)
{
    for (unsigned i = 0; i < cue->num_rects; i++)
        if (cue->rects[i]->ass &&
            loses_styling(recoder->encoder->codec_id, packet, cue->rects[i]->ass))
            recoder_name_lost_styling(recoder);

    uint8_t text[MAX_CUE_BYTES];
    cue->start_display_time = 0;
    const int size = avcodec_encode_subtitle(recoder->encoder, text, sizeof(text), cue);
    if (size <= 0)
        return size ? recoder_skip(recoder, size) : 0;

    AVPacket *result = recoder->result;
    int ret = av_new_packet(result, size);
    if (ret < 0)
        return ret;
    memcpy(result->data, text, size);
    result->pts = result->dts = packet->pts;
    result->duration = packet->duration;
    result->flags = AV_PKT_FLAG_KEY;
    ret = sink->write(sink->opaque, result);
    av_packet_unref(result);
    return ret;
}

static int convert(Recoder *recoder, AVPacket *packet, const PacketSink *sink)
{
    /* QuickTime clears the screen with a cue that has only its two bytes of length. */
    const int empty_size = recoder->decoder->codec_id == AV_CODEC_ID_MOV_TEXT ? 2 : 0;
    if (!packet || packet->size <= empty_size)
        return 0;

    AVSubtitle cue;
    int decoded;
    int ret = avcodec_decode_subtitle2(recoder->decoder, &cue, &decoded, packet);
    if (ret < 0)
        return recoder_skip(recoder, ret);
    if (!decoded)
        return 0;
    ret = cue.num_rects ? write_cue(recoder, packet, &cue, sink) : 0;
    avsubtitle_free(&cue);
    return ret;
}

int recoder_open_text(Recoder *recoder)
{
    const AVCodecContext *decoder = recoder->decoder;
    AVCodecContext *encoder = recoder->encoder;
    if (!decoder->subtitle_header)
        return AVERROR_INVALIDDATA;
    if (!(encoder->subtitle_header = av_mallocz((size_t)decoder->subtitle_header_size + 1)))
        return AVERROR(ENOMEM);
    memcpy(encoder->subtitle_header, decoder->subtitle_header, decoder->subtitle_header_size);
    encoder->subtitle_header_size = decoder->subtitle_header_size;
    encoder->time_base = recoder->source->time_base;
    recoder->convert = convert;
    return avcodec_open2(encoder, NULL, NULL);
}
