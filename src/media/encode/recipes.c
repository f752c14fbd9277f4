#include "src/media/encode/recipes.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

#include "src/media/encode/codec_options.h"
#include "src/media/pixels/palette.h"
#include "src/media/pixels/pixels.h"

#define YUV_FORMATS(depth)                                                                         \
    AV_PIX_FMT_YUV420P##depth, AV_PIX_FMT_YUV422P##depth, AV_PIX_FMT_YUV444P##depth

static const enum AVPixelFormat y4m_formats[] = {
    AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY9,   AV_PIX_FMT_GRAY10, AV_PIX_FMT_GRAY12, AV_PIX_FMT_GRAY16,
    YUV_FORMATS(),    YUV_FORMATS(9),     YUV_FORMATS(10),   YUV_FORMATS(12),   YUV_FORMATS(14),
    YUV_FORMATS(16),  AV_PIX_FMT_YUV411P, AV_PIX_FMT_NONE,
};
static const enum AVPixelFormat gif_formats[] = {PALETTE_SOURCE_FORMAT, AV_PIX_FMT_NONE};

static const enum AVPixelFormat hardware_formats[] = {AV_PIX_FMT_NV12, AV_PIX_FMT_P010,
                                                      AV_PIX_FMT_NONE};

#define HARDWARE(options, most) .crf_options = (options), .max_crf = (most), .whole_chroma = true
#define UPLOADS_TO(type)        .formats = hardware_formats, .device = AV_HWDEVICE_TYPE_##type

/* global_quality counts 118 to a step. */
#define QUANTIZER_2 "flags=+qscale global_quality=236"

/* The lossy qualities are such that encoding adds no visible noise of its own. */
static const EncoderRecipe recipes[] = {
    {"wrapped_avframe", .lossless = "", .formats = y4m_formats},
    {"libx264,libx264rgb", "crf=16", "qp=0", .max_crf = 51, .whole_chroma = true,
     .codes_fields = true, .faster = "-x preset=veryfast",
     .quick = "x264-params=subme=4:mixed-refs=0:rc-lookahead=20:chroma-qp-offset=-2"},
    {"libx265", "crf=15", "x265-params=lossless=1", "x265-params=log-level=none", .max_crf = 51,
     .min_side = 16, .whole_chroma = true, .faster = "-x preset=ultrafast",
     .quick = "x265-params=rd=2:subme=1:b-adapt=0:fast-intra=1:max-merge=2"},
    {"libvpx-vp9", "crf=18", "lossless=1", "b=0 cpu-used=2 row-mt=1", .max_crf = 63,
     .faster = "-x deadline=realtime -x cpu-used=7"},
    /* VP8 has no constant quality without a ceiling on the rate, nor alpha with hidden frames. */
    {"libvpx", "crf=6 qmin=0 qmax=16", .always = "b=1G cpu-used=2 auto-alt-ref=0", .max_crf = 63,
     .levels = RECIPE_VIDEO_LEVELS},
    {"libsvtav1", "crf=18", .always = "preset=8", .max_crf = 63, .min_side = 64,
     .faster = "-x preset=10", .whole_chroma = true},
    {"libaom-av1", "crf=16", "crf=0 aom-params=lossless=1", "b=0 cpu-used=6 row-mt=1",
     .max_crf = 63, .faster = "-x usage=realtime"},
    {"librav1e", "qp=40", .always = "speed=9", .faster = "-x speed=10", .min_side = 16},
    {"h264_nvenc,hevc_nvenc", "cq=17", "tune=lossless", "preset=p5", HARDWARE("cq", 51)},
    {"av1_nvenc", "cq=20", .always = "preset=p5", HARDWARE("cq", 51)},
    {"h264_qsv,hevc_qsv,av1_qsv,vp9_qsv", "global_quality=17", .formats = hardware_formats,
     HARDWARE("global_quality", 51)},
    {"h264_vaapi,hevc_vaapi", "global_quality=17", UPLOADS_TO(VAAPI),
     HARDWARE("global_quality", 51)},
    {"av1_vaapi,vp9_vaapi", "global_quality=40", .always = "rc_mode=CQP", UPLOADS_TO(VAAPI),
     HARDWARE("global_quality", 63)},
    {"h264_vulkan,hevc_vulkan", "qp=17", UPLOADS_TO(VULKAN), HARDWARE("qp", 51)},
    {"av1_vulkan", "qp=40", UPLOADS_TO(VULKAN), HARDWARE("qp", 63)},
    {"h264_amf", "qp_i=16 qp_p=17 qp_b=18", .formats = hardware_formats,
     HARDWARE("qp_i,qp_p,qp_b", 51)},
    {"hevc_amf", "qp_i=16 qp_p=17", .formats = hardware_formats, HARDWARE("qp_i,qp_p", 51)},
    {"av1_amf", "qp_i=36 qp_p=40", .formats = hardware_formats, HARDWARE("qp_i,qp_p", 63)},
    {"libtheora", "flags=+qscale global_quality=1180 b=0", .levels = RECIPE_VIDEO_LEVELS},
    {"mpeg2video,mpeg4", QUANTIZER_2, .levels = RECIPE_VIDEO_LEVELS, .codes_fields = true},
    {"h263", QUANTIZER_2, .levels = RECIPE_VIDEO_LEVELS, .has_few_sizes = true},
    {"mpeg1video,libxvid,flv,h263p,msmpeg4,msmpeg4v2,wmv1,wmv2,speedhq", QUANTIZER_2,
     .levels = RECIPE_VIDEO_LEVELS},
    {"mjpeg", QUANTIZER_2, .always = "strict=unofficial", .levels = RECIPE_JPEG_LEVELS},
    {"dvvideo", "", .levels = RECIPE_VIDEO_LEVELS, .codes_fields = true, .has_few_sizes = true},
    {"prores_ks,prores,prores_aw,dnxhd", "", .levels = RECIPE_VIDEO_LEVELS, .codes_fields = true,
     .for_editing = true},
    {"cfhd", "quality=film3+", .levels = RECIPE_VIDEO_LEVELS, .for_editing = true},
    {"libwebp", "quality=95", "lossless=1", .levels = RECIPE_WEBP_LEVELS},
    {"libjxl", "distance=0.5", .lossless = "distance=0"},
    {"libopenjpeg,jpegls", .lossless = ""},
    {"jpeg2000", .lossless = "pred=1"},
    {"ffv1", .lossless = "g=1"},
    {"png,apng", .lossless = "pred=paeth"},
    {"tiff", .lossless = "compression_algo=lzw"},
    {"exr", .lossless = "compression=zip16"},
    /* The encoder's comparisons with the last frame assume that the palette stays. */
    {"gif", "", .always = "gifflags=0", .formats = gif_formats, .paletted = true},
};

const EncoderRecipe *recipes_find(const AVCodec *encoder)
{
    static const EncoderRecipe lossless = {.lossless = ""};
    static const EncoderRecipe native = {.transparent = QUANTIZER_2};
    static const EncoderRecipe external = {.transparent = ""}; /* each has a scale of its own */

    for (const EncoderRecipe *recipe = recipes; recipe < recipes + FF_ARRAY_ELEMS(recipes);
         recipe++)
        if (av_match_name(encoder->name, recipe->encoders))
            return recipe;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(encoder->id);
    if (codec && codec->props & AV_CODEC_PROP_LOSSLESS && !(codec->props & AV_CODEC_PROP_LOSSY))
        return &lossless;
    return encoder->wrapper_name ? &external : &native;
}

/* Negative if the source has another codec, or names no profile. */
static int source_profile(const AVCodecContext *context, const Input *input)
{
    return input->video->codecpar->codec_id == context->codec_id ? input->profile : -1;
}

static bool is_444(const AVCodecContext *context)
{
    return pixels_same_subsampling(context->pix_fmt, AV_PIX_FMT_YUV444P);
}

static int tune_prores(AVCodecContext *context, const Input *input)
{
    enum {
        PROXY,
        LT,
        STANDARD,
        HQ,
        FULL_CHROMA,
        XQ
    };
    const int source = source_profile(context, input);
    if (is_444(context))
        context->profile = source == XQ ? XQ : FULL_CHROMA;
    else
        context->profile = source >= PROXY && source <= HQ ? source : HQ;
    return av_opt_set_int(context, "profile", context->profile, AV_OPT_SEARCH_CHILDREN);
}

/* DNxHD's grades are named by one of their bit rates. Returns 0 for a size that has none. */
static int dnxhd_megabits(const AVCodecContext *context, const Input *input)
{
    const int64_t stream_rate = input->video->codecpar->bit_rate;
    const double bits_per_pixel = (double)(stream_rate ? stream_rate : input->demuxer->bit_rate) /
                                  av_q2d(input->frame_rate) / context->width / context->height;
    const bool best =
        pixels_depth(context->pix_fmt) > 8 || bits_per_pixel <= 0 || bits_per_pixel > 3.2;
    const bool interlaced = context->flags & AV_CODEC_FLAG_INTERLACED_DCT;

    if (context->width == 1280 && context->height == 720 && !interlaced)
        return best ? 90 : 60;
    if (context->width == 1920 && context->height == 1080)
        return best ? 185 : bits_per_pixel > 1.5 || interlaced ? 120 : 36;
    return 0;
}

static int tune_dnx(AVCodecContext *context, const Input *input)
{
    enum {
        DNXHD,
        LB,
        SQ,
        HQ,
        HQX,
        FULL_CHROMA
    };
    const int source = source_profile(context, input);
    const int megabits = dnxhd_megabits(context, input);
    const bool interlaced = context->flags & AV_CODEC_FLAG_INTERLACED_DCT;

    int profile = source >= LB && source <= HQ ? source : HQ;
    if (is_444(context))
        profile = FULL_CHROMA;
    else if (megabits && (source == DNXHD || interlaced))
        profile = DNXHD;
    else if (pixels_depth(context->pix_fmt) > 8)
        profile = HQX;

    if (profile == DNXHD)
        context->bit_rate = megabits * INT64_C(1000000);
    else /* DNxHR has no fields */
        context->flags &= ~AV_CODEC_FLAG_INTERLACED_DCT;
    return av_opt_set_int(context, "profile", profile, AV_OPT_SEARCH_CHILDREN);
}

/* Version 3 has checksums and threads, but its slices can miss the last chroma of an odd size. */
static void tune_ffv1(AVCodecContext *context)
{
    enum {
        MIN_SLICED_SIDE = 32
    };
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(context->pix_fmt);
    const bool sliced = FFMIN(context->width, context->height) >= MIN_SLICED_SIDE &&
                        context->width % (1 << layout->log2_chroma_w) == 0 &&
                        context->height % (1 << layout->log2_chroma_h) == 0;
    context->level = sliced ? 3 : 1;
}

/* From version 2.3, SVT-AV1 takes a level in place of a count. It gives that many cores this one.
 */
static int svt_parallelism(int threads)
{
    const char *(*version)(void);
    *(void **)&version = dlsym(RTLD_DEFAULT, "svt_av1_get_version");
    if (version && strverscmp(version(), "v2.3") < 0)
        return threads;
    return 1 + (threads > 1) + (threads > 2) + (threads > 5) + (threads > 11) + (threads > 23);
}

/* These size their thread pools apart from libav's count. */
static int limit_threads(AVCodecContext *context)
{
    if (!context->thread_count)
        return 0;
    if (!strcmp(context->codec->name, "libx265"))
        return codec_options_add(context, "x265-params", "pools=%d", context->thread_count);
    if (!strcmp(context->codec->name, "libsvtav1"))
        return codec_options_add(context, "svtav1-params", "lp=%d",
                                 svt_parallelism(context->thread_count));
    return 0;
}

/* x265 3.5 writes past its buffers when it weighs the blocks of a narrow picture. */
static int spare_narrow_video(AVCodecContext *context)
{
    enum {
        SAFE_WIDTH = 64
    };
    return !strcmp(context->codec->name, "libx265") && context->width < SAFE_WIDTH
               ? codec_options_add(context, "x265-params", "cutree=0")
               : 0;
}

int recipes_tune(AVCodecContext *context, const Input *input)
{
    switch (context->codec_id) {
    case AV_CODEC_ID_PRORES:
        return tune_prores(context, input);
    case AV_CODEC_ID_DNXHD:
        return tune_dnx(context, input);
    case AV_CODEC_ID_FFV1:
        tune_ffv1(context);
        return 0;
    default: {
        const int ret = spare_narrow_video(context);
        return ret < 0 ? ret : limit_threads(context);
    }
    }
}
