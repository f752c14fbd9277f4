#include "src/media/streams/streams.h"

#include <stdio.h>
#include <string.h>

#include "src/media/common/compat.h"
#include "src/media/common/raw_sound.h"
#include "src/media/demux/labels.h"
#include "src/media/plan/pacing.h"
#include "src/media/streams/header.h"
#include "src/media/streams/metadata.h"
#include "src/media/streams/video_stream.h"

/* Matroska stores cover art as an attached file, which libav shows as a stream of one packet. */
static int add_cover_file(AVFormatContext *muxer, const AVStream *source)
{
    const AVPacket *picture = &source->attached_pic;
    AVStream *stream = avformat_new_stream(muxer, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    AVCodecParameters *file = stream->codecpar;
    if (!(file->extradata = av_mallocz((size_t)picture->size + AV_INPUT_BUFFER_PADDING_SIZE)))
        return AVERROR(ENOMEM);
    if (picture->size)
        memcpy(file->extradata, picture->data, picture->size);
    file->extradata_size = picture->size;
    file->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    file->codec_id = source->codecpar->codec_id;

    char name[64];
    snprintf(name, sizeof(name), "cover.%s",
             file->codec_id == AV_CODEC_ID_MJPEG ? "jpg" : avcodec_get_name(file->codec_id));
    const int ret = av_dict_copy(&stream->metadata, source->metadata, 0);
    return ret < 0 ? ret : av_dict_set(&stream->metadata, "filename", name, AV_DICT_DONT_OVERWRITE);
}

static int adapt_parameters(AVCodecParameters *adapted, const AVCodecParameters *source,
                            const AVFormatContext *muxer)
{
    const int ret = avcodec_parameters_copy(adapted, source);
    if (source->codec_type != AVMEDIA_TYPE_DATA && !container_knows_tag(muxer->oformat, source))
        adapted->codec_tag = 0;
    return ret;
}

static int add_stream(const Layout *layout, const AVStream *source,
                      const AVCodecParameters *parameters)
{
    Route *route = &layout->routes[source->index];
    const Recoder *recoder = route->recoder;
    AVStream *stream = route->stream = avformat_new_stream(layout->muxer, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    int ret = adapt_parameters(stream->codecpar, parameters, layout->muxer);
    stream->time_base = route->source_time_base = recoder ? recoder->time_base : source->time_base;
    stream->sample_aspect_ratio = source->sample_aspect_ratio;

    const AVPacketSideData *data;
    for (int i = 0; ret >= 0 && (data = compat_side_data(source, i)); i++)
        ret = compat_set_side_data(stream, data->type, data->data, data->size);
    return ret < 0 ? ret : metadata_label_stream(layout, stream, source, recoder);
}

static bool fits(const Layout *layout, const AVCodecParameters *parameters)
{
    if (!container_holds_stream(layout->muxer->oformat, layout->name, parameters))
        return false;
    if (parameters->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return true;
    /* The muxer would object only when it writes the trailer. */
    if (!strcmp(layout->muxer->oformat->name, "mp4") && recoder_sample_bytes(parameters) &&
        parameters->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        return false;
    AVCodecParameters *adapted = avcodec_parameters_alloc();
    const bool accepted = adapted && adapt_parameters(adapted, parameters, layout->muxer) >= 0 &&
                          header_would_accept(layout, adapted);
    avcodec_parameters_free(&adapted);
    return accepted;
}

/* These return whether the stream has been added, or an error. */
static int add_if_it_fits(const Layout *layout, const AVStream *source,
                          const AVCodecParameters *parameters)
{
    const int ret = fits(layout, parameters) ? add_stream(layout, source, parameters) : 0;
    return ret < 0 ? ret : layout->routes[source->index].stream != NULL;
}

static int add_recoded(const Layout *layout, const AVStream *source,
                       const AVCodecParameters *parameters, const RecoderForm *form)
{
    const AVOutputFormat *container = layout->muxer->oformat;
    const AVCodecParameters target = {.codec_type = parameters->codec_type,
                                      .codec_id = form->codec};
    if (form->codec && !container_holds_stream(container, layout->name, &target))
        return false;
    Recoder **recoder = &layout->routes[source->index].recoder;
    int ret = recoder_create(recoder, layout->name, source, parameters, form,
                             container->flags & AVFMT_GLOBALHEADER);
    ret = ret >= 0                 ? add_if_it_fits(layout, source, (*recoder)->parameters)
          : ret == AVERROR(ENOMEM) ? ret
                                   : false;
    if (ret <= 0)
        recoder_free(recoder);
    return ret;
}

/* The muxers pass the packets of these two through untouched. */
static int add_stand_in(const Layout *layout, const AVStream *source)
{
    AVCodecParameters *parameters = avcodec_parameters_alloc();
    if (!parameters)
        return AVERROR(ENOMEM);
    const bool mp4 = layout->copier == &copier_mp4;
    parameters->codec_type = mp4 ? AVMEDIA_TYPE_DATA : AVMEDIA_TYPE_SUBTITLE;
    parameters->codec_id = mp4 ? AV_CODEC_ID_BIN_DATA : AV_CODEC_ID_SUBRIP;
    parameters->codec_tag = mp4 ? MKTAG('g', 'p', 'm', 'd') : 0;
    const int ret = add_if_it_fits(layout, source, parameters);
    avcodec_parameters_free(&parameters);
    if (ret > 0)
        layout->routes[source->index].stream->disposition &= AV_DISPOSITION_DEFAULT;
    return ret;
}

/* Muxers reframe packets by themselves, except in these cases. */
static bool needs_reframing(const AVFormatContext *muxer, const AVCodecParameters *parameters)
{
    const AVOutputFormat *container = muxer->oformat;
    switch (parameters->codec_id) {
    case AV_CODEC_ID_H264:
    case AV_CODEC_ID_HEVC:
        return container_needs_start_codes(container) && parameters->extradata_size &&
               parameters->extradata[0] == 1;
    case AV_CODEC_ID_AAC:
        return !parameters->extradata_size && !muxer->pb->seekable &&
               (container_is_matroska_family(container) || container_is_mp4_family(container));
    default:
        return false;
    }
}

static bool is_chapter_track(const AVStream *stream)
{
    const AVCodecParameters *track = stream->codecpar;
    return track->codec_type == AVMEDIA_TYPE_DATA &&
           (track->codec_tag == MKTAG('t', 'e', 'x', 't') ||
            track->codec_tag == MKTAG('t', 'x', '3', 'g'));
}

static bool is_unreadable(const AVCodecParameters *stream)
{
    return (stream->codec_type == AVMEDIA_TYPE_AUDIO && stream->sample_rate <= 0) ||
           (stream->codec_type == AVMEDIA_TYPE_VIDEO && !stream->width);
}

/* Only raw sound can be padded with silence. */
static bool needs_raw_sound(const Layout *layout, const AVStream *source)
{
    const AVOutputFormat *container = layout->muxer->oformat;
    return source->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
           (container_locks_sound(container) ||
            (container_has_fixed_rate(container) && !recoder_sample_bytes(source->codecpar) &&
             (pacing_offset(layout->input, source) > 0 || layout->input->sound_pauses)));
}

/* Returns AVERROR_EOF past the last form. */
static int add_in_form(const Layout *layout, const AVStream *source, int index)
{
    const TrackFacts facts = labels_of_track(layout->input, source);
    const bool may_stand_in = layout->copier && facts.can_stand_in;
    const bool raw = needs_raw_sound(layout, source);
    AVCodecParameters parameters = *source->codecpar;
    if (index == FORM_STAND_IN)
        return may_stand_in && !recoder_sample_bytes(&parameters) ? add_stand_in(layout, source)
                                                                  : false;
    if (is_unreadable(&parameters) || source->disposition & AV_DISPOSITION_TIMED_THUMBNAILS)
        return index == FORM_AS_IT_IS ? false : AVERROR_EOF;
    if (index == FORM_AS_IT_IS &&
        (raw || (may_stand_in && (facts.is_webvtt || facts.type == AVMEDIA_TYPE_DATA))))
        return false;
    if (index == FORM_AS_IT_IS)
        return needs_reframing(layout->muxer, &parameters)
                   ? add_recoded(layout, source, &parameters, &(RecoderForm){0})
                   : add_if_it_fits(layout, source, &parameters);

    RecoderForm form;
    parameters.codec_id = facts.is_webvtt ? AV_CODEC_ID_WEBVTT : parameters.codec_id;
    if (!recoder_form(&parameters, index - FORM_RECODED, &form))
        return AVERROR_EOF;
    return raw && !av_get_exact_bits_per_sample(form.codec)
               ? false
               : add_recoded(layout, source, &parameters, &form);
}

static int add_in_some_form(const Layout *layout, const AVStream *source)
{
    Route *route = &layout->routes[source->index];
    int ret;
    route->form = layout->plan->first_forms[source->index];
    while (!(ret = add_in_form(layout, source, route->form)))
        route->form++;
    return ret == AVERROR_EOF ? 0 : FFMIN(ret, 0);
}

static bool is_cover(const AVStream *stream)
{
    return stream->disposition & AV_DISPOSITION_ATTACHED_PIC &&
           !(stream->disposition & AV_DISPOSITION_TIMED_THUMBNAILS);
}

static int add_other(const Layout *layout, const AVStream *source)
{
    const AVOutputFormat *container = layout->muxer->oformat;
    const AVCodecParameters *parameters = source->codecpar;
    Route *route = &layout->routes[source->index];
    const bool is_file = is_cover(source) || parameters->codec_type == AVMEDIA_TYPE_ATTACHMENT;
    const bool is_timecode = parameters->codec_tag == MKTAG('t', 'm', 'c', 'd') &&
                             av_dict_get(source->metadata, "timecode", NULL, 0);
    /* A DVD's navigation packets describe the old file's layout. */
    route->travels_as_label = (is_file && layout->copier) || (is_timecode && !layout->copier) ||
                              (is_chapter_track(source) && layout->writes_chapters) ||
                              parameters->codec_id == AV_CODEC_ID_DVD_NAV;
    if (route->travels_as_label || container_holds_one_stream(container))
        return 0;

    int ret = 0;
    if (!is_cover(source))
        ret = add_in_some_form(layout, source);
    else if ((route->travels_as_label = container_holds_attachments(container)))
        ret = add_cover_file(layout->muxer, source);
    else if (container_holds_cover(container, parameters->codec_id))
        ret = add_stream(layout, source, parameters);
    route->travels_as_label |= is_timecode && !route->stream;
    route->unreadable = !route->stream && !is_cover(source) && is_unreadable(parameters) &&
                        !layout->input->original.copier;
    return ret;
}

static int add_streams(const Layout *layout)
{
    const Input *input = layout->input;
    const bool video_first = container_needs_video_first(layout->muxer->oformat);
    int ret = video_first ? video_stream_add(layout) : 0;
    for (unsigned i = 0; ret >= 0 && i < input->demuxer->nb_streams; i++) {
        if (input->demuxer->streams[i] != input->video)
            ret = add_other(layout, input->demuxer->streams[i]);
        else if (!video_first)
            ret = video_stream_add(layout);
    }
    return ret;
}

int streams_lay_out(const Layout *layout)
{
    const int ret = add_streams(layout);
    return ret < 0 ? ret : metadata_copy(layout);
}

/* libav has no name for the newest kinds of sound in a broadcast: MPEG-H and AC-4. */
static enum AVMediaType type_of(const Input *input, const AVStream *source)
{
    const uint32_t tag = source->codecpar->codec_tag;
    const bool broadcast = !strcmp(input->demuxer->iformat->name, "mpegts");
    if (broadcast && (tag == 0x2d || tag == 0x2e || tag == MKTAG('A', 'C', '-', '4')))
        return AVMEDIA_TYPE_AUDIO;
    return labels_of_track(input, source).type;
}

Remedy streams_describe(const Input *input, const AVStream *source)
{
    const AVCodecParameters *parameters = source->codecpar;
    const char *kind =
        is_cover(source) ? "cover art" : av_get_media_type_string(type_of(input, source));
    char tag[AV_FOURCC_MAX_STRING_SIZE];
    const bool known_by_tag =
        parameters->codec_tag > UINT8_MAX &&
        (parameters->codec_id == AV_CODEC_ID_NONE || parameters->codec_id == AV_CODEC_ID_BIN_DATA);
    const char *codec = labels_of_track(input, source).is_webvtt ? "webvtt"
                        : known_by_tag         ? av_fourcc_make_string(tag, parameters->codec_tag)
                        : parameters->codec_id ? avcodec_get_name(parameters->codec_id)
                                               : "unknown";
    Remedy name;
    snprintf(name.text, sizeof(name.text), "stream %d (%s, %.24s)", source->index,
             kind ? kind : "unknown", codec);
    return name;
}

Fate streams_fate(const OutputPlan *plan, const AVStream *source)
{
    const enum AVMediaType type = type_of(plan->input, source);
    const bool played =
        type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_SUBTITLE;
    return played && !(source->disposition & AV_DISPOSITION_ATTACHED_PIC) &&
                   !container_holds_one_stream(plan->container)
               ? FATE_OF_CONTENT
               : FATE_OF_LABEL;
}

Remedy streams_remedy(const OutputPlan *plan, const AVStream *source)
{
    static const struct {
        const char *container, *name;
    } roomy[] = {{"matroska", ".mkv"}, {"mov", ".mov"}, {"mpegts", ".ts"}, {"mpegts", ".m2ts"}};

    Remedy remedy = fate_own_kind(plan);
    const TrackFacts facts = labels_of_track(plan->input, source);
    const bool is_file = is_cover(source) || facts.type == AVMEDIA_TYPE_ATTACHMENT;
    if (remedy.text[0] && plan->input->original.copier && (facts.can_stand_in || is_file))
        return remedy;
    remedy.text[0] = '\0';
    for (size_t i = 0; !remedy.text[0] && i < FF_ARRAY_ELEMS(roomy); i++) {
        const AVOutputFormat *container = av_guess_format(roomy[i].container, NULL, NULL);
        if (container && container != plan->container &&
            (is_file ? !i
                     : container_holds_stream(container, roomy[i].name, source->codecpar) ||
                           recoder_form(source->codecpar, 0, &(RecoderForm){0})))
            snprintf(remedy.text, sizeof(remedy.text), "%s keeps it", roomy[i].name);
    }
    return remedy;
}
