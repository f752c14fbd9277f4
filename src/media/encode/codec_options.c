#include "src/media/encode/codec_options.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "base/spelling.h"

enum {
    MAX_KEY = 64,
    MAX_OWN_VALUE = 256,
};

typedef struct Option {
    char key[MAX_KEY];
    const char *value;
} Option;

static Option parse_option(const char *text)
{
    Option option;
    const size_t length = strcspn(text, "=");
    av_strlcpy(option.key, text, FFMIN(length + 1, sizeof(option.key)));
    option.value = text + length + (text[length] == '=');
    return option;
}

static bool has_key(const MediaCodec *settings, const char *keys)
{
    for (int i = 0; i < settings->option_count; i++) {
        const Option option = parse_option(settings->options[i]);
        if (av_match_name(option.key, keys))
            return true;
    }
    return false;
}

bool codec_options_ask_for_loss(const MediaCodec *settings)
{
    return settings->crf >= 0 || has_key(settings, "crf,b,qp,global_quality");
}

const char *codec_options_advise_on_speed(const EncoderRecipe *recipe, const MediaCodec *settings)
{
    for (int i = 0; recipe->faster && i < settings->option_count; i++)
        if (strstr(recipe->faster, settings->options[i]))
            return NULL;
    return recipe->faster;
}

static const struct {
    const char *typed, *meant;
} aliases[] = {
    {"h265,h.265,hvc1", "hevc"},
    {"h.264,avc,avc1", "h264"},
    {"x264", "libx264"},
    {"x265", "libx265"},
    {"svtav1,svt-av1", "libsvtav1"},
    {"aom,libaom", "libaom-av1"},
    {"mpeg2,mpeg-2", "mpeg2video"},
    {"mpeg1,mpeg-1", "mpeg1video"},
    {"mpeg-4,divx,xvid", "mpeg4"},
    {"dv", "dvvideo"},
    {"dnxhr", "dnxhd"},
    {"jpeg,jpg", "mjpeg"},
    {"raw", "rawvideo"},
};

const char *media_codec_spelling(const char *name)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(aliases); i++)
        if (av_match_name(name, aliases[i].typed))
            return aliases[i].meant;

    const AVCodec *codec;
    for (void *position = NULL; (codec = av_codec_iterate(&position));) {
        if (!av_strcasecmp(name, avcodec_get_name(codec->id)))
            return avcodec_get_name(codec->id);
        if (!av_strcasecmp(name, codec->name))
            return codec->name;
    }
    return name;
}

const AVCodec *codec_options_named_encoder(const char *name, enum AVCodecID *codec)
{
    /* "prores" names both, and the codec has a better encoder than that one. */
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get_by_name(name);
    const AVCodec *encoder = descriptor ? NULL : avcodec_find_encoder_by_name(name);
    *codec = descriptor ? descriptor->id : encoder ? encoder->id : AV_CODEC_ID_NONE;
    return encoder;
}

static const AVOption *find_option(AVCodecContext *context, const char *key)
{
    const int flags = AV_OPT_FLAG_ENCODING_PARAM | AV_OPT_FLAG_VIDEO_PARAM;
    const AVOption *own =
        context->codec->priv_class ? av_opt_find(context->priv_data, key, NULL, 0, 0) : NULL;
    return own ? own : av_opt_find(context, key, NULL, flags, 0);
}

static int set_option(AVCodecContext *context, const char *key, const char *value)
{
    const AVOption *option = find_option(context, key);
    if (!option)
        return AVERROR_OPTION_NOT_FOUND;
    if (option->type != AV_OPT_TYPE_DICT)
        return av_opt_set(context, key, value, AV_OPT_SEARCH_CHILDREN);

    AVDictionary *list = NULL;
    int ret;
    if ((ret = av_opt_get_dict_val(context, key, AV_OPT_SEARCH_CHILDREN, &list)) >= 0 &&
        (ret = av_dict_parse_string(&list, value, "=", ":", 0)) >= 0)
        ret = av_opt_set_dict_val(context, key, list, AV_OPT_SEARCH_CHILDREN);
    av_dict_free(&list);
    return ret;
}

int codec_options_add(AVCodecContext *context, const char *key, const char *format, ...)
{
    char value[MAX_OWN_VALUE];
    va_list args;
    va_start(args, format);
    vsnprintf(value, sizeof(value), format, args);
    va_end(args);
    return set_option(context, key, value);
}

static int set_options(AVCodecContext *context, const char *options)
{
    AVDictionary *parsed = NULL;
    int ret = av_dict_parse_string(&parsed, options, "=", " ", 0);
    const AVDictionaryEntry *entry = NULL;
    while (ret >= 0 && (entry = av_dict_get(parsed, "", entry, AV_DICT_IGNORE_SUFFIX)))
        ret = set_option(context, entry->key, entry->value);
    av_dict_free(&parsed);
    return ret;
}

int codec_options_follow_recipe(AVCodecContext *context, const EncoderRecipe *recipe, bool lossless,
                                const MediaCodec *settings)
{
    int ret = set_options(context, recipe->always);
    if (ret < 0)
        return ret;
    if (lossless)
        return set_options(context, recipe->lossless);
    if (!has_key(settings, "preset,tune,x264opts,x264-params,x265-params") &&
        (ret = set_options(context, recipe->quick)) < 0)
        return ret;
    /* Encoders let a constant quality overrule these. */
    if (settings->crf >= 0 || has_key(settings, "b,qp"))
        return 0;
    return set_options(context, recipe->transparent);
}

static int set_crf(AVCodecContext *context, double crf, const char *file)
{
    const char *name = context->codec->name;
    const EncoderRecipe *recipe = recipes_find(context->codec);
    if (recipe->max_crf && crf > recipe->max_crf)
        return report_error(file, "%s takes a --crf from 0 to %d", name, recipe->max_crf);
    for (const char *keys = recipe->crf_options ? recipe->crf_options : "crf"; *keys;) {
        char key[MAX_KEY];
        const size_t length = strcspn(keys, ",");
        av_strlcpy(key, keys, length + 1);
        keys += length + (keys[length] == ',');
        if (!find_option(context, key))
            return report_error(file, "%s has no --crf scale", name);
        if (av_opt_set_double(context, key, crf, AV_OPT_SEARCH_CHILDREN) < 0)
            return report_error(file, "%s does not take --crf %g", name, crf);
    }
    return 0;
}

/* These would make the encoder expect other frames than it gets. */
static bool describes_frames(const char *key)
{
    return av_match_name(key, "video_size,pixel_format,time_base");
}

/* x264 would print its own complaint, before libav has given it a log. */
static int set_users_option(AVCodecContext *context, const Option *option)
{
    if (describes_frames(option->key))
        return AVERROR_OPTION_NOT_FOUND;
    if (av_strstart(context->codec->name, "libx264", NULL) && !strcmp(option->key, "preset") &&
        !av_match_name(option->value, "ultrafast,superfast,veryfast,faster,fast,medium,slow,slower,"
                                      "veryslow,placebo,0,1,2,3,4,5,6,7,8,9"))
        return AVERROR(EINVAL);
    return set_option(context, option->key, option->value);
}

int codec_options_follow_user(AVCodecContext *context, const MediaCodec *settings, const char *file)
{
    const char *name = context->codec->name;
    if (settings->crf >= 0 && set_crf(context, settings->crf, file) < 0)
        return REPORTED;

    for (int i = 0; i < settings->option_count; i++) {
        const Option option = parse_option(settings->options[i]);
        const int ret = set_users_option(context, &option);
        if (ret == AVERROR_OPTION_NOT_FOUND)
            return report_error(file, "%s has no option '%s'; ffmpeg -h encoder=%s lists them",
                                name, option.key, name);
        if (ret < 0)
            return report_error(file, "%s does not take '%s' for its option '%s'", name,
                                option.value, option.key);
    }
    return 0;
}

int codec_options_open(AVCodecContext *context, const MediaCodec *settings, const char *file)
{
    static const char *const refusals[] = {"Unknown option", "Invalid value for",
                                           "Error parsing option"};
    report_take_complaint();
    if (!settings->option_count)
        return avcodec_open2(context, NULL, NULL);

    context->log_level_offset = AV_LOG_ERROR - AV_LOG_WARNING; /* warnings become complaints */
    const int ret = avcodec_open2(context, NULL, NULL);
    context->log_level_offset = 0;
    if (ret < 0)
        return ret;

    const Complaint complaint = report_take_complaint();
    for (size_t i = 0; i < FF_ARRAY_ELEMS(refusals); i++)
        if (av_strstart(complaint.text, refusals[i], NULL))
            return report_error(file, "%s refuses a --codec-option: %s", context->codec->name,
                                complaint.text);
    return 0;
}

static bool check_encoder(const AVCodec *encoder, const MediaCodec *settings)
{
    AVCodecContext *context = avcodec_alloc_context3(encoder);
    const int ret = context ? codec_options_follow_user(context, settings, NULL)
                            : report_failure(NULL, "cannot check the codec", AVERROR(ENOMEM));
    avcodec_free_context(&context);
    report_take_complaint();
    return ret >= 0;
}

static void report_unknown_name(const char *name)
{
    Spelling spelling = spelling_start(name, strlen(name));
    for (size_t i = 0; i < FF_ARRAY_ELEMS(aliases); i++)
        if (avcodec_find_encoder_by_name(aliases[i].meant) ||
            avcodec_descriptor_get_by_name(aliases[i].meant))
            spelling_compare_all(&spelling, aliases[i].typed);
    const AVCodec *encoder;
    for (void *position = NULL; (encoder = av_codec_iterate(&position));) {
        if (av_codec_is_encoder(encoder) && encoder->type == AVMEDIA_TYPE_VIDEO) {
            spelling_compare_all(&spelling, avcodec_get_name(encoder->id));
            spelling_compare_all(&spelling, encoder->name);
        }
    }
    if (spelling.nearest[0] && av_strcasecmp(media_codec_spelling(spelling.nearest), name))
        report_error(NULL, "this FFmpeg has no video encoder '%s'; did you mean %s?", name,
                     spelling.nearest);
    else
        report_error(NULL, "this FFmpeg has no video encoder '%s'; ffmpeg -encoders lists them",
                     name);
}

bool media_is_av1(const char *name)
{
    enum AVCodecID codec;
    codec_options_named_encoder(name, &codec);
    return codec == AV_CODEC_ID_AV1;
}

static bool check_name(const MediaCodec *settings)
{
    enum AVCodecID codec;
    const AVCodec *named = codec_options_named_encoder(settings->name, &codec), *encoder,
                  *last = NULL;
    int count = 0;
    bool lossless = false, crf = false;
    for (void *position = NULL; (encoder = av_codec_iterate(&position));) {
        if (!av_codec_is_encoder(encoder) || encoder->type != AVMEDIA_TYPE_VIDEO ||
            (named ? encoder != named : encoder->id != codec))
            continue;
        lossless |= recipes_find(encoder)->lossless != NULL;
        crf |= recipes_find(encoder)->max_crf > 0;
        last = encoder;
        count++;
    }

    if (!count)
        report_unknown_name(settings->name);
    else if (settings->keep_grain && codec != AV_CODEC_ID_AV1)
        report_error(NULL, "only AV1 carries grain; leave out --codec, or --keep-grain");
    else if (settings->lossless && !lossless)
        report_error(NULL, "%s has no lossless mode", settings->name);
    else if (count > 1 && settings->crf >= 0 && !crf)
        report_error(NULL, "%s has no --crf scale", settings->name);
    else /* which of several encoders gets the options depends on the input */
        return count > 1 || check_encoder(last, settings);
    return false;
}

bool media_check_codec(const MediaCodec *settings)
{
    if (settings->lossless && settings->crf >= 0) {
        report_error(NULL, "--crf and --lossless exclude each other");
        return false;
    }
    for (int i = 0; i < settings->option_count; i++) {
        const char *option = settings->options[i];
        if (option[0] == '=' || !strchr(option, '=')) {
            report_error(NULL, "--codec-option takes KEY=VALUE, not '%s'", option);
            return false;
        }
    }
    return !settings->name || check_name(settings);
}
