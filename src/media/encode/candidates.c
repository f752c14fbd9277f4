#include "src/media/encode/candidates.h"

#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

#include "src/media/common/compat.h"
#include "src/media/common/container.h"
#include "src/media/encode/codec_options.h"
#include "src/media/pixels/hardware.h"
#include "src/media/pixels/repack.h"

/* The encoders to use when the source's codec will not do, in order of preference. */
static const char *const lossy_defaults[] = {
    "libx264",   "libx265",   "libvpx-vp9", "libsvtav1", "libaom-av1", "ffv1",
    "prores_ks", "libtheora", "mpeg2video", "mpeg4",     "dnxhd",      NULL,
};
static const char *const lossless_defaults[] = {
    "ffv1", "libx264", "libx264rgb", "libx265", "libvpx-vp9", "libaom-av1", "png", NULL,
};

/* These are better than what libav lists first for their codecs. */
static const char *const favourites[] = {"libsvtav1", "prores_ks", "libwebp", NULL};

typedef struct Search {
    Candidates *found;
    const MediaCodec *settings;
    const AVOutputFormat *container;
    const Input *input;
    const PictureFormat *picture;
    const OutputPlan *plan;
    enum AVCodecID image_codec; /* that the output's name asks for, if any */
    bool wants_lossless, keeps_depth;
    int encoders; /* how many have been considered */
    bool any_held, any_in_mode;
    int error;
} Search;

bool candidates_are_images(const AVOutputFormat *container)
{
    return av_match_name(container->name, "image2,image2pipe");
}

static bool reads_images(const Input *input)
{
    const char *demuxer = input->demuxer->iformat->name;
    return av_match_name(demuxer, "image2,image2pipe,gif,apng") || strstr(demuxer, "_pipe");
}

static bool contains(const uint8_t *data, size_t size, const char *text)
{
    const size_t length = strlen(text);
    for (size_t i = 0; i + length <= size; i++)
        if (!memcmp(data + i, text, length))
            return true;
    return false;
}

/* x264 and x265 write their settings into the stream. */
static bool has_setting(const Input *input, const char *setting)
{
    const AVFrame *frame = input->first_frame;
    for (int i = 0; i < frame->nb_side_data; i++) {
        const AVFrameSideData *data = frame->side_data[i];
        if (data->type == AV_FRAME_DATA_SEI_UNREGISTERED &&
            contains(data->data, data->size, setting))
            return true;
    }
    return contains(input->decoder->extradata, input->decoder->extradata_size, setting);
}

static bool is_lossless(const Input *input)
{
    enum {
        H264_HIGH_444_PREDICTIVE = 244
    };
    const AVCodecContext *decoder = input->decoder;
    switch (decoder->codec_id) {
    case AV_CODEC_ID_H264: /* with subsampled chroma, that profile has no other use */
        return decoder->profile == H264_HIGH_444_PREDICTIVE &&
               (!pixels_same_subsampling(input->first_frame->format, AV_PIX_FMT_YUV444P) ||
                has_setting(input, " qp=0"));
    case AV_CODEC_ID_HEVC:
        return has_setting(input, " lossless ");
    case AV_CODEC_ID_GIF: /* but denoising makes more colours than it holds */
        return false;
    case AV_CODEC_ID_EXR:
    case AV_CODEC_ID_JPEGLS:
        return true;
    default:
        break;
    }
    const AVCodecDescriptor *codec = avcodec_descriptor_get(decoder->codec_id);
    return compat_decoded_losslessly(decoder, input->first_frame) ||
           (codec && codec->props & AV_CODEC_PROP_LOSSLESS &&
            !(codec->props & AV_CODEC_PROP_LOSSY));
}

static bool holds(const Search *search, enum AVCodecID codec)
{
    if (candidates_are_images(search->container))
        return search->image_codec == AV_CODEC_ID_NONE || codec == search->image_codec;
    return codec == search->container->video_codec ||
           container_holds_codec(search->container, codec);
}

static bool takes_size(const EncoderRecipe *recipe, const PictureFormat *picture)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(picture->format);
    const bool by_field = picture->fields != AV_FIELD_PROGRESSIVE && recipe->codes_fields;
    const int step_x = 1 << layout->log2_chroma_w;
    const int step_y = 1 << (layout->log2_chroma_h + by_field);
    if (recipe->whole_chroma && (picture->width % step_x || picture->height % step_y))
        return false;
    return FFMIN(picture->width, picture->height) >= recipe->min_side;
}

static bool can_deliver(const Search *search, const AVCodec *encoder, enum AVPixelFormat format)
{
    /* A container names raw video by a tag, and readers take one without for another format. */
    if (encoder->id == AV_CODEC_ID_RAWVIDEO && !avcodec_pix_fmt_to_codec_tag(format) &&
        !container_holds_one_stream(search->container))
        return false;
    if (search->settings->keep_grain && pixels_model(format) == PIXELS_RGB)
        return false; /* grain is measured in YUV */
    const uint64_t flags = av_pix_fmt_desc_get(format)->flags;
    /* VP8 and VP9 code alpha as a second layer, for which only Matroska has a place. */
    if (flags & AV_PIX_FMT_FLAG_ALPHA && av_strstart(encoder->name, "libvpx", NULL) &&
        !av_match_name(search->container->name, "matroska,webm"))
        return false;
    if (flags & (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_HWACCEL))
        return false;
    return format == search->picture->format || sws_isSupportedOutput(format) ||
           repack_is_possible(search->picture->format, format);
}

static PictureFormat picture_for(const Search *search, const AVCodec *encoder,
                                 enum AVPixelFormat format)
{
    const PictureFormat *source = search->picture;
    PictureFormat picture = pixels_convert(source, format);
    if (pixels_model(format) != PIXELS_YUV)
        return picture;

    if (search->plan->treatments & TREAT_LIMIT_RANGE && picture.range == AVCOL_RANGE_JPEG)
        picture.range = AVCOL_RANGE_MPEG;
    if (pixels_model(source->format) == PIXELS_RGB &&
        search->input->first_frame->color_primaries == AVCOL_PRI_BT2020)
        picture.matrix = AVCOL_SPC_BT2020_NCL;
    if (encoder->id == search->input->decoder->codec_id &&
        pixels_model(source->format) == PIXELS_YUV)
        return picture; /* whatever levels it has, the codec has held them before */

    const RecipeLevels levels = recipes_find(encoder)->levels;
    if (levels == RECIPE_JPEG_LEVELS || levels == RECIPE_WEBP_LEVELS)
        picture.matrix = AVCOL_SPC_BT470BG;
    if (levels == RECIPE_JPEG_LEVELS)
        picture.range = AVCOL_RANGE_JPEG;
    else if (levels != RECIPE_ANY_LEVELS && picture.range == AVCOL_RANGE_JPEG)
        picture.range = AVCOL_RANGE_MPEG;
    return picture;
}

static int loss_cost(const Search *search, const Candidate *candidate)
{
    const enum AVPixelFormat from = search->picture->format, to = candidate->picture.format;
    unsigned loss = pixels_loss(from, to);
    if (candidate->recipe->for_editing && search->keeps_depth &&
        candidate->encoder->id == search->input->decoder->codec_id)
        loss &= ~PIXELS_LOSE_DEPTH;
    /* Lossy coding is meant for YUV. */
    if (!search->wants_lossless && pixels_model(to) == PIXELS_YUV)
        loss &= ~PIXELS_LOSE_MODEL;
    const int missing_bits = FFMAX(pixels_depth(from) - pixels_depth(to), 0);
    return (int)loss << 8 | (search->wants_lossless ? missing_bits : 0);
}

static int compare_candidates(const void *a, const void *b)
{
    const int *first = ((const Candidate *)a)->costs, *second = ((const Candidate *)b)->costs;
    for (int i = 0; i < COST_COUNT; i++)
        if (first[i] != second[i])
            return FFDIFFSIGN(first[i], second[i]);
    return 0;
}

static bool is_listed(enum AVPixelFormat format, const enum AVPixelFormat *formats)
{
    while (*formats != format && *formats != AV_PIX_FMT_NONE)
        formats++;
    return *formats == format;
}

/* Every format is a candidate, since an encoder may refuse the nearest at this size or rate. */
static void add_formats(Search *search, Candidate candidate, const enum AVPixelFormat *formats)
{
    const enum AVPixelFormat source = search->picture->format;
    int nearest = INT_MAX;
    for (int i = 0; formats[i] != AV_PIX_FMT_NONE; i++)
        if (can_deliver(search, candidate.encoder, formats[i]))
            nearest = FFMIN(nearest, pixels_distance(source, pixels_plain_twin(formats[i])));

    for (int i = 0; formats[i] != AV_PIX_FMT_NONE; i++) {
        const enum AVPixelFormat format = pixels_plain_twin(formats[i]);
        if (!can_deliver(search, candidate.encoder, format) ||
            (format != formats[i] && is_listed(format, formats)))
            continue;
        candidate.label = candidate.recipe->paletted ? AV_PIX_FMT_PAL8 : formats[i];
        candidate.picture = picture_for(search, candidate.encoder, format);
        if (format != formats[i])
            candidate.picture.range = AVCOL_RANGE_JPEG;
        if (!takes_size(candidate.recipe, &candidate.picture))
            continue;

        const int distance = pixels_distance(source, format);
        const bool exact = format == source || repack_is_possible(source, format);
        candidate.costs[COST_LOSS] = loss_cost(search, &candidate);
        candidate.costs[COST_DETOUR] = distance > nearest || (search->wants_lossless && !exact);
        candidate.costs[COST_DISTANCE] = distance;
        candidate.costs[COST_FORMAT] = i;
        if (!av_dynarray2_add((void **)&search->found->list, &search->found->count,
                              sizeof(candidate), (const uint8_t *)&candidate))
            search->error = AVERROR(ENOMEM);
    }
}

/* Few programs expect FFV1 in MP4, or x264's H.264 in MXF, unless it has come from there. */
static bool would_surprise(const Search *search, enum AVCodecID codec)
{
    const Input *input = search->input;
    const char *container = search->container->name;
    const bool was_there = input->decoder->codec_id == codec &&
                           av_match_name(container, input->demuxer->iformat->name);
    return !search->settings->name && !was_there &&
           ((codec == AV_CODEC_ID_FFV1 && !strcmp(container, "mp4")) ||
            (codec == AV_CODEC_ID_H264 && !strcmp(container, "mxf")));
}

static bool is_unfit(const OutputPlan *plan, enum AVCodecID codec)
{
    for (int i = 0; i < plan->unfit_count; i++)
        if (plan->unfit_codecs[i] == codec)
            return true;
    return false;
}

static void add_encoder(Search *search, const AVCodec *encoder)
{
    if (!encoder || !holds(search, encoder->id) || would_surprise(search, encoder->id) ||
        is_unfit(search->plan, encoder->id))
        return;
    search->any_held = true;

    const MediaCodec *settings = search->settings;
    const EncoderRecipe *recipe = recipes_find(encoder);
    const bool lossless = recipe->lossless && (search->wants_lossless || !recipe->transparent);
    const bool named = settings->name && !strcmp(encoder->name, settings->name);
    if ((settings->lossless && !lossless) || (settings->crf >= 0 && !recipe->max_crf && !named))
        return;
    search->any_in_mode = true;

    Candidate candidate = {.encoder = encoder, .recipe = recipe, .lossless = lossless};
    candidate.costs[COST_LOSSY] = search->wants_lossless && !lossless;
    candidate.costs[COST_ENCODER] = search->encoders++;
    const enum AVPixelFormat own[] = {search->picture->format, AV_PIX_FMT_NONE};
    const enum AVPixelFormat *formats =
        recipe->formats ? recipe->formats : compat_pixel_formats(encoder);
    add_formats(search, candidate, formats ? formats : own);
}

static void add_encoders(Search *search, const char *const *names)
{
    for (; *names; names++)
        add_encoder(search, avcodec_find_encoder_by_name(*names));
}

/* Unless `any`, only the encoders that are known to reach a transparent quality. Hardware has to be
 * named, so that it is probed. */
static void add_codec(Search *search, enum AVCodecID codec, bool any)
{
    const AVCodec *encoder;
    const int before = search->encoders;
    for (const char *const *name = favourites; *name; name++)
        if ((encoder = avcodec_find_encoder_by_name(*name)) && encoder->id == codec)
            add_encoder(search, encoder);

    for (void *position = NULL; (encoder = av_codec_iterate(&position));) {
        if (!av_codec_is_encoder(encoder) || encoder->id != codec)
            continue;
        const EncoderRecipe *recipe = recipes_find(encoder);
        if ((recipe->encoders || recipe->lossless) && !hardware_is_behind(encoder))
            add_encoder(search, encoder);
    }
    encoder = avcodec_find_encoder(codec);
    if (any && search->encoders == before && encoder && !hardware_is_behind(encoder))
        add_encoder(search, encoder);
}

static bool keeps_codec(const Search *search)
{
    const Input *input = search->input;
    if (candidates_are_images(search->container))
        return reads_images(input);
    if (reads_images(input)) /* few players take a video made of JPEG or PNG images */
        return false;
    /* Containers take any uncompressed layout, but each can name only a few. */
    if (input->decoder->codec_id == AV_CODEC_ID_RAWVIDEO)
        return search->picture->format == input->decoder->pix_fmt &&
               av_match_name(search->container->name, input->demuxer->iformat->name);
    return true;
}

static void add_all(Search *search)
{
    enum AVCodecID codec = search->image_codec;
    const char *name = search->settings->name;
    const AVCodec *named = name ? codec_options_named_encoder(name, &codec) : NULL;
    if (named) {
        add_encoder(search, named);
        return;
    }
    if (name || codec != AV_CODEC_ID_NONE) {
        add_codec(search, codec, true);
        return;
    }

    if (keeps_codec(search))
        add_codec(search, search->input->decoder->codec_id, false);
    if (candidates_are_images(search->container)) {
        add_codec(search, AV_CODEC_ID_PNG, true);
        return;
    }
    if (search->wants_lossless)
        add_encoders(search, lossless_defaults);
    add_encoders(search, lossy_defaults);
    add_codec(search, search->container->video_codec, true);
}

static bool wants_lossless(const Search *search)
{
    const MediaCodec *settings = search->settings;
    if (settings->lossless)
        return true;
    if (!search->found->lossless_source || codec_options_ask_for_loss(settings))
        return false;
    if (settings->name) { /* to name another codec is to ask for it as it is usually used */
        enum AVCodecID codec;
        codec_options_named_encoder(settings->name, &codec);
        return codec == search->input->decoder->codec_id;
    }
    /* y4m says nothing of where its video came from, and these containers are for playing. */
    return strcmp(search->input->demuxer->iformat->name, MEDIA_CONTAINER_Y4M) != 0 ||
           !av_match_name(search->container->name, "mp4,mov,ipod,webm,mpegts,flv");
}

static enum AVCodecID image_codec_for(const char *name)
{
    const AVOutputFormat *images = av_guess_format("image2", NULL, NULL);
    const AVOutputFormat *own = av_guess_format(NULL, name, NULL);
    if (!images || !own)
        return AV_CODEC_ID_NONE;
    const enum AVCodecID codec = av_guess_codec(images, NULL, name, NULL, AVMEDIA_TYPE_VIDEO);
    /* For an extension that it does not know, the guess is JPEG. */
    return codec == images->video_codec ? own->video_codec : codec;
}

bool candidates_include(const AVOutputFormat *container, const char *name, enum AVCodecID codec)
{
    Search search = {.container = container};
    if (candidates_are_images(container))
        search.image_codec = image_codec_for(name);
    return holds(&search, codec);
}

const char *candidates_remedy(const OutputPlan *plan)
{
    const MediaCodec *settings = &plan->job->codec;
    const bool holds_all = !strcmp(plan->container->name, "matroska");
    if (settings->keep_grain && settings->name && strcmp(settings->name, "av1") != 0)
        return "--codec av1 tries the other encoders";
    if (settings->keep_grain)
        return "leave out --keep-grain";
    if (settings->name)
        return holds_all ? "leave out --codec" : "use .mkv without --codec";
    return holds_all ? "try --lossless" : "use .mkv";
}

static int explain_none(const Search *search, const char *file)
{
    const MediaCodec *settings = search->settings;
    const char *container = container_is_y4m(search->container) ? "y4m" : search->container->name;
    if (search->image_codec != AV_CODEC_ID_NONE)
        container = avcodec_get_name(search->image_codec);

    if (!search->any_held && settings->keep_grain)
        return report_error(file, "%s cannot hold AV1, which carries the grain; use .mkv or .mp4",
                            container);
    if (!search->any_held && settings->name)
        return report_error(file, "%s cannot hold %s video; choose another --codec or container",
                            container, settings->name);
    if (!search->any_held)
        return report_error(file, "this FFmpeg has no encoder for %s; use .mkv", container);
    if (!search->any_in_mode)
        return report_error(file, "no encoder for %s has a %s; use .mkv", container,
                            settings->lossless ? "lossless mode" : "--crf scale");
    return report_error(file, "%s cannot take %dx%d %s video; %s",
                        settings->name ? settings->name : container, search->picture->width,
                        search->picture->height, av_get_pix_fmt_name(search->picture->format),
                        candidates_remedy(search->plan));
}

int candidates_find(Candidates *candidates, const OutputPlan *plan, const PictureFormat *picture)
{
    const MediaJob *job = plan->job;
    const AVOutputFormat *container = plan->container;
    *candidates = (Candidates){.lossless_source = is_lossless(plan->input)};
    Search search = {candidates,
                     &job->codec,
                     container,
                     plan->input,
                     picture,
                     plan,
                     .keeps_depth = !job->picture.depth};
    if (candidates_are_images(container))
        search.image_codec = image_codec_for(job->output.name);
    search.wants_lossless = wants_lossless(&search);

    add_all(&search);
    if (search.error)
        return search.error;
    if (!candidates->count)
        return explain_none(&search, job->output.name);
    qsort(candidates->list, candidates->count, sizeof(*candidates->list), compare_candidates);
    return 0;
}
