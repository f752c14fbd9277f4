#include "src/cli/options/option_table.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/cli/console/message.h"
#include "src/cli/options/values.h"

#define PRESETS "veryfast, fast, medium, slow, veryslow"

enum {
    MAX_CRF = 63,
    MAX_DEVICE = 255,
    DEFAULT_PROBE_TIMEOUT = 60, /* waking a GPU and compiling its kernels can take many seconds */
};

#define PARSER(name)                                                                               \
    static bool name(__attribute__((unused)) const Option *option,                                 \
                     __attribute__((unused)) const char *origin,                                   \
                     __attribute__((unused)) const char *text, void *member)

PARSER(set_flag)
{
    return *(bool *)member = true;
}

PARSER(set_constant)
{
    *(int *)member = option->least;
    return true;
}

PARSER(set_action)
{
    const Action before = *(Action *)member, action = *(Action *)member = (Action)option->least;
    return before == ACTION_DENOISE || before == action ||
           message_fail(NULL, "give only one of --analyze, --preview, --join, --list-devices, "
                              "--self-test and --benchmark");
}

PARSER(set_number)
{
    return parse_number(origin, text, option->most, member);
}

PARSER(set_amount)
{
    return set_number(option, origin, text ? text : "1", member);
}

PARSER(set_count)
{
    return (!option->words || parse_word(origin, text, option->words) >= 0) &&
           parse_count(origin, text, option->least, option->most, member);
}

PARSER(set_word)
{
    const int position = parse_word(origin, text, option->words);
    *(int *)member = option->least + position;
    return position >= 0;
}

PARSER(set_time)
{
    return parse_time(origin, text, member) &&
           (*(int64_t *)member >= option->least || message_fail(origin, "it must be more than 0"));
}

PARSER(set_name)
{
    *(const char **)member = text;
    return text[0] || message_fail(origin, "the name is empty");
}

PARSER(add_codec_option)
{
    MediaCodec *codec = member;
    if (codec->option_count == MEDIA_MAX_CODEC_OPTIONS) {
        message_format(MEDIA_ERROR, origin, "give at most %d", MEDIA_MAX_CODEC_OPTIONS);
        return false;
    }
    codec->options[codec->option_count++] = text;
    return true;
}

PARSER(add_zone)
{
    ZoneTexts *zones = member;
    if (zones->count == MAX_TYPED_ZONES) {
        message_format(MEDIA_ERROR, origin, "give at most %d, or a --zone-file", MAX_TYPED_ZONES);
        return false;
    }
    zones->list[zones->count++] = text;
    return true;
}

PARSER(set_rate)
{
    MediaRate *rate = member;
    return parse_rate(origin, text, MEDIA_MAX_RATE, &rate->frames, &rate->seconds);
}

static bool add_to_preview(MediaPreview *preview, const char *origin, const char *item)
{
    if (item[0] == '+')
        return parse_place(origin, item, &preview->x, &preview->y);
    if (preview->count == MEDIA_MAX_PANELS) {
        message_format(MEDIA_ERROR, origin, "give at most %d to compare", MEDIA_MAX_PANELS);
        return false;
    }
    MediaPanel *panel = &preview->panels[preview->count++];
    *panel = (MediaPanel){-1, -1};
    return isalpha((unsigned char)item[0])
               ? (panel->preset = parse_word(origin, item, PRESETS)) >= 0
               : parse_number(origin, item, AVD_MAX_STRENGTH, &panel->strength);
}

PARSER(set_preview)
{
    Options *options = member;
    options->preview = (MediaPreview){.x = -1, .y = -1};
    char *list = strdup(text ? text : ""), *rest = list;
    bool ok = list ? set_action(option, origin, text, &options->action)
                   : message_fail(origin, strerror(ENOMEM));
    for (const char *item; ok && (item = strsep(&rest, ", "));)
        ok = !item[0] || add_to_preview(&options->preview, origin, item);
    free(list);
    return ok;
}

PARSER(set_backends)
{
    *(const char **)member = text;
    if (avd_backends_check(text) == AVD_OK)
        return true;
    message_format(MEDIA_ERROR, NULL,
                   "%s: '%s' is not auto or a list of cuda, rocm, vulkan and cpu", origin, text);
    return false;
}

PARSER(set_devices)
{
    DeviceWish *wish = member;
    wish->all = !strcasecmp(text, "all");
    wish->count =
        wish->all ? 0 : parse_counts(origin, text, MAX_DEVICE, wish->indices, MEDIA_MAX_DEVICES);
    return wish->all || wish->count;
}

PARSER(set_share)
{
    Options *options = member;
    return parse_share(origin, text, MAX_PARTS, &options->part, &options->part_count);
}

#define DESCRIBER(name)                                                                            \
    static void name(FILE *out, const Option *option, const void *member,                          \
                     __attribute__((unused)) const void *usual)

DESCRIBER(describe_flag)
{
    if (*(const bool *)member)
        fprintf(out, " --%s", option->name);
}

DESCRIBER(describe_number)
{
    if (*(const double *)member != *(const double *)usual)
        fprintf(out, " --%s=%.15g", option->name, *(const double *)member);
}

DESCRIBER(describe_count)
{
    if (*(const int *)member != *(const int *)usual)
        fprintf(out, " --%s=%d", option->name, *(const int *)member);
}

DESCRIBER(describe_word)
{
    if (*(const int *)member == *(const int *)usual)
        return;
    const char *word = option->words;
    for (int value = option->least; value < *(const int *)member; value++)
        word += strcspn(word, " ") + 1;
    fprintf(out, " --%s=%.*s", option->name, (int)strcspn(word, ","), word);
}

DESCRIBER(describe_name)
{
    if (*(const char *const *)member)
        fprintf(out, " --%s=%s", option->name, *(const char *const *)member);
}

DESCRIBER(describe_rate)
{
    const MediaRate *rate = member;
    if (rate->frames)
        fprintf(out, " --%s=%d/%d", option->name, rate->frames, rate->seconds);
}

DESCRIBER(describe_codec_options)
{
    const MediaCodec *codec = member;
    for (int i = 0; i < codec->option_count; i++)
        fprintf(out, " --%s=%s", option->name, codec->options[i]);
}

static const OptionKind flag = {no_argument, set_flag, describe_flag};
static const OptionKind constant = {no_argument, set_constant, describe_count};
static const OptionKind action = {no_argument, set_action, NULL};
static const OptionKind number = {required_argument, set_number, describe_number};
static const OptionKind amount = {optional_argument, set_amount, describe_number};
static const OptionKind count = {required_argument, set_count, describe_count};
static const OptionKind word = {required_argument, set_word, describe_word};
static const OptionKind time_span = {required_argument, set_time, NULL};
static const OptionKind name = {required_argument, set_name, describe_name};
static const OptionKind codec_option = {required_argument, add_codec_option,
                                        describe_codec_options};
static const OptionKind rate = {required_argument, set_rate, describe_rate};
static const OptionKind zone = {required_argument, add_zone, NULL};
static const OptionKind preview = {optional_argument, set_preview, NULL};
static const OptionKind backends = {required_argument, set_backends, NULL};
static const OptionKind devices = {required_argument, set_devices, NULL};
static const OptionKind share = {required_argument, set_share, NULL};

#define AT(member) .offset = offsetof(Options, member)

/* Those that shape the video stand in the order in which stored parts name them. */
const Option option_table[] = {
    {"preset", &word, 'p', AT(settings.preset), .words = PRESETS, .variable = "AVDENOISE_PRESET"},
    {"strength", &number, 's', AT(settings.strength), .most = AVD_MAX_STRENGTH},
    {"luma-strength", &number, 0, AT(settings.luma_strength), .most = AVD_MAX_STRENGTH},
    {"chroma-strength", &number, 0, AT(settings.chroma_strength), .most = AVD_MAX_STRENGTH},
    {"sigma", &number, 0, AT(settings.sigma), .most = AVD_MAX_SIGMA},
    {"temporal-radius", &count, 0, AT(settings.temporal_radius), .most = AVD_MAX_TEMPORAL_RADIUS},
    {"search-radius", &count, 0, AT(settings.search_radius), .most = AVD_MAX_SEARCH_RADIUS},
    {"patch-radius", &count, 0, AT(settings.patch_radius), .most = AVD_MAX_PATCH_RADIUS},
    {"depth", &count, 0, AT(picture.depth), .most = 16, .words = "8, 9, 10, 12, 14, 16"},
    {"crf", &number, 0, AT(codec.crf), .most = MAX_CRF},
    {"algorithm", &word, 'a', AT(settings.algorithm), .words = "tubes, nlmeans"},
    {"field-order", &word, 0, AT(picture.fields), .words = "auto, progressive, tff, bff"},
    {"dither", &flag, 0, AT(picture.dither)},
    {"show", &word, 0, AT(show), .least = MEDIA_SHOW_SPLIT, .words = "split, noise, map"},
    {"format", &name, 'f', AT(format)},
    {"codec", &name, 'c', AT(codec.name)},
    {"lossless", &flag, 0, AT(codec.lossless)},
    {"codec-option", &codec_option, 'x', AT(codec)},
    {"dust", &amount, 0, AT(settings.dust), .most = AVD_MAX_DUST},
    {"deflicker", &amount, 0, AT(settings.deflicker), .most = 1},
    {"rate", &rate, 0, AT(picture.rate)},
    {"keep-grain", &flag, 0, AT(codec.keep_grain)},

    /* Parts name these by what they hold. */
    {"zone", &zone, 0, AT(zones), .same_video = true},
    {"zone-file", &name, 0, AT(zone_file), .same_video = true},
    {"noise-profile", &name, 0, AT(profile_file), .same_video = true},

    {"allow-loss", &flag, 0, AT(allow_loss), .same_video = true},
    {"start", &time_span, 0, AT(range.start), .same_video = true},
    {"duration", &time_span, 0, AT(range.duration), .least = 1, .same_video = true},
    {"frames", &count, 0, AT(range.frames), .least = 1, .most = INT_MAX, .same_video = true},
    {"analyze", &action, 0, AT(action), .least = ACTION_ANALYZE, .same_video = true},
    {"preview", &preview, 0, .least = ACTION_PREVIEW, .same_video = true},
    {"json", &flag, 0, AT(json), .same_video = true},
    {"grain-table", &name, 0, AT(grain_table), .same_video = true},
    {"grain-segments", &word, 0, AT(grain_segments), .words = "scenes, one", .same_video = true},
    {"backend", &backends, 'b', AT(device.options.backends), .variable = "AVDENOISE_BACKEND",
     .same_video = true},
    {"device", &devices, 'd', AT(device), .variable = "AVDENOISE_DEVICE", .same_video = true},
    {"hwaccel", &word, 0, AT(hwaccel), .words = "none, auto, cuda, vaapi, vulkan",
     .same_video = true},
    {"threads", &count, 'j', AT(device.options.threads), .least = 1, .most = AVD_MAX_THREADS,
     .same_video = true},
    {"explain", &flag, 0, AT(explain), .same_video = true},
    {"list-devices", &action, 0, AT(action), .least = ACTION_LIST_DEVICES, .same_video = true},
    {"self-test", &action, 0, AT(action), .least = ACTION_SELF_TEST, .same_video = true},
    {"benchmark", &action, 0, AT(action), .least = ACTION_BENCHMARK, .same_video = true},
    {"overwrite", &flag, 'y', AT(overwrite), .same_video = true},
    {"skip-existing", &flag, 0, AT(skip_existing), .same_video = true},
    {"output-dir", &name, 'O', AT(output_folder), .same_video = true},
    {"part", &share, 0, .same_video = true},
    {"join", &action, 0, AT(action), .least = ACTION_JOIN, .same_video = true},
    {"resume", &flag, 0, AT(resume), .same_video = true},
    {"progress", &word, 0, AT(progress), .words = "auto, bar, json, none", .same_video = true},
    {"quiet", &constant, 'q', AT(verbosity), .least = MEDIA_WARNING, .same_video = true},
    {"verbose", &constant, 'v', AT(verbosity), .least = MEDIA_DEBUG, .same_video = true},
    {"help", &constant, 'h', AT(action), .least = ACTION_HELP, .same_video = true},
    {"version", &constant, 'V', AT(action), .least = ACTION_VERSION, .same_video = true},
    {0},
};

_Static_assert(sizeof(option_table) <= MAX_OPTIONS * sizeof(Option), "raise MAX_OPTIONS");

const Option *option_named(const char *text, size_t length)
{
    for (const Option *option = option_table; option->name; option++)
        if (strlen(option->name) == length && !strncmp(option->name, text, length))
            return option;
    return NULL;
}

void option_table_set_defaults(Options *options)
{
    *options = (Options){
        .settings = AVD_SETTINGS_INIT,
        .codec.crf = -1,
        .device.options = AVD_DEVICE_OPTIONS_INIT,
        .verbosity = MEDIA_NOTICE,
    };
    options->device.options.probe_timeout = DEFAULT_PROBE_TIMEOUT;
}

bool option_apply(const Option *option, const char *origin, const char *text, Options *options)
{
    return option->kind->parse(option, origin, text, (char *)options + option->offset);
}

char *option_table_describe(const Options *options)
{
    Options usual;
    option_table_set_defaults(&usual);
    usual.settings.preset = (avd_preset)-1; /* it is always named */

    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (const Option *option = option_table; option->name; option++)
        if (!option->same_video)
            option->kind->describe(out, option, (const char *)options + option->offset,
                                   (const char *)&usual + option->offset);
    const bool failed = ferror(out);
    if (!fclose(out) && !failed)
        return memmove(text, text + 1, size);
    free(text);
    return NULL;
}
