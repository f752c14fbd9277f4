#include "src/media/parts/join_video.h"

#include "src/media/common/compat.h"
#include "src/media/rehearsal/planner.h"

static PictureFormat picture_of(const AVCodecParameters *coded)
{
    const enum AVPixelFormat format = pixels_plain_twin(coded->format);
    return (PictureFormat){
        .width = coded->width,
        .height = coded->height,
        .format = format,
        .matrix = coded->color_space,
        .range = format == coded->format ? coded->color_range : AVCOL_RANGE_JPEG,
        .fields = pixels_field_order(coded->field_order),
    };
}

static int open_decoder(JoinVideo *video, const MediaJob *job, const Input *input)
{
    const AVCodec *codec = avcodec_find_decoder(video->coded->codec_id);
    if (!codec)
        return report_error(job->output.name, "this FFmpeg cannot decode the parts; use .mkv");
    if (!(video->decoder = avcodec_alloc_context3(codec)) || !(video->frame = av_frame_alloc()))
        return AVERROR(ENOMEM);
    int ret = avcodec_parameters_to_context(video->decoder, video->coded);
    video->decoder->pkt_timebase = input->video->time_base;
    video->decoder->thread_count = job->threads;
    return ret < 0 ? ret : avcodec_open2(video->decoder, codec, NULL);
}

int join_video_open(JoinVideo *video, Output *output, const MediaJob *job, Input *input,
                    const PartChain *chain)
{
    const CodedVideo *coded = &chain->first.video;
    const AVCodecParameters *parameters = video->coded = coded->parameters;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(parameters->codec_id);
    const bool decodes = !strcmp(job->container, MEDIA_CONTAINER_Y4M);
    video->output = output;
    video->stands_alone = codec && codec->props & AV_CODEC_PROP_INTRA_ONLY && !chain->delay;
    video->plan = (OutputPlan){
        job,
        input,
        picture_of(parameters),
        .shape = {parameters->width, parameters->height, parameters->sample_aspect_ratio},
        .coded = decodes ? NULL : coded,
        .done = coded->treatments & ~(decodes ? TREAT_CARRY_DOLBY : 0),
        .from_parts = true,
    };
    int ret;
    if ((ret = frame_times_open(&video->times)) < 0 ||
        (decodes && (ret = open_decoder(video, job, input)) < 0) ||
        (ret = plan_make(&video->plan)) < 0 || (ret = output_open(output, &video->plan)) < 0)
        return ret;
    output->pacing.cannot_repeat = !decodes && !video->stands_alone;
    return 0;
}

void join_video_close(JoinVideo *video)
{
    av_frame_free(&video->frame);
    avcodec_free_context(&video->decoder);
    frame_times_close(&video->times);
    plan_close(&video->plan);
}

void join_video_start_part(JoinVideo *video)
{
    if (!video->decoder)
        output_reset_headers(video->output);
}

int join_video_add_frame(JoinVideo *video, TimeSpan span)
{
    Output *output = video->output;
    int64_t ret = 0;
    if (output->pacing.cannot_repeat && (ret = pacing_add(&output->pacing, span)) >= 0)
        output->frames += pacing_next(&output->pacing, &span);
    if (ret >= 0)
        ret = frame_times_add(&video->times, (FrameNote){.span = span});
    return (int)FFMIN(ret, 0);
}

static int decode(JoinVideo *video, const AVPacket *packet)
{
    AVFrame *frame = video->frame;
    int ret = avcodec_send_packet(video->decoder, packet);
    while (ret >= 0 && (ret = avcodec_receive_frame(video->decoder, frame)) >= 0) {
        pixels_normalize(frame);
        compat_set_field_order(frame, video->plan.picture.fields);
        frame->colorspace = video->plan.picture.matrix;
        frame->color_range = video->plan.picture.range;
        if (!frame->sample_aspect_ratio.num)
            frame->sample_aspect_ratio = video->plan.shape.aspect;
        ret = output_write_frame(video->output, frame);
        av_frame_unref(frame);
    }
    return ret == AVERROR(EAGAIN) || ret == AVERROR_EOF ? 0 : ret;
}

int join_video_add_packet(JoinVideo *video, AVPacket *packet)
{
    int ret = packet ? frame_times_restore(&video->times, packet) : 0;
    if (ret >= 0 && video->decoder)
        return decode(video, packet);
    if (ret < 0 || !packet)
        return ret;
    return video->stands_alone ? output_write_picture(video->output, packet)
                               : output_write_packet(video->output, packet);
}
