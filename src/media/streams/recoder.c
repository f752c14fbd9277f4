#include "src/media/streams/recoder.h"

#include <libswresample/swresample.h>

#include "src/media/common/report.h"

bool recoder_form(const AVCodecParameters *source, int index, RecoderForm *form)
{
    if (!avcodec_find_decoder(source->codec_id))
        return false;
    return source->codec_type == AVMEDIA_TYPE_AUDIO ? recoder_audio_form(source, index, form)
                                                    : recoder_text_form(source, index, form);
}

int recoder_skip(Recoder *recoder, int error)
{
    if (error == AVERROR(ENOMEM))
        return error;
    if (!recoder->told_of_damage)
        report(MEDIA_WARNING, recoder->name, "dropping parts of stream %d that cannot be converted",
               recoder->source->index);
    recoder->told_of_damage = true;
    return 0;
}

static int open_codecs(Recoder *recoder, const AVCodecParameters *source, const RecoderForm *form)
{
    const AVCodec *decoder = avcodec_find_decoder(source->codec_id);
    const AVCodec *encoder = avcodec_find_encoder(form->codec);
    if (!decoder || !encoder)
        return AVERROR(ENOSYS);
    recoder->decoder = avcodec_alloc_context3(decoder);
    recoder->encoder = avcodec_alloc_context3(encoder);
    if (!recoder->decoder || !recoder->encoder)
        return AVERROR(ENOMEM);

    int ret = avcodec_parameters_to_context(recoder->decoder, source);
    recoder->decoder->pkt_timebase = recoder->source->time_base;
    if (ret < 0 || (ret = avcodec_open2(recoder->decoder, NULL, NULL)) < 0)
        return ret;
    ret = source->codec_type == AVMEDIA_TYPE_AUDIO ? recoder_open_audio(recoder, form)
                                                   : recoder_open_text(recoder);
    recoder->time_base = recoder->encoder->time_base;
    return ret < 0 ? ret : avcodec_parameters_from_context(recoder->parameters, recoder->encoder);
}

int recoder_create(Recoder **created, const char *name, const AVStream *source,
                   const AVCodecParameters *parameters, const RecoderForm *form, bool wants_header)
{
    Recoder *recoder = *created = av_mallocz(sizeof(*recoder));
    if (!recoder)
        return AVERROR(ENOMEM);
    recoder->name = name;
    recoder->source = source;
    recoder->wants_header = wants_header;
    recoder->parameters = avcodec_parameters_alloc();
    recoder->result = av_packet_alloc();
    if (!recoder->parameters || !recoder->result)
        return AVERROR(ENOMEM);
    return form->codec ? open_codecs(recoder, parameters, form) : recoder_open_framing(recoder);
}

void recoder_free(Recoder **freed)
{
    Recoder *recoder = *freed;
    if (!recoder)
        return;
    if (recoder->samples)
        av_audio_fifo_free(recoder->samples);
    swr_free(&recoder->resampler);
    avcodec_free_context(&recoder->encoder);
    avcodec_free_context(&recoder->decoder);
    av_bsf_free(&recoder->filter);
    av_packet_free(&recoder->result);
    avcodec_parameters_free(&recoder->parameters);
    av_freep(freed);
}
