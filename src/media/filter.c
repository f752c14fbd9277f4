#include "src/media/filter.h"

#include <inttypes.h>

#include <libavutil/pixdesc.h>

#include "src/media/compat.h"
#include "src/media/report.h"

static int check_status(const Filter *filter, avd_status status)
{
    if (status == AVD_OK)
        return 0;
    const char *reason = avd_device_reason(filter->device);
    return report_error(filter->name, "cannot denoise: %s%s%s", avd_status_string(status),
                        reason[0] ? ": " : "", reason);
}

int filter_open(Filter *filter, const MediaJob *job, const AVFrame *first_frame)
{
    filter->name = job->input.name;
    filter->device = job->device;
    filter->source = pixels_picture_of(first_frame);
    filter->picture = pixels_nearest_planar(&filter->source, NULL);
    pixels_announce(filter->name, filter->source.format, filter->picture.format, "denoising");
    if (compat_field_order(first_frame) != AV_FIELD_PROGRESSIVE)
        report(MEDIA_NOTICE, filter->name, "interlaced video is denoised by frame, not by field");

    int ret;
    if ((ret = converter_open(&filter->converter, &filter->picture)) < 0 ||
        (ret = frame_pool_open(&filter->results, &filter->picture)) < 0)
        return ret;
    if (!(filter->waiting = av_fifo_alloc2(32, sizeof(AVFrame *), AV_FIFO_FLAG_AUTO_GROW)))
        return AVERROR(ENOMEM);

    const avd_format format = pixels_denoiser_format(&filter->picture);
    ret = check_status(
        filter, avd_denoiser_create(&filter->denoiser, job->device, &format, &job->settings));
    if (ret >= 0 && job->explain)
        avd_denoiser_explain(filter->denoiser, job->explain, NULL);
    return ret;
}

void filter_close(Filter *filter)
{
    AVFrame *frame;
    while (filter->waiting && av_fifo_read(filter->waiting, &frame, 1) >= 0)
        av_frame_free(&frame);
    av_fifo_freep2(&filter->waiting);
    avd_denoiser_destroy(&filter->denoiser);
    frame_pool_close(&filter->results);
    converter_close(&filter->converter);
}

static avd_planes planes_of(const AVFrame *frame)
{
    avd_planes planes;
    for (int i = 0; i < AVD_MAX_PLANES; i++) {
        planes.data[i] = frame->data[i];
        planes.stride[i] = frame->linesize[i];
    }
    return planes;
}

static void follow_source(Filter *filter, const AVFrame *frame)
{
    const Picture now = pixels_picture_of(frame);
    const Picture *before = &filter->source;
    if (now.width != before->width || now.height != before->height || now.format != before->format)
        report(MEDIA_WARNING, filter->name, "the video changes to %dx%d %s; the output stays %dx%d",
               now.width, now.height, av_get_pix_fmt_name(now.format), filter->picture.width,
               filter->picture.height);
    filter->source = now;
}

static int remember_properties(Filter *filter, const AVFrame *frame)
{
    AVFrame *properties = av_frame_alloc();
    if (!properties)
        return AVERROR(ENOMEM);
    int ret;
    if ((ret = av_frame_copy_props(properties, frame)) < 0 ||
        (ret = av_fifo_write(filter->waiting, &properties, 1)) < 0)
        av_frame_free(&properties);
    return ret;
}

int filter_send(Filter *filter, AVFrame *frame)
{
    if (!frame)
        return check_status(filter, avd_denoiser_finish(filter->denoiser));

    follow_source(filter, frame);
    int ret = converter_apply(&filter->converter, frame);
    if (ret < 0)
        return report_failure(filter->name, "cannot convert the pixel format", ret);
    if ((ret = remember_properties(filter, frame)) < 0)
        return ret;
    const avd_planes planes = planes_of(frame);
    return check_status(filter, avd_denoiser_send(filter->denoiser, &planes));
}

static void describe_scene(const Filter *filter, const avd_frame_info *info)
{
    char chroma[64] = "";
    if (av_pix_fmt_count_planes(filter->picture.format) > 1)
        snprintf(chroma, sizeof(chroma), ", U %.2f, V %.2f", info->sigma[1], info->sigma[2]);
    report(MEDIA_DEBUG, filter->name, "scene at frame %" PRId64 ": noise Y %.2f%s", info->number,
           info->sigma[0], chroma);
}

int filter_receive(Filter *filter, AVFrame **frame)
{
    AVFrame *oldest;
    if (av_fifo_peek(filter->waiting, &oldest, 1, 0) < 0)
        return AVERROR(EAGAIN);

    /* It keeps its buffer from an earlier try that found no result. */
    int ret;
    if (!oldest->buf[0] && (ret = frame_pool_attach(&filter->results, oldest)) < 0)
        return ret;

    const avd_planes planes = planes_of(oldest);
    avd_frame_info info = AVD_FRAME_INFO_INIT;
    const avd_status status = avd_denoiser_receive(filter->denoiser, &planes, &info);
    if (status == AVD_AGAIN)
        return AVERROR(EAGAIN);
    if ((ret = check_status(filter, status)) < 0)
        return ret;

    if (info.flags & AVD_FRAME_SCENE_START || info.number == 0)
        describe_scene(filter, &info);
    av_fifo_drain2(filter->waiting, 1);
    *frame = oldest;
    return 0;
}
