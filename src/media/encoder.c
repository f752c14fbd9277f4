#include "src/media/encoder.h"

#include <string.h>

#include <libavutil/pixdesc.h>

#include "src/media/compat.h"
#include "src/media/container.h"

enum {
    MAX_ENCODER_THREADS = 16, /* x265 refuses more, and the others gain little */
};

typedef struct Recipe {
    const char *codec;
    const char *options;               /* split by spaces */
    const enum AVPixelFormat *formats; /* NULL for those that the codec lists */
    int min_side;
    bool whole_chroma; /* the size must be a multiple of the subsampling */
    bool codes_fields;
    bool fixed_rate;
} Recipe;

#define YUV_FORMATS(depth)                                                                         \
    AV_PIX_FMT_YUV420P##depth, AV_PIX_FMT_YUV422P##depth, AV_PIX_FMT_YUV444P##depth

static const enum AVPixelFormat y4m_formats[] = {
    AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY9,   AV_PIX_FMT_GRAY10, AV_PIX_FMT_GRAY12, AV_PIX_FMT_GRAY16,
    YUV_FORMATS(),    YUV_FORMATS(9),     YUV_FORMATS(10),   YUV_FORMATS(12),   YUV_FORMATS(14),
    YUV_FORMATS(16),  AV_PIX_FMT_YUV411P, AV_PIX_FMT_NONE,
};

/* In order of preference. The qualities are such that encoding adds no visible noise of its own. */
static const Recipe recipes[] = {
    {"wrapped_avframe", "", .formats = y4m_formats},
    {"libx264", "crf=16", .whole_chroma = true, .codes_fields = true},
    {"libx265", "crf=16 x265-params=log-level=none", .min_side = 16, .whole_chroma = true},
    {"libvpx-vp9", "crf=18 b=0 cpu-used=2 row-mt=1", .min_side = 1},
    {"ffv1", "g=1", .min_side = 1},
    {"libtheora", "flags=+qscale global_quality=1180 b=0", .fixed_rate = true},
    {"mpeg2video", "flags=+qscale global_quality=236", .codes_fields = true, .fixed_rate = true},
    {"mpeg4", "flags=+qscale global_quality=236", .codes_fields = true, .fixed_rate = true},
};

typedef struct Choice {
    const Recipe *recipe;
    const AVCodec *codec;
    Picture picture;
} Choice;

static bool takes_size(const Recipe *recipe, const Picture *picture, bool interlaced)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(picture->format);
    const int step_x = 1 << layout->log2_chroma_w;
    const int step_y = 1 << (layout->log2_chroma_h + (interlaced && recipe->codes_fields));
    if (recipe->whole_chroma && (picture->width % step_x || picture->height % step_y))
        return false;
    return FFMIN(picture->width, picture->height) >= recipe->min_side;
}

/* The first recipe that loses nothing of the pixel format, or else the one that keeps most bits. */
static Choice choose(const AVOutputFormat *container, const Picture *source, bool interlaced)
{
    Choice best = {0};
    int best_depth = 0;
    for (const Recipe *recipe = recipes; recipe < recipes + FF_ARRAY_ELEMS(recipes); recipe++) {
        const AVCodec *codec = avcodec_find_encoder_by_name(recipe->codec);
        if (!codec || !container_holds_codec(container, codec->id))
            continue;
        const Picture picture = pixels_nearest_planar(
            source, recipe->formats ? recipe->formats : compat_pixel_formats(codec));
        if (picture.format == AV_PIX_FMT_NONE || !takes_size(recipe, &picture, interlaced))
            continue;

        const Choice choice = {recipe, codec, picture};
        if (!pixels_loss(source->format, picture.format))
            return choice;
        const int depth = av_pix_fmt_desc_get(picture.format)->comp[0].depth;
        if (depth > best_depth) {
            best = choice;
            best_depth = depth;
        }
    }
    return best;
}

static void describe_video(AVCodecContext *context, const Input *input, const Picture *picture)
{
    const AVFrame *frame = input->first_frame;
    context->width = picture->width;
    context->height = picture->height;
    context->pix_fmt = picture->format;
    context->colorspace = picture->matrix;
    context->color_range = picture->range;
    context->color_primaries = frame->color_primaries;
    context->color_trc = frame->color_trc;
    context->chroma_sample_location = frame->chroma_location;
    context->sample_aspect_ratio = frame->sample_aspect_ratio;
    context->field_order = compat_field_order(frame);
    context->framerate = input->frame_rate;
}

static int start_codec(AVCodecContext *context, const Recipe *recipe, int threads)
{
    AVDictionary *options = NULL;
    int ret = av_dict_parse_string(&options, recipe->options, "=", " ", 0);

    context->thread_count = FFMIN(threads, MAX_ENCODER_THREADS);
    if (ret >= 0 && threads && !strcmp(recipe->codec, "libx265")) {
        char pools[32]; /* x265 sizes its thread pool apart from its frame threads */
        snprintf(pools, sizeof(pools), ":pools=%d", threads);
        ret = av_dict_set(&options, "x265-params", pools, AV_DICT_APPEND);
    }
    if (ret >= 0)
        ret = avcodec_open2(context, NULL, &options);
    av_dict_free(&options);
    return ret;
}

int encoder_open(Encoder *encoder, const MediaJob *job, const AVOutputFormat *container,
                 const Input *input, const Picture *picture)
{
    encoder->name = job->output.name;
    const bool interlaced = compat_field_order(input->first_frame) != AV_FIELD_PROGRESSIVE;
    const Choice choice = choose(container, picture, interlaced);
    if (!choice.recipe)
        return report_error(encoder->name, "no encoder suits %dx%d video in %s; use .mkv",
                            picture->width, picture->height, container->name);

    AVCodecContext *context = encoder->context = avcodec_alloc_context3(choice.codec);
    if (!context)
        return AVERROR(ENOMEM);
    describe_video(context, input, &choice.picture);
    encoder->fixed_rate = choice.recipe->fixed_rate || container_has_fixed_rate(container);
    encoder->source_time_base = input->video->time_base;
    context->time_base =
        encoder->fixed_rate ? av_inv_q(input->frame_rate) : input->video->time_base;
    if (interlaced && choice.recipe->codes_fields)
        context->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
    if (container->flags & AVFMT_GLOBALHEADER)
        context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;

    const int ret = start_codec(context, choice.recipe, job->threads);
    if (ret < 0)
        return report_failure(encoder->name, "cannot start the encoder", ret);

    const char *label = container_is_y4m(container) ? "y4m" : choice.codec->name;
    const bool usual = container_is_y4m(container) || choice.codec->id == AV_CODEC_ID_H264;
    report(usual ? MEDIA_DEBUG : MEDIA_NOTICE, encoder->name, "encoding %dx%d %s with %s",
           picture->width, picture->height, av_get_pix_fmt_name(context->pix_fmt), label);
    pixels_announce(encoder->name, picture->format, context->pix_fmt, label);
    return converter_open(&encoder->converter, &choice.picture);
}

void encoder_close(Encoder *encoder)
{
    avcodec_free_context(&encoder->context);
    converter_close(&encoder->converter);
}

/* Numbers the frames from the first one's time, and warns once if that moves any of them. */
static void fix_rate(Encoder *encoder, AVFrame *frame)
{
    const AVRational from = encoder->source_time_base, to = encoder->context->time_base;
    if (!encoder->frames_sent)
        encoder->first_pts = frame->pts;
    const int64_t elapsed = av_sat_sub64(frame->pts, encoder->first_pts);
    if (av_rescale_q(elapsed, from, to) != encoder->frames_sent && !encoder->retimed) {
        report(MEDIA_WARNING, encoder->name,
               "uneven frame times become a steady %.5g frames a second; .mkv and .mp4 keep them",
               av_q2d(encoder->context->framerate));
        encoder->retimed = true;
    }
    frame->pts = av_sat_add64(av_rescale_q(encoder->first_pts, from, to), encoder->frames_sent);
    *compat_frame_duration(frame) = 1;
}

int encoder_send(Encoder *encoder, AVFrame *frame)
{
    if (frame) {
        const int ret = converter_apply(&encoder->converter, frame);
        if (ret < 0)
            return ret;
        if (encoder->fixed_rate)
            fix_rate(encoder, frame);
        frame->pict_type = AV_PICTURE_TYPE_NONE; /* or the encoder copies the source's choice */
        frame->quality = encoder->context->global_quality;
        encoder->last_duration = *compat_frame_duration(frame);
        encoder->frames_sent++;
    }
    return avcodec_send_frame(encoder->context, frame);
}

int encoder_receive(Encoder *encoder, AVPacket *packet)
{
    const int ret = avcodec_receive_packet(encoder->context, packet);
    /* Muxers derive durations from timestamps, except at the end, where this one is right. */
    if (ret >= 0 && !packet->duration)
        packet->duration = encoder->last_duration;
    return ret;
}
