#include "src/cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/message.h"

#define MAX_CRF           63
#define MAX_DEVICE        255
#define MAX_PROBE_TIMEOUT 86400

/* Waking a GPU and compiling its kernels can take many seconds. */
#define DEFAULT_PROBE_TIMEOUT 60

const char options_help[] =
    "Usage: avdenoise [OPTION]... INPUT OUTPUT\n"
    "  or:  avdenoise [OPTION]... -O DIR INPUT...\n"
    "  or:  avdenoise [OPTION]... --list-devices | --self-test | --benchmark\n"
    "Measure the noise in a video and remove it. Everything else is kept.\n"
    "OUTPUT's extension picks the container. - is standard input, or y4m on\n"
    "standard output. A name such as shot.%04d.png stands for numbered images.\n"
    "\n"
    "Filter:\n"
    "  -p, --preset NAME        veryfast, fast, medium, slow or veryslow; slower\n"
    "                           is better (medium, or $AVDENOISE_PRESET)\n"
    "  -s, --strength X         how hard to denoise (1); 0 leaves pixels untouched\n"
    "      --luma-strength X    multiply the strength for brightness (1)\n"
    "      --chroma-strength X  multiply the strength for colour (1)\n"
    "      --sigma S            assume white noise of S 8-bit steps; do not measure\n"
    "\n"
    "Picture:\n"
    "      --field-order ORDER  auto, progressive, tff or bff (auto: as flagged)\n"
    "      --depth N            8, 9, 10, 12, 14 or 16 bits (the source's)\n"
    "      --dither             dither the result, against banding\n"
    "\n"
    "Device:\n"
    "  -b, --backend LIST       back ends to try in order, from cuda,rocm,vulkan,cpu\n"
    "                           (auto, or $AVDENOISE_BACKEND)\n"
    "  -d, --device N           the back end's GPU (its best, or $AVDENOISE_DEVICE)\n"
    "  -j, --threads N          threads for the filter and each codec (all cores)\n"
    "      --explain            print the device and the passes, then denoise\n"
    "      --list-devices       list the devices, and why any cannot be used\n"
    "      --self-test          compare every usable device with the reference\n"
    "      --benchmark          time the device, and each pass, on 1080p frames\n"
    "\n"
    "Output:\n"
    "  -f, --format NAME        the container, whatever OUTPUT's extension\n"
    "  -c, --codec NAME         the video encoder or codec (one that suits INPUT)\n"
    "      --crf N              its constant quality; lower is better (transparent)\n"
    "      --lossless           encode without loss\n"
    "  -x, --codec-option KEY=VALUE\n"
    "                           set an option of the encoder; may be repeated\n"
    "  -y, --overwrite          replace OUTPUT if it exists\n"
    "      --skip-existing      leave out an INPUT whose output exists\n"
    "  -O, --output-dir DIR     write each INPUT to DIR, under its own name\n"
    "\n"
    "Messages:\n"
    "  -q, --quiet              print only errors and warnings of lost data\n"
    "  -v, --verbose            also print the device, encoder, scenes and noise\n"
    "      --progress STYLE     auto, bar, json or none (auto: a bar on a terminal)\n"
    "  -h, --help               print this help and exit\n"
    "  -V, --version            print the version and exit\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 wrong usage, 3 damaged input partly saved.\n";

enum {
    OPTION_LUMA_STRENGTH = UCHAR_MAX + 1,
    OPTION_CHROMA_STRENGTH,
    OPTION_SIGMA,
    OPTION_FIELD_ORDER,
    OPTION_DEPTH,
    OPTION_DITHER,
    OPTION_CRF,
    OPTION_LOSSLESS,
    OPTION_SKIP_EXISTING,
    OPTION_PROGRESS,
    OPTION_EXPLAIN,
    OPTION_LIST_DEVICES,
    OPTION_SELF_TEST,
    OPTION_BENCHMARK,
};

#define SHORT_OPTIONS ":p:s:b:d:j:f:c:x:yO:qvhV"

static const struct option long_options[] = {
    {"preset", required_argument, NULL, 'p'},
    {"strength", required_argument, NULL, 's'},
    {"luma-strength", required_argument, NULL, OPTION_LUMA_STRENGTH},
    {"chroma-strength", required_argument, NULL, OPTION_CHROMA_STRENGTH},
    {"sigma", required_argument, NULL, OPTION_SIGMA},
    {"field-order", required_argument, NULL, OPTION_FIELD_ORDER},
    {"depth", required_argument, NULL, OPTION_DEPTH},
    {"dither", no_argument, NULL, OPTION_DITHER},
    {"backend", required_argument, NULL, 'b'},
    {"device", required_argument, NULL, 'd'},
    {"threads", required_argument, NULL, 'j'},
    {"explain", no_argument, NULL, OPTION_EXPLAIN},
    {"list-devices", no_argument, NULL, OPTION_LIST_DEVICES},
    {"self-test", no_argument, NULL, OPTION_SELF_TEST},
    {"benchmark", no_argument, NULL, OPTION_BENCHMARK},
    {"format", required_argument, NULL, 'f'},
    {"codec", required_argument, NULL, 'c'},
    {"crf", required_argument, NULL, OPTION_CRF},
    {"lossless", no_argument, NULL, OPTION_LOSSLESS},
    {"codec-option", required_argument, NULL, 'x'},
    {"overwrite", no_argument, NULL, 'y'},
    {"skip-existing", no_argument, NULL, OPTION_SKIP_EXISTING},
    {"output-dir", required_argument, NULL, 'O'},
    {"progress", required_argument, NULL, OPTION_PROGRESS},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

/* NULL if no option has this code. */
static const char *long_name(int code)
{
    const struct option *option = long_options;
    while (option->name && option->val != code)
        option++;
    return option->name;
}

/* strtod() alone would take spaces, hexadecimal, "inf" and "nan". */
static bool read_decimal(const char *text, const char *alphabet, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && !text[strspn(text, alphabet)];
}

static bool parse_number(const char *origin, const char *text, int most, double *value)
{
    if (read_decimal(text, "0123456789.eE+-", value) && *value >= 0 && *value <= most)
        return true;
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not a number from 0 to %d%s", origin, text, most,
                   strchr(text, ',') ? "; use a point for decimals" : "");
    return false;
}

static bool parse_count(const char *origin, const char *text, int least, int most, int *count)
{
    double value;
    if (read_decimal(text, "0123456789", &value) && value >= least && value <= most) {
        *count = (int)value;
        return true;
    }
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not a whole number from %d to %d", origin, text,
                   least, most);
    return false;
}

/* The position of `text` among `words`, which are split by ", "; or -1, with a message. */
static int parse_word(const char *origin, const char *text, const char *words)
{
    const char *word = words;
    for (int position = 0; *word; position++) {
        const size_t length = strcspn(word, ",");
        if (strlen(text) == length && !strncmp(text, word, length))
            return position;
        word += length + strspn(word + length, ", ");
    }
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not one of %s", origin, text, words);
    return -1;
}

static bool parse_preset(const char *origin, const char *text, avd_preset *preset)
{
    const int position = parse_word(origin, text, "veryfast, fast, medium, slow, veryslow");
    *preset = (avd_preset)position;
    return position >= 0;
}

static bool parse_field_order(const char *text, MediaFields *fields)
{
    const int position = parse_word("--field-order", text, "auto, progressive, tff, bff");
    *fields = (MediaFields)position;
    return position >= 0;
}

static bool parse_progress(const char *text, ProgressStyle *style)
{
    const int position = parse_word("--progress", text, "auto, bar, json, none");
    *style = (ProgressStyle)position;
    return position >= 0;
}

static bool parse_depth(const char *text, int *depth)
{
    return parse_word("--depth", text, "8, 9, 10, 12, 14, 16") >= 0 &&
           parse_count("--depth", text, 8, 16, depth);
}

static bool add_codec_option(Options *options, const char *text)
{
    if (options->codec.option_count == MAX_CODEC_OPTIONS) {
        message_format(MEDIA_ERROR, NULL, "--codec-option: give at most %d", MAX_CODEC_OPTIONS);
        return false;
    }
    options->codec_options[options->codec.option_count++] = text;
    return true;
}

static bool parse_backends(const char *origin, const char *text, const char **backends)
{
    *backends = text;
    if (avd_check_backends(text) == AVD_OK)
        return true;
    message_format(MEDIA_ERROR, NULL,
                   "%s: '%s' is not auto or a list of cuda, rocm, vulkan and cpu", origin, text);
    return false;
}

static bool reject_option(int code, const char *argument)
{
    const char *name = long_name(optopt);
    if (name)
        message_format(MEDIA_ERROR, NULL, "--%s: %s", name,
                       code == ':' ? "a value is missing" : "this option takes no value");
    else if (optopt)
        message_format(MEDIA_ERROR, NULL, "-%c: unknown option; see --help", optopt);
    else
        message_fail(argument, "unknown or ambiguous option; see --help");
    return false;
}

static bool choose_diagnostic(Options *options, Action action)
{
    if (options->action != ACTION_DENOISE && options->action != action)
        return message_fail(NULL, "give only one of --list-devices, --self-test and --benchmark");
    options->action = action;
    return true;
}

static bool apply_option(Options *options, int code, const char *argument)
{
    avd_settings *settings = &options->settings;
    switch (code) {
    case 'p':
        options->preset_given = true;
        return parse_preset("--preset", optarg, &settings->preset);
    case 's':
        return parse_number("--strength", optarg, AVD_MAX_STRENGTH, &settings->strength);
    case OPTION_LUMA_STRENGTH:
        return parse_number("--luma-strength", optarg, AVD_MAX_STRENGTH, &settings->luma_strength);
    case OPTION_CHROMA_STRENGTH:
        return parse_number("--chroma-strength", optarg, AVD_MAX_STRENGTH,
                            &settings->chroma_strength);
    case OPTION_SIGMA:
        return parse_number("--sigma", optarg, AVD_MAX_SIGMA, &settings->sigma);
    case OPTION_FIELD_ORDER:
        return parse_field_order(optarg, &options->picture.fields);
    case OPTION_DEPTH:
        return parse_depth(optarg, &options->picture.depth);
    case OPTION_DITHER:
        options->picture.dither = true;
        return true;
    case 'b':
        return parse_backends("--backend", optarg, &options->device.backends);
    case 'd':
        return parse_count("--device", optarg, 0, MAX_DEVICE, &options->device.index);
    case 'j':
        return parse_count("--threads", optarg, 1, AVD_MAX_THREADS, &options->device.threads);
    case OPTION_EXPLAIN:
        options->explain = true;
        return true;
    case OPTION_LIST_DEVICES:
        return choose_diagnostic(options, ACTION_LIST_DEVICES);
    case OPTION_SELF_TEST:
        return choose_diagnostic(options, ACTION_SELF_TEST);
    case OPTION_BENCHMARK:
        return choose_diagnostic(options, ACTION_BENCHMARK);
    case 'f':
        options->format = optarg;
        return true;
    case 'c':
        options->codec.name = optarg;
        return true;
    case OPTION_CRF:
        return parse_number("--crf", optarg, MAX_CRF, &options->codec.crf);
    case OPTION_LOSSLESS:
        options->codec.lossless = true;
        return true;
    case 'x':
        return add_codec_option(options, optarg);
    case 'y':
        options->overwrite = true;
        return true;
    case OPTION_SKIP_EXISTING:
        options->skip_existing = true;
        return true;
    case 'O':
        options->output_folder = optarg;
        return optarg[0] || message_fail("--output-dir", "the name is empty");
    case OPTION_PROGRESS:
        return parse_progress(optarg, &options->progress);
    case 'q':
        options->verbosity = MEDIA_WARNING;
        return true;
    case 'v':
        options->verbosity = MEDIA_DEBUG;
        return true;
    case 'h':
        options->action = ACTION_HELP;
        return true;
    case 'V':
        options->action = ACTION_VERSION;
        return true;
    default:
        return reject_option(code, argument);
    }
}

static bool parse_batch(Options *options, int count, char **operands)
{
    for (int i = 0; i < count; i++)
        if (!strcmp(operands[i], "-"))
            return message_fail("--output-dir", "standard input has no name to give its output");
    options->input_count = count;
    return count || message_fail(NULL, "INPUT is missing; see --help");
}

static bool parse_operands(Options *options, int count, char **operands)
{
    if (options->action != ACTION_DENOISE) {
        if (count)
            return message_fail(operands[0],
                                "--list-devices, --self-test and --benchmark take no file");
        return !options->explain || message_fail("--explain", "it needs INPUT and OUTPUT");
    }
    for (int i = 0; i < count; i++)
        if (!operands[i][0])
            return message_fail(NULL, "a file name is empty");
    options->inputs = operands;
    if (options->output_folder)
        return parse_batch(options, count, operands);
    if (count > 2)
        return message_fail(operands[2], "one argument too many; give INPUT and OUTPUT, or use -O");
    if (count < 2)
        return message_fail(NULL, count ? "OUTPUT is missing; see --help"
                                        : "INPUT and OUTPUT are missing; see --help");
    options->input_count = 1;
    options->output = operands[1];
    return true;
}

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static bool parse_environment(Options *options)
{
    avd_device_options *device = &options->device;
    const char *preset = options->preset_given ? NULL : variable("AVDENOISE_PRESET");
    const char *backends = device->backends ? NULL : variable("AVDENOISE_BACKEND");
    const char *index = device->index != AVD_BEST_DEVICE ? NULL : variable("AVDENOISE_DEVICE");
    const char *timeout = variable("AVDENOISE_PROBE_TIMEOUT");
    if (preset && !parse_preset("AVDENOISE_PRESET", preset, &options->settings.preset))
        return false;
    if (backends && !parse_backends("AVDENOISE_BACKEND", backends, &device->backends))
        return false;
    if (index && !parse_count("AVDENOISE_DEVICE", index, 0, MAX_DEVICE, &device->index))
        return false;
    return !timeout || parse_number("AVDENOISE_PROBE_TIMEOUT", timeout, MAX_PROBE_TIMEOUT,
                                    &device->probe_timeout);
}

/* Looks ahead, so that a mistake earlier on the line is told in JSON too. */
static bool wants_json(int argc, char **argv)
{
    bool json = false;
    int code;
    /* The dash keeps the arguments in their order. */
    while ((code = getopt_long(argc, argv, "-" SHORT_OPTIONS, long_options, NULL)) != -1)
        if (code == OPTION_PROGRESS)
            json = !strcmp(optarg, "json");
    optind = 0;
    return json;
}

bool options_parse(Options *options, int argc, char **argv)
{
    *options = (Options){
        .settings = AVD_SETTINGS_INIT,
        .codec = {.crf = -1, .options = options->codec_options},
        .device = AVD_DEVICE_OPTIONS_INIT,
        .verbosity = MEDIA_NOTICE,
    };
    options->device.probe_timeout = DEFAULT_PROBE_TIMEOUT;
    if (wants_json(argc, argv) && !message_use_json())
        return false;

    int code;
    while ((code = getopt_long(argc, argv, SHORT_OPTIONS, long_options, NULL)) != -1) {
        if (!apply_option(options, code, argv[optind - 1]))
            return false;
        if (options->action == ACTION_HELP || options->action == ACTION_VERSION)
            return true;
    }
    if (options->overwrite && options->skip_existing)
        return message_fail(NULL, "give only one of --overwrite and --skip-existing");
    if (options->progress == PROGRESS_AUTO)
        options->progress = options->verbosity >= MEDIA_NOTICE && isatty(STDERR_FILENO)
                                ? PROGRESS_BAR
                                : PROGRESS_NONE;
    return parse_operands(options, argc - optind, argv + optind) && parse_environment(options);
}
