#include "src/media/streams.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "src/media/compat.h"
#include "src/media/header.h"
#include "src/media/metadata.h"
#include "src/media/video_stream.h"

enum {
    MAX_UNSEEN_OFFSET_MS = 50, /* between sound and picture */
};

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

static int add_stream(const Layout *layout, const AVStream *source)
{
    Route *route = &layout->routes[source->index];
    const Recoder *recoder = route->recoder;
    AVStream *stream = route->stream = avformat_new_stream(layout->muxer, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    int ret = adapt_parameters(stream->codecpar, recoder ? recoder->parameters : source->codecpar,
                               layout->muxer);
    stream->time_base = route->source_time_base = recoder ? recoder->time_base : source->time_base;
    stream->sample_aspect_ratio = source->sample_aspect_ratio;

    const AVPacketSideData *data;
    for (int i = 0; ret >= 0 && (data = compat_side_data(source, i)); i++)
        ret = compat_set_side_data(stream, data->type, data->data, data->size);
    return ret < 0 ? ret : metadata_label_stream(stream, source, recoder);
}

static bool fits(const Layout *layout, const AVCodecParameters *parameters)
{
    if (!container_holds_stream(layout->muxer->oformat, layout->name, parameters))
        return false;
    if (parameters->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return true;
    AVCodecParameters *adapted = avcodec_parameters_alloc();
    const bool accepted = adapted && adapt_parameters(adapted, parameters, layout->muxer) >= 0 &&
                          header_would_accept(layout, adapted);
    avcodec_parameters_free(&adapted);
    return accepted;
}

/* Leaves the route with a recoder if its result fits the container. */
static int try_recoder(const Layout *layout, const AVStream *source, enum AVCodecID target)
{
    Recoder **recoder = &layout->routes[source->index].recoder;
    const int ret = recoder_create(recoder, layout->name, source, target);
    if (ret < 0 || !fits(layout, (*recoder)->parameters))
        recoder_free(recoder);
    return ret == AVERROR(ENOMEM) ? ret : 0;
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

/* Adds the stream as it is, or converted, or not at all. */
static int add_in_some_form(const Layout *layout, const AVStream *source, const char *what)
{
    const AVCodecParameters *parameters = source->codecpar;
    const Route *route = &layout->routes[source->index];
    int ret = 0;

    if (needs_reframing(layout->muxer, parameters)) {
        ret = try_recoder(layout, source, parameters->codec_id);
        return route->recoder ? add_stream(layout, source) : ret;
    }
    if (fits(layout, parameters))
        return add_stream(layout, source);

    const enum AVCodecID *target = recoder_targets(parameters);
    for (; ret >= 0 && !route->recoder && *target != AV_CODEC_ID_NONE; target++)
        ret = try_recoder(layout, source, *target);
    if (!route->recoder)
        return ret;
    report(MEDIA_NOTICE, layout->name, "converting %s to %s", what,
           avcodec_get_name(route->recoder->parameters->codec_id));
    if (parameters->codec_id == AV_CODEC_ID_ASS)
        recoder_name_lost_styling(route->recoder);
    return add_stream(layout, source);
}

static const char *remedy_for(const Layout *layout, const AVStream *source)
{
    static const struct {
        const char *container, *remedy;
    } roomy[] = {{"matroska", "; .mkv keeps it"},
                 {"mp4", "; .mp4 keeps it"},
                 {"mov", "; .mov keeps it"},
                 {"mpegts", "; .ts keeps it"}};

    if (source->disposition & AV_DISPOSITION_ATTACHED_PIC ||
        *recoder_targets(source->codecpar) != AV_CODEC_ID_NONE)
        return container_holds_attachments(layout->muxer->oformat) ? "" : roomy[0].remedy;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(roomy); i++) {
        const AVOutputFormat *container = av_guess_format(roomy[i].container, NULL, NULL);
        if (container && container != layout->muxer->oformat &&
            container_holds_stream(container, "", source->codecpar))
            return roomy[i].remedy;
    }
    return "; keep the original if you need it";
}

/* A container without timestamps starts all of its streams together. */
static void name_lost_offset(const Layout *layout, const AVStream *source)
{
    const Input *input = layout->input;
    if (!container_has_fixed_rate(layout->muxer->oformat) || source->start_time == AV_NOPTS_VALUE ||
        source->codecpar->codec_type != AVMEDIA_TYPE_AUDIO)
        return;
    const double offset_ms =
        1000 * fabs((double)source->start_time * av_q2d(source->time_base) -
                    (double)input->first_frame->pts * av_q2d(input->video->time_base));
    if (offset_ms > MAX_UNSEEN_OFFSET_MS) {
        char what[96];
        snprintf(what, sizeof(what), "the %.0f ms between the video's start and stream %d's",
                 offset_ms, source->index);
        layout_report_dropped(layout, what, "; .mkv and .mp4 keep it");
    }
}

static void describe(char *text, size_t size, const AVStream *source)
{
    const AVCodecParameters *parameters = source->codecpar;
    const char *kind = source->disposition & AV_DISPOSITION_ATTACHED_PIC
                           ? "cover art"
                           : av_get_media_type_string(parameters->codec_type);
    char tag[AV_FOURCC_MAX_STRING_SIZE];
    const bool known_by_tag =
        parameters->codec_tag > UINT8_MAX &&
        (parameters->codec_id == AV_CODEC_ID_NONE || parameters->codec_id == AV_CODEC_ID_BIN_DATA);
    snprintf(text, size, "stream %d (%s, %s)", source->index, kind ? kind : "unknown",
             known_by_tag ? av_fourcc_make_string(tag, parameters->codec_tag)
                          : avcodec_get_name(parameters->codec_id));
}

/* QuickTime's chapter and timecode tracks also arrive as chapters and tags, and travel as those. */
static bool travels_as_metadata(const AVStream *source)
{
    return source->discard == AVDISCARD_ALL ||
           (source->codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd') &&
            av_dict_get(source->metadata, "timecode", NULL, 0));
}

static int add_other(const Layout *layout, const AVStream *source)
{
    const AVOutputFormat *container = layout->muxer->oformat;
    const AVCodecParameters *parameters = source->codecpar;
    const bool cover = source->disposition & AV_DISPOSITION_ATTACHED_PIC;
    if (travels_as_metadata(source))
        return 0;
    if (cover && container_holds_attachments(container) && !layout->video_only)
        return add_cover_file(layout->muxer, source);

    char what[128];
    describe(what, sizeof(what), source);
    if ((parameters->codec_type == AVMEDIA_TYPE_AUDIO && parameters->sample_rate <= 0) ||
        (parameters->codec_type == AVMEDIA_TYPE_VIDEO && !parameters->width)) {
        report(MEDIA_WARNING, layout->name, "dropping %s, which is empty or unreadable", what);
        return 0;
    }

    int ret = 0;
    if (!layout->video_only && !cover)
        ret = add_in_some_form(layout, source, what);
    else if (!layout->video_only && container_holds_cover(container, parameters->codec_id))
        ret = add_stream(layout, source);

    if (ret >= 0 && layout->routes[source->index].stream)
        name_lost_offset(layout, source);
    else if (ret >= 0)
        layout_report_dropped(layout, what, remedy_for(layout, source));
    return ret;
}

static int add_streams(const Layout *layout)
{
    const Input *input = layout->input;
    const bool video_first = container_orders_packets_itself(layout->muxer->oformat);
    int ret = video_first ? video_stream_add(layout) : 0;
    for (unsigned i = 0; ret >= 0 && i < input->demuxer->nb_streams; i++) {
        layout->routes[i].last_dts = AV_NOPTS_VALUE;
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
