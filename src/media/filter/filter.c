#include "src/media/filter/filter.h"

#include <inttypes.h>

#include <libavutil/pixdesc.h>

#include "base/processors.h"
#include "src/media/common/compat.h"
#include "src/media/common/report.h"
#include "src/media/pixels/formats.h"
#include "src/media/pixels/repack.h"

void filtered_free(Filtered *filtered)
{
    av_frame_free(&filtered->frame);
    av_frame_free(&filtered->source);
}

int filter_context(const MediaJob *job)
{
    int before, after;
    if (job->watcher && job->watcher->hasty)
        return 0;
    return avd_settings_context(&job->settings, &before, &after) == AVD_OK ? before
                                                                           : AVERROR(EINVAL);
}

static bool compares(const Filter *filter)
{
    const MediaJob *job = filter->job;
    return job->show != MEDIA_SHOW_RESULT || filter_feeds_grain(job) || job->watcher ||
           filter->zones.keep_pixels;
}

static int check_status(Filter *filter, avd_status status)
{
    if (status == AVD_OK)
        return 0;
    const char *reason = relay_reason(filter->denoiser);
    return report_error(filter->job->input.name, "cannot denoise: %s%s%s",
                        avd_status_string(status), reason[0] ? ": " : "", reason);
}

static enum AVFieldOrder field_order(const MediaJob *job, const AVFrame *frame)
{
    switch (job->picture.fields) {
    case MEDIA_FIELDS_PROGRESSIVE:
        return AV_FIELD_PROGRESSIVE;
    case MEDIA_FIELDS_TOP_FIRST:
        return AV_FIELD_TT;
    case MEDIA_FIELDS_BOTTOM_FIRST:
        return AV_FIELD_BB;
    default:
        return compat_field_order(frame);
    }
}

static avd_hints hints_of(const Filter *filter, const AVFrame *frame)
{
    avd_hints hints = AVD_HINTS_INIT;
    if (field_order(filter->job, frame) != AV_FIELD_PROGRESSIVE)
        hints.scan = AVD_SCAN_INTERLACED;
    else if (filter->job->picture.fields == MEDIA_FIELDS_AUTO)
        hints.scan = AVD_SCAN_UNKNOWN;
    return hints;
}

static int open_sized(Filter *filter, const AVFrame *frame, avd_line_callback *explain)
{
    const MediaJob *job = filter->job;
    const PictureFormat *base = &filter->base;
    int ret;
    if ((ret = converter_open(&filter->converter, base)) < 0 ||
        (ret = workspace_open(&filter->workspace, base, filter->picture.format,
                              job->picture.dither)) < 0 ||
        (ret = frame_pool_open(&filter->results, &filter->picture)) < 0)
        return ret;

    avd_format format = formats_for_denoiser(base);
    avd_settings settings = job->settings;
    settings.first_frame = filter->sent;
    if ((ret = frame_zones_open(&filter->zones, job, filter->input, shape_of(frame), &settings)) <
        0)
        return ret;
    if (job->profile_is_gray && format.color != AVD_COLOR_GRAY)
        return report_error(job->input.name,
                            "the noise profile is of gray video, and this has colour");
    PictureFormat twin = *base;
    twin.format = filter->picture.format == base->format && !job->picture.dither
                      ? formats_planar_twin(base->format)
                      : AV_PIX_FMT_NONE;
    if (twin.format != AV_PIX_FMT_NONE && twin.format != base->format) {
        if ((ret = frame_pool_open(&filter->twins, &twin)) < 0 ||
            !(filter->twin = frame_pool_get(&filter->twins)))
            return ret < 0 ? ret : AVERROR(ENOMEM);
    } else if (twin.format == AV_PIX_FMT_NONE) {
        if (!(filter->planes = frame_pool_get(&filter->workspace.copies)))
            return AVERROR(ENOMEM);
        const int threads =
            job->threads ? job->threads : FFMIN(processors_available(), AVD_MAX_THREADS);
        if ((ret = workspace_start(&filter->workspace, threads)) < 0)
            return report_failure(job->input.name, "cannot start", ret);
        format.depth = filter->workspace.format.depth;
        workspace_adjust(&filter->workspace, &settings);
    }
    const avd_hints hints = hints_of(filter, frame);
    return check_status(filter,
                        relay_create(&filter->denoiser, job, &format, &settings, &hints, explain));
}

static void close_sized(Filter *filter)
{
    relay_destroy(&filter->denoiser);
    frame_zones_close(&filter->zones);
    filter->last_zones = NULL;
    av_frame_free(&filter->planes);
    av_frame_free(&filter->twin);
    frame_pool_close(&filter->twins);
    frame_pool_close(&filter->results);
    workspace_close(&filter->workspace);
    converter_close(&filter->converter);
    filter->workspace = (Workspace){0};
}

bool filter_takes_size(const Filter *filter, const AVFrame *frame)
{
    return frame->width == filter->base.width && frame->height == filter->base.height;
}

int filter_resize(Filter *filter, const AVFrame *frame)
{
    report(MEDIA_DEBUG, filter->job->input.name, "the video changes to %dx%d at frame %" PRId64,
           frame->width, frame->height, filter->sent);
    close_sized(filter);
    filter->base.width = filter->picture.width = frame->width;
    filter->base.height = filter->picture.height = frame->height;
    return open_sized(filter, frame, NULL);
}

int filter_open(Filter *filter, const MediaJob *job, const Input *input, int64_t number)
{
    const AVFrame *first_frame = input->first_frame;
    filter->job = job;
    filter->input = input;
    filter->sent = filter->received = number;
    filter->source = pixels_picture_of(first_frame);
    filter->source.fields = field_order(job, first_frame);
    const Formats formats = formats_choose(first_frame, job->picture.depth);
    if (formats.result == AV_PIX_FMT_NONE)
        return report_error(job->input.name, "%s has no form with %d bits; try --depth 16",
                            av_get_pix_fmt_name(first_frame->format), job->picture.depth);
    filter->base = filter->picture = filter->source;
    filter->base.format = formats.base;
    filter->picture.format = formats.result;
    pixels_announce(job->input.name, filter->source.format, formats.base, "denoising");

    if (!(filter->waiting = av_fifo_alloc2(32, sizeof(Filtered), AV_FIFO_FLAG_AUTO_GROW)))
        return AVERROR(ENOMEM);
    return open_sized(filter, first_frame, job->explain);
}

void filter_close(Filter *filter)
{
    Filtered waiting;
    while (filter->waiting && av_fifo_read(filter->waiting, &waiting, 1) >= 0)
        filtered_free(&waiting);
    av_fifo_freep2(&filter->waiting);
    close_sized(filter);
}

static void follow_source(Filter *filter, const AVFrame *frame)
{
    const PictureFormat now = pixels_picture_of(frame);
    if (now.format != filter->source.format)
        report(MEDIA_WARNING, filter->job->input.name,
               "the video changes to %s at frame %" PRId64 "; the output stays %s",
               av_get_pix_fmt_name(now.format), filter->sent,
               av_get_pix_fmt_name(filter->picture.format));
    filter->source = now;
}

/* Brings the frame to the base picture. */
static int prepare(Filter *filter, AVFrame *frame)
{
    compat_set_field_order(frame, field_order(filter->job, frame));
    follow_source(filter, frame);
    const int ret = converter_apply(&filter->converter, frame);
    return ret < 0 ? report_failure(filter->job->input.name, "cannot convert the pixel format", ret)
                   : 0;
}

/* What the denoiser reads and writes in place of a frame. */
static avd_planes planes_for(const Filter *filter, const AVFrame *frame)
{
    return frame_planes(filter->planes ? filter->planes : filter->twin ? filter->twin : frame);
}

/* It has the source's properties, and gets pixels when it is the oldest. */
static int add_waiting(Filter *filter, const AVFrame *frame, const ZoneSet *zones)
{
    const bool keeps_source = filter->planes || compares(filter);
    Filtered waiting = {av_frame_alloc(), keeps_source ? av_frame_clone(frame) : NULL,
                        AVD_FRAME_INFO_INIT, .zones = zones};
    if (waiting.frame && (waiting.source || !keeps_source) &&
        av_frame_copy_props(waiting.frame, frame) >= 0 &&
        av_fifo_write(filter->waiting, &waiting, 1) >= 0)
        return 0;
    filtered_free(&waiting);
    return AVERROR(ENOMEM);
}

static int feed(Filter *filter, const AVFrame *frame, bool comes_back)
{
    const ZoneSet *zones;
    int ret;
    if ((ret = frame_zones_find(&filter->zones, &zones, filter->sent, frame->pts)) < 0 ||
        (comes_back && (ret = add_waiting(filter, frame, zones)) < 0))
        return ret;
    if (filter->planes)
        workspace_fill(&filter->workspace, filter->planes, frame);
    if (filter->twin && repack(filter->twin, frame) < 0)
        return AVERROR(ENOMEM);
    const avd_planes planes = planes_for(filter, frame);
    avd_hints hints = hints_of(filter, frame);
    if (zones) {
        hints.zones = zones->list;
        hints.zone_count = zones->count;
    }
    filter->explained |= hints.scan == AVD_SCAN_INTERLACED;
    const avd_status status = relay_send(filter->denoiser, &planes, &hints, comes_back);
    filter->sent++;
    filter->received += !comes_back;
    return check_status(filter, status);
}

int filter_prime(Filter *filter, AVFrame *frame)
{
    int ret = filter_takes_size(filter, frame) ? 0 : filter_resize(filter, frame);
    return ret < 0 || (ret = prepare(filter, frame)) < 0 ? ret : feed(filter, frame, false);
}

int filter_send(Filter *filter, AVFrame *frame)
{
    if (!frame)
        return check_status(filter, relay_finish(filter->denoiser));
    const int ret = prepare(filter, frame);
    return ret < 0 ? ret : feed(filter, frame, true);
}

int64_t filter_end_here(Filter *filter)
{
    relay_end_here(filter->denoiser);
    return filter->sent;
}

static void describe(Filter *filter, const avd_frame_info *info)
{
    const unsigned route = info->flags & (AVD_FRAME_BY_FIELD | AVD_FRAME_FILM);
    const char *name = filter->job->input.name;
    if (route && !filter->explained)
        report(MEDIA_NOTICE, name,
               "the video is %s from frame %" PRId64 ", though not flagged so; denoising %s",
               route == AVD_FRAME_FILM ? "telecined" : "interlaced", info->number,
               route == AVD_FRAME_FILM ? "the film's frames"
                                       : "its fields apart, which --field-order would also flag");
    if (route != filter->route)
        report(MEDIA_DEBUG, name, "denoising by %s from frame %" PRId64,
               route == AVD_FRAME_FILM ? "film frame"
               : route                 ? "field"
                                       : "frame",
               info->number);
    filter->explained |= route != 0;
    filter->route = route;
    if (!(info->flags & AVD_FRAME_SCENE_START))
        return;
    char chroma[64] = "";
    if (filter->workspace.format.color != AVD_COLOR_GRAY)
        snprintf(chroma, sizeof(chroma), ", U %.2f, V %.2f", info->noise[1].sigma,
                 info->noise[2].sigma);
    report(MEDIA_DEBUG, filter->job->input.name, "scene at frame %" PRId64 ": noise Y %.2f%s",
           info->number, info->noise[0].sigma, chroma);
}

/* Leaves the source as `Filtered` promises it. */
static int settle_source(Filter *filter, Filtered *filtered)
{
    AVFrame *source = filtered->source;
    if (compares(filter) && filter->picture.format == filter->base.format)
        return 0;
    filtered->source = compares(filter) ? frame_pool_get(&filter->results) : NULL;
    if (filtered->source) {
        workspace_fill(&filter->workspace, filter->planes, source);
        workspace_apply(&filter->workspace, filtered->source, source, filter->planes);
    }
    av_frame_free(&source);
    return filtered->source || !compares(filter) ? 0 : AVERROR(ENOMEM);
}

int filter_receive(Filter *filter, Filtered *filtered)
{
    Filtered oldest;
    if (av_fifo_peek(filter->waiting, &oldest, 1, 0) < 0)
        return AVERROR(EAGAIN);
    /* A frame keeps its buffers from an earlier try that found no result. */
    if (!oldest.frame->buf[0] && frame_pool_attach(&filter->results, oldest.frame) < 0)
        return AVERROR(ENOMEM);
    const avd_planes planes = planes_for(filter, oldest.frame);
    const avd_status status = relay_receive(filter->denoiser, &planes, &oldest.info);
    if (status != AVD_OK)
        return status == AVD_AGAIN ? AVERROR(EAGAIN) : check_status(filter, status);

    av_fifo_drain2(filter->waiting, 1);
    filter->received++;
    describe(filter, &oldest.info);
    if (filter->planes)
        workspace_apply(&filter->workspace, oldest.frame, oldest.source, filter->planes);
    oldest.changes_zones = filter->last_zones && oldest.zones != filter->last_zones;
    filter->last_zones = oldest.zones;
    *filtered = oldest;
    int ret = filter->twin ? repack(filtered->frame, filter->twin) : 0;
    if (ret < 0 || (ret = settle_source(filter, filtered)) < 0 ||
        (filter->zones.keep_pixels &&
         (ret = frame_zones_restore(oldest.zones, filtered->frame, filtered->source)) < 0))
        filtered_free(filtered);
    return ret;
}
