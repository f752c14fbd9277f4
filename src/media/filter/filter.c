#include "src/media/filter/filter.h"

#include <inttypes.h>

#include <libavutil/pixdesc.h>

#include "src/media/common/compat.h"
#include "src/media/common/report.h"
#include "src/media/pixels/formats.h"

/* A frame that is in the denoiser. */
typedef struct Waiting {
    AVFrame *result;     /* has the source's properties, and gets pixels when they are needed */
    AVFrame *source;     /* kept only for the workspace, or to compare */
    AVBufferRef *planes; /* of the workspace */
    avd_frame_info info;
    bool by_field;
} Waiting;

static void free_waiting(Waiting **waiting)
{
    av_frame_free(&(*waiting)->result);
    av_frame_free(&(*waiting)->source);
    av_buffer_unref(&(*waiting)->planes);
    av_freep(waiting);
}

void filtered_free(Filtered *filtered)
{
    av_frame_free(&filtered->frame);
    av_frame_free(&filtered->source);
}

int filter_context(const MediaJob *job)
{
    int before, after;
    if (avd_settings_context(&job->settings, &before, &after) != AVD_OK)
        return AVERROR(EINVAL);
    return before + (job->picture.fields == MEDIA_FIELDS_AUTO ? FILTER_FIELD_HOLD : 0);
}

static bool compares(const MediaJob *job)
{
    return job->show != MEDIA_SHOW_RESULT || filter_feeds_grain(job);
}

static int check_status(Filter *filter, avd_status status)
{
    if (status == AVD_OK)
        return 0;
    const char *reason = device_set_reason(&filter->devices);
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

static int open_lane(Filter *filter, LaneKind kind)
{
    const MediaJob *job = filter->job;
    const PictureFormat *base = &filter->base;
    const int fields = kind == LANE_FRAMES ? 1 : 2;
    avd_format format = formats_for_denoiser(base);
    avd_settings settings = job->settings;
    settings.first_frame = filter->sent;

    Lane *lane = &filter->lanes[kind];
    relay_destroy(&lane->denoiser);
    lane->next = filter->sent;
    lane->plain = formats_is_plain(base->format) && filter->picture.format == base->format &&
                  !job->picture.dither &&
                  (fields == 1 || base->height % (2 << format.chroma_shift_y) == 0);
    if (!lane->plain) {
        const int threads = job->threads ? job->threads : FFMIN(pool_processors(), AVD_MAX_THREADS);
        const int started = workspace_start(&filter->workspace, threads);
        if (started < 0)
            return report_failure(job->input.name, "cannot start", started);
        format.depth = filter->workspace.format.depth;
        workspace_adjust(&filter->workspace, &settings);
    }
    if (fields == 2)
        format.height = filter->workspace.format.height / 2;

    const bool explains = kind != LANE_BOTTOM_FIELDS && !(filter->explained >> kind & 1);
    filter->explained |= 1U << kind;
    return check_status(filter, relay_create(&lane->denoiser, &filter->devices, &format, &settings,
                                             explains ? job->explain : NULL));
}

static bool lane_serves(LaneKind kind, bool by_field)
{
    return by_field == (kind != LANE_FRAMES);
}

static int finish(Filter *filter)
{
    int ret = 0;
    for (LaneKind kind = 0; ret >= 0 && kind < LANES; kind++)
        if (filter->lanes[kind].denoiser)
            ret = check_status(filter, relay_finish(filter->lanes[kind].denoiser));
    return ret;
}

/* The lanes that are left give back all their frames before the next one is sent. */
static int switch_lanes(Filter *filter, bool by_field)
{
    if (by_field || filter->by_field)
        report(MEDIA_DEBUG, filter->job->input.name, "denoising by %s from frame %" PRId64,
               by_field ? "field" : "frame", filter->sent);
    filter->by_field = by_field;
    int ret = finish(filter);
    for (LaneKind kind = 0; ret >= 0 && kind < LANES; kind++)
        if (lane_serves(kind, by_field))
            ret = open_lane(filter, kind);
    return ret;
}

static int open_sized(Filter *filter, bool by_field)
{
    int ret;
    if ((ret = converter_open(&filter->converter, &filter->base)) < 0 ||
        (ret = workspace_open(&filter->workspace, &filter->base, filter->picture.format,
                              filter->job->picture.dither)) < 0 ||
        (ret = frame_pool_open(&filter->results, &filter->picture)) < 0)
        return ret;
    return switch_lanes(filter, by_field);
}

static void close_sized(Filter *filter)
{
    for (LaneKind kind = 0; kind < LANES; kind++)
        relay_destroy(&filter->lanes[kind].denoiser);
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
    return open_sized(filter, filter->by_field);
}

int filter_open(Filter *filter, const MediaJob *job, const AVFrame *first_frame, int64_t number)
{
    filter->job = job;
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

    const int ret = device_set_open(&filter->devices, job);
    if (ret < 0)
        return ret;
    if (!(filter->waiting = av_fifo_alloc2(32, sizeof(Waiting *), AV_FIFO_FLAG_AUTO_GROW)))
        return AVERROR(ENOMEM);
    return open_sized(filter, filter->base.fields != AV_FIELD_PROGRESSIVE);
}

void filter_close(Filter *filter)
{
    Waiting *waiting;
    while (filter->waiting && av_fifo_read(filter->waiting, &waiting, 1) >= 0)
        free_waiting(&waiting);
    av_fifo_freep2(&filter->waiting);
    close_sized(filter);
    device_set_close(&filter->devices);
}

/* The lane's rows, in the workspace's buffer if there is one, and otherwise in the frame. */
static avd_planes lane_planes(const Filter *filter, LaneKind kind, const AVFrame *frame,
                              const AVBufferRef *buffer)
{
    avd_planes planes =
        buffer ? plane_pool_planes(&filter->workspace.copies, buffer) : (avd_planes){0};
    for (int p = 0; p < AVD_MAX_PLANES; p++) {
        if (!buffer) {
            planes.data[p] = frame->data[p];
            planes.stride[p] = frame->linesize[p];
        }
        if (kind == LANE_BOTTOM_FIELDS && planes.data[p])
            planes.data[p] = (uint8_t *)planes.data[p] + planes.stride[p];
        if (kind != LANE_FRAMES)
            planes.stride[p] *= 2;
    }
    return planes;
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

/* Brings the frame to the base picture, and opens the lanes that it needs. */
static int prepare(Filter *filter, AVFrame *frame)
{
    const enum AVFieldOrder order = field_order(filter->job, frame);
    compat_set_field_order(frame, order);
    follow_source(filter, frame);
    const int ret = converter_apply(&filter->converter, frame);
    if (ret < 0)
        return report_failure(filter->job->input.name, "cannot convert the pixel format", ret);
    if (order != AV_FIELD_PROGRESSIVE)
        filter->fields_until = filter->sent + 1 + FILTER_FIELD_HOLD;
    const bool by_field = filter->sent < filter->fields_until;
    return by_field == filter->by_field ? 0 : switch_lanes(filter, by_field);
}

static bool is_plain(const Filter *filter)
{
    return filter->lanes[filter->by_field ? LANE_TOP_FIELDS : LANE_FRAMES].plain;
}

static int feed(Filter *filter, const AVFrame *frame,
                avd_status (*take)(Relay *relay, const avd_planes *frame))
{
    AVBufferRef *buffer = NULL;
    if (!is_plain(filter)) {
        if (!(buffer = av_buffer_pool_get(filter->workspace.copies.buffers)))
            return AVERROR(ENOMEM);
        const avd_planes planes = plane_pool_planes(&filter->workspace.copies, buffer);
        workspace_fill(&filter->workspace, &planes, frame);
    }
    int ret = 0;
    for (LaneKind kind = 0; ret >= 0 && kind < LANES; kind++) {
        const avd_planes planes = lane_planes(filter, kind, frame, buffer);
        if (lane_serves(kind, filter->by_field))
            ret = check_status(filter, take(filter->lanes[kind].denoiser, &planes));
    }
    av_buffer_unref(&buffer);
    filter->sent++;
    return ret;
}

int filter_prime(Filter *filter, AVFrame *frame)
{
    int ret = filter_takes_size(filter, frame) ? 0 : filter_resize(filter, frame);
    if (ret < 0 || (ret = prepare(filter, frame)) < 0 ||
        (ret = feed(filter, frame, relay_prime)) < 0)
        return ret;
    filter->received = filter->sent;
    for (LaneKind kind = 0; kind < LANES; kind++)
        filter->lanes[kind].next = filter->sent;
    return 0;
}

static int add_waiting(Filter *filter, const AVFrame *frame)
{
    Waiting *waiting = av_mallocz(sizeof(*waiting));
    if (!waiting)
        return AVERROR(ENOMEM);
    const int ret = av_fifo_write(filter->waiting, &waiting, 1);
    if (ret < 0) {
        av_free(waiting);
        return ret;
    }
    waiting->by_field = filter->by_field;
    if ((!is_plain(filter) || compares(filter->job)) && !(waiting->source = av_frame_clone(frame)))
        return AVERROR(ENOMEM);
    return (waiting->result = av_frame_alloc()) ? av_frame_copy_props(waiting->result, frame)
                                                : AVERROR(ENOMEM);
}

int filter_send(Filter *filter, AVFrame *frame)
{
    if (!frame)
        return finish(filter);
    int ret;
    if ((ret = prepare(filter, frame)) < 0 || (ret = add_waiting(filter, frame)) < 0)
        return ret;
    return feed(filter, frame, relay_send);
}

int64_t filter_end_here(Filter *filter)
{
    for (LaneKind kind = 0; kind < LANES; kind++)
        if (filter->lanes[kind].denoiser)
            relay_end_here(filter->lanes[kind].denoiser);
    return filter->sent;
}

static void describe_scene(const Filter *filter, const avd_frame_info *info)
{
    char chroma[64] = "";
    if (filter->workspace.format.color != AVD_COLOR_GRAY)
        snprintf(chroma, sizeof(chroma), ", U %.2f, V %.2f", info->noise[1].sigma,
                 info->noise[2].sigma);
    report(MEDIA_DEBUG, filter->job->input.name, "scene at frame %" PRId64 ": noise Y %.2f%s",
           info->number, info->noise[0].sigma, chroma);
}

/* Takes one picture from a lane, or returns AVERROR(EAGAIN). */
static int receive_from(Filter *filter, LaneKind kind)
{
    Lane *lane = &filter->lanes[kind];
    Waiting *waiting;
    if (!lane->denoiser ||
        av_fifo_peek(filter->waiting, &waiting, 1, lane->next - filter->received) < 0)
        return AVERROR(EAGAIN);

    /* A frame keeps its buffers from an earlier try that found no result. */
    const int ret =
        waiting->result->buf[0] ? 0 : frame_pool_attach(&filter->results, waiting->result);
    if (ret < 0)
        return ret;
    if (!lane->plain && !waiting->planes &&
        !(waiting->planes = av_buffer_pool_get(filter->workspace.copies.buffers)))
        return AVERROR(ENOMEM);

    const avd_planes planes = lane_planes(filter, kind, waiting->result, waiting->planes);
    avd_frame_info info = AVD_FRAME_INFO_INIT;
    const avd_status status = relay_receive(lane->denoiser, &planes, &info);
    if (status != AVD_OK)
        return status == AVD_AGAIN ? AVERROR(EAGAIN) : check_status(filter, status);
    if (kind != LANE_BOTTOM_FIELDS)
        waiting->info = info;
    lane->next++;
    return 0;
}

/* A lane takes no picture while it has one ready. So if one field is missing, the other lane is
 * emptied all the same. */
static int complete_oldest(Filter *filter, const Waiting *oldest)
{
    for (LaneKind kind = 0; kind < LANES; kind++) {
        if (!lane_serves(kind, oldest->by_field) || filter->lanes[kind].next > filter->received)
            continue;
        int ret = receive_from(filter, kind);
        if (ret >= 0)
            continue;
        for (LaneKind other = 0; ret == AVERROR(EAGAIN) && other < LANES; other++)
            while (other != kind && (ret = receive_from(filter, other)) >= 0)
                continue;
        return ret;
    }
    return 0;
}

/* Spends the planes of the workspace. */
static int convert_source(Filter *filter, const Waiting *waiting, AVFrame **converted)
{
    const int ret = (*converted = av_frame_alloc())
                        ? frame_pool_attach(&filter->results, *converted)
                        : AVERROR(ENOMEM);
    if (ret < 0)
        return ret;
    const avd_planes planes = plane_pool_planes(&filter->workspace.copies, waiting->planes);
    workspace_fill(&filter->workspace, &planes, waiting->source);
    workspace_apply(&filter->workspace, *converted, waiting->source, &planes);
    return 0;
}

static int hand_over(Filter *filter, Waiting *waiting, Filtered *filtered)
{
    if (waiting->planes) {
        const avd_planes planes = plane_pool_planes(&filter->workspace.copies, waiting->planes);
        workspace_apply(&filter->workspace, waiting->result, waiting->source, &planes);
    }
    if (waiting->info.flags & AVD_FRAME_SCENE_START)
        describe_scene(filter, &waiting->info);
    *filtered = (Filtered){.info = waiting->info};
    FFSWAP(AVFrame *, filtered->frame, waiting->result);
    if (!compares(filter->job))
        return 0;
    if (filter->picture.format != filter->base.format)
        return convert_source(filter, waiting, &filtered->source);
    FFSWAP(AVFrame *, filtered->source, waiting->source);
    return 0;
}

int filter_receive(Filter *filter, Filtered *filtered)
{
    Waiting *oldest;
    if (av_fifo_peek(filter->waiting, &oldest, 1, 0) < 0)
        return AVERROR(EAGAIN);
    for (LaneKind kind = 0; kind < LANES; kind++)
        if (oldest->by_field == filter->by_field && !lane_serves(kind, filter->by_field))
            relay_destroy(&filter->lanes[kind].denoiser);
    int ret = complete_oldest(filter, oldest);
    if (ret < 0)
        return ret;

    av_fifo_drain2(filter->waiting, 1);
    filter->received++;
    if ((ret = hand_over(filter, oldest, filtered)) < 0)
        filtered_free(filtered);
    free_waiting(&oldest);
    return ret;
}
