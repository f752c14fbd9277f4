#include "src/media/streams/video_stream.h"

#include "src/media/common/compat.h"
#include "src/media/demux/labels.h"
#include "src/media/streams/metadata.h"

/* It describes the old bitstream, or has been applied to the pixels. */
static bool is_stale(enum AVPacketSideDataType type, unsigned treatments)
{
    return type == AV_PKT_DATA_CPB_PROPERTIES || type == COMPAT_PKT_DATA_DOVI_LAYER_CONF ||
           (type == AV_PKT_DATA_DOVI_CONF && !(treatments & TREAT_CARRY_DOLBY)) ||
           (type == AV_PKT_DATA_DISPLAYMATRIX && treatments & TREAT_TURN) ||
           (type == COMPAT_PKT_DATA_CROPPING && treatments & TREAT_CROP);
}

/* These may be in the container, the bitstream or both. All of it goes to the former. */
static int copy_side_data(AVStream *stream, const Input *input, unsigned treatments)
{
    static const struct {
        enum AVFrameSideDataType in_frame;
        enum AVPacketSideDataType in_stream;
    } lasting[] = {
        {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA},
        {AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL},
        {AV_FRAME_DATA_DISPLAYMATRIX, AV_PKT_DATA_DISPLAYMATRIX},
        {AV_FRAME_DATA_ICC_PROFILE, AV_PKT_DATA_ICC_PROFILE},
    };
    int ret = 0;
    for (size_t i = 0; ret >= 0 && i < FF_ARRAY_ELEMS(lasting); i++) {
        const AVFrameSideData *found =
            av_frame_get_side_data(input->first_frame, lasting[i].in_frame);
        if (found && !is_stale(lasting[i].in_stream, treatments))
            ret = compat_set_side_data(stream, lasting[i].in_stream, found->data, found->size);
    }

    const AVPacketSideData *data;
    for (int i = 0; ret >= 0 && (data = compat_side_data(input->video, i)); i++)
        if (!is_stale(data->type, treatments))
            ret = compat_set_side_data(stream, data->type, data->data, data->size);
    return ret;
}

/* Apple plays no other names. The first keeps players without Dolby Vision from trying. */
static void name_hevc(AVCodecParameters *video, const Layout *layout)
{
    video->codec_tag = MKTAG('d', 'v', 'h', '1');
    if (!(layout->encoder->treatments & TREAT_CARRY_DOLBY) || !labels_need_dolby(layout->input) ||
        !container_knows_tag(layout->muxer->oformat, video))
        video->codec_tag = MKTAG('h', 'v', 'c', '1');
}

int video_stream_add(const Layout *layout)
{
    const AVStream *source = layout->input->video;
    const AVCodecContext *context = layout->encoder->context;
    Route *route = &layout->routes[source->index];
    AVStream *stream = route->stream = avformat_new_stream(layout->muxer, NULL);
    if (!stream)
        return AVERROR(ENOMEM);

    int ret;
    if ((ret = encoder_parameters(layout->encoder, stream->codecpar)) < 0 ||
        (ret = metadata_label_stream(layout, stream, source, true)) < 0 ||
        (ret = copy_side_data(stream, layout->input, layout->encoder->treatments)) < 0)
        return ret;
    stream->time_base = route->source_time_base;
    stream->sample_aspect_ratio = context->sample_aspect_ratio;
    if (container_counts_frames(layout->plan->container) || !stream->avg_frame_rate.num ||
        layout->input->is_pulldown)
        stream->avg_frame_rate = context->framerate;
    if (context->codec_id == AV_CODEC_ID_HEVC && container_is_mp4_family(layout->muxer->oformat))
        name_hevc(stream->codecpar, layout);
    return 0;
}
