#include "src/media/streams.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <libavutil/display.h>

#include "src/media/compat.h"
#include "src/media/container.h"

static void report_dropped(const AVFormatContext *muxer, const Encoder *encoder, const char *what,
                           const char *remedy)
{
    const AVOutputFormat *container = muxer->oformat;
    report(MEDIA_WARNING, encoder->name, "dropping %s, which %s cannot hold%s", what,
           container_is_y4m(container) ? "y4m" : container->name, remedy);
}

static int copy_labels(AVStream *stream, const AVStream *source)
{
    stream->disposition = source->disposition;
    stream->avg_frame_rate = source->avg_frame_rate;
    return av_dict_copy(&stream->metadata, source->metadata, 0);
}

static int add_copy(AVFormatContext *muxer, Route *route, const AVStream *source)
{
    AVStream *stream = route->stream = avformat_new_stream(muxer, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    int ret = avcodec_parameters_copy(stream->codecpar, source->codecpar);
    if (!container_knows_tag(muxer->oformat, source->codecpar))
        stream->codecpar->codec_tag = 0;
    stream->time_base = route->source_time_base = source->time_base;
    stream->sample_aspect_ratio = source->sample_aspect_ratio;

    const AVPacketSideData *data;
    for (int i = 0; ret >= 0 && (data = compat_side_data(source, i)); i++)
        ret = compat_set_side_data(stream, data->type, data->data, data->size);
    return ret < 0 ? ret : copy_labels(stream, source);
}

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

/* Static HDR data may be in the container, the bitstream or both. All of it goes to the former. */
static int copy_video_side_data(const AVFormatContext *muxer, AVStream *stream, const Input *input,
                                const Encoder *encoder)
{
    static const struct {
        enum AVFrameSideDataType in_frame;
        enum AVPacketSideDataType in_stream;
    } static_hdr[] = {
        {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA},
        {AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL},
    };
    bool rotated = false, hdr = false;
    int ret = 0;

    const AVPacketSideData *data;
    for (int i = 0; ret >= 0 && (data = compat_side_data(input->video, i)); i++) {
        if (data->type == AV_PKT_DATA_CPB_PROPERTIES || data->type == AV_PKT_DATA_DOVI_CONF)
            continue; /* these describe the old bitstream */
        if (data->type == AV_PKT_DATA_DISPLAYMATRIX && data->size >= sizeof(int32_t[9]))
            rotated = fabs(av_display_rotation_get((const int32_t *)data->data)) > 0.5;
        hdr |= data->type == AV_PKT_DATA_MASTERING_DISPLAY_METADATA;
        ret = compat_set_side_data(stream, data->type, data->data, data->size);
    }
    for (size_t i = 0; ret >= 0 && i < FF_ARRAY_ELEMS(static_hdr); i++) {
        const AVFrameSideData *found =
            av_frame_get_side_data(input->first_frame, static_hdr[i].in_frame);
        if (found) {
            hdr = true;
            ret = compat_set_side_data(stream, static_hdr[i].in_stream, found->data, found->size);
        }
    }

    if (rotated && !container_holds_rotation(muxer->oformat))
        report_dropped(muxer, encoder, "the rotation", "; .mp4 keeps it");
    if (hdr && !container_holds_static_hdr(muxer->oformat))
        report_dropped(muxer, encoder, "the HDR mastering data", "; .mkv and .mp4 keep it");
    if (av_frame_get_side_data(input->first_frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS) ||
        av_frame_get_side_data(input->first_frame, AV_FRAME_DATA_DOVI_METADATA))
        report(MEDIA_WARNING, encoder->name, "dropping the HDR10+ or Dolby Vision data");
    return ret;
}

/* These tell how the old bitstream was made and how large it was. */
static int remove_stale_tags(AVDictionary **tags)
{
    static const char *const prefixes[] = {"encoder", "alpha_mode", "BPS", "NUMBER_OF_",
                                           "_STATISTICS_"};
    int ret = 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(prefixes); i++) {
        const AVDictionaryEntry *tag;
        while (ret >= 0 && (tag = av_dict_get(*tags, prefixes[i], NULL, AV_DICT_IGNORE_SUFFIX)))
            ret = av_dict_set(tags, tag->key, NULL, 0);
    }
    return ret;
}

static int add_video(AVFormatContext *muxer, Route *route, const Input *input,
                     const Encoder *encoder)
{
    const AVCodecContext *context = encoder->context;
    AVStream *stream = route->stream = avformat_new_stream(muxer, NULL);
    if (!stream)
        return AVERROR(ENOMEM);

    int ret;
    if ((ret = avcodec_parameters_from_context(stream->codecpar, context)) < 0 ||
        (ret = copy_labels(stream, input->video)) < 0 ||
        (ret = remove_stale_tags(&stream->metadata)) < 0)
        return ret;
    stream->time_base = route->source_time_base = context->time_base;
    stream->sample_aspect_ratio = context->sample_aspect_ratio;
    if (encoder->fixed_rate || !stream->avg_frame_rate.num)
        stream->avg_frame_rate = context->framerate;
    if (context->codec_id == AV_CODEC_ID_HEVC && container_is_mp4_family(muxer->oformat))
        stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');    /* Apple plays no other */
    if (av_dict_get(input->video->metadata, "alpha_mode", NULL, 0)) /* a layer beside VP8 or VP9 */
        report(MEDIA_WARNING, encoder->name, "dropping the video's transparency");
    return copy_video_side_data(muxer, stream, input, encoder);
}

/* QuickTime's chapter and timecode tracks also arrive as chapters and tags, and travel as those. */
static bool travels_as_metadata(const AVOutputFormat *container, const AVStream *source)
{
    return source->discard == AVDISCARD_ALL ||
           (source->codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd') &&
            container_holds_chapters(container));
}

static int add_other(AVFormatContext *muxer, Route *route, const AVStream *source,
                     const Encoder *encoder)
{
    const AVCodecParameters *parameters = source->codecpar;
    if (travels_as_metadata(muxer->oformat, source))
        return 0;

    const char *kind = av_get_media_type_string(parameters->codec_type);
    if (source->disposition & AV_DISPOSITION_ATTACHED_PIC) {
        if (container_holds_attachments(muxer->oformat))
            return add_cover_file(muxer, source);
        kind = "cover art";
    }
    char what[128];
    snprintf(what, sizeof(what), "stream %d (%s, %s)", source->index, kind ? kind : "unknown",
             avcodec_get_name(parameters->codec_id));

    if ((parameters->codec_type == AVMEDIA_TYPE_AUDIO && !parameters->sample_rate) ||
        (parameters->codec_type == AVMEDIA_TYPE_VIDEO && !parameters->width)) {
        report(MEDIA_WARNING, encoder->name, "dropping %s, which is empty or unreadable", what);
        return 0;
    }
    if (container_holds_stream(muxer->oformat, source))
        return add_copy(muxer, route, source);

    const AVOutputFormat *matroska = av_guess_format("matroska", NULL, NULL);
    const bool remedy = matroska && container_holds_stream(matroska, source);
    report_dropped(muxer, encoder, what, remedy ? "; .mkv keeps it" : "");
    return 0;
}

static int copy_chapters(AVFormatContext *muxer, const AVFormatContext *demuxer)
{
    if (!(muxer->chapters = av_calloc(demuxer->nb_chapters, sizeof(AVChapter *))))
        return AVERROR(ENOMEM);
    for (unsigned i = 0; i < demuxer->nb_chapters; i++) {
        AVChapter *chapter = av_memdup(demuxer->chapters[i], sizeof(*chapter));
        if (!chapter)
            return AVERROR(ENOMEM);
        muxer->chapters[muxer->nb_chapters++] = chapter;
        chapter->metadata = NULL;
        const int ret = av_dict_copy(&chapter->metadata, demuxer->chapters[i]->metadata, 0);
        if (ret < 0)
            return ret;
    }
    return 0;
}

int streams_lay_out(AVFormatContext *muxer, Route *routes, const Input *input,
                    const Encoder *encoder)
{
    const AVFormatContext *demuxer = input->demuxer;
    int ret = av_dict_copy(&muxer->metadata, demuxer->metadata, 0);

    for (unsigned i = 0; ret >= 0 && i < demuxer->nb_streams; i++) {
        routes[i] = (Route){.last_dts = AV_NOPTS_VALUE};
        if (demuxer->streams[i] == input->video)
            ret = add_video(muxer, &routes[i], input, encoder);
        else
            ret = add_other(muxer, &routes[i], demuxer->streams[i], encoder);
    }
    if (ret < 0 || !demuxer->nb_chapters)
        return ret;
    if (container_holds_chapters(muxer->oformat))
        return copy_chapters(muxer, demuxer);
    report_dropped(muxer, encoder, "the chapters", "; .mkv and .mp4 keep them");
    return 0;
}
