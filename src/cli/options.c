#include "src/cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/cli/message.h"

const char options_help[] =
    "Usage: avdenoise [OPTION]... INPUT OUTPUT\n"
    "Measure the noise in a video and remove it. Audio and timestamps are kept.\n"
    "OUTPUT's extension picks the container. - is standard input, or y4m on\n"
    "standard output.\n"
    "\n"
    "Filter:\n"
    "  -s, --strength X         how hard to denoise (1); 0 leaves pixels untouched\n"
    "      --luma-strength X    multiply the strength for brightness (1)\n"
    "      --chroma-strength X  multiply the strength for colour (1)\n"
    "      --sigma S            assume white noise of S 8-bit steps; do not measure\n"
    "\n"
    "Device:\n"
    "  -b, --backend LIST       auto or cpu (auto, or $AVDENOISE_BACKEND)\n"
    "  -j, --threads N          threads for the filter and each codec (all cores)\n"
    "\n"
    "Output:\n"
    "  -y, --overwrite          replace OUTPUT if it exists\n"
    "\n"
    "Messages:\n"
    "  -q, --quiet              print only errors and warnings of lost data\n"
    "  -v, --verbose            also print the device, encoder, scenes and noise\n"
    "  -h, --help               print this help and exit\n"
    "  -V, --version            print the version and exit\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 wrong usage, 3 damaged input partly saved.\n";

enum {
    OPTION_LUMA_STRENGTH = UCHAR_MAX + 1,
    OPTION_CHROMA_STRENGTH,
    OPTION_SIGMA,
};

static const char short_options[] = ":s:b:j:yqvhV";

static const struct option long_options[] = {
    {"strength", required_argument, NULL, 's'},
    {"luma-strength", required_argument, NULL, OPTION_LUMA_STRENGTH},
    {"chroma-strength", required_argument, NULL, OPTION_CHROMA_STRENGTH},
    {"sigma", required_argument, NULL, OPTION_SIGMA},
    {"backend", required_argument, NULL, 'b'},
    {"threads", required_argument, NULL, 'j'},
    {"overwrite", no_argument, NULL, 'y'},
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

static bool parse_number(int code, const char *text, int most, double *value)
{
    if (read_decimal(text, "0123456789.eE+-", value) && *value >= 0 && *value <= most)
        return true;
    message_format(MEDIA_ERROR, NULL, "--%s: '%s' is not a number from 0 to %d%s", long_name(code),
                   text, most, strchr(text, ',') ? "; use a point for decimals" : "");
    return false;
}

static bool parse_count(int code, const char *text, int most, int *count)
{
    double value;
    if (read_decimal(text, "0123456789", &value) && value >= 1 && value <= most) {
        *count = (int)value;
        return true;
    }
    message_format(MEDIA_ERROR, NULL, "--%s: '%s' is not a whole number from 1 to %d",
                   long_name(code), text, most);
    return false;
}

static bool parse_backends(const char *origin, const char *text, const char **backends)
{
    *backends = text;
    if (avd_check_backends(text) == AVD_OK)
        return true;
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not a known back end; use auto or cpu", origin,
                   text);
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

static bool apply_option(Options *options, int code, const char *argument)
{
    avd_settings *settings = &options->settings;
    switch (code) {
    case 's':
        return parse_number(code, optarg, AVD_MAX_STRENGTH, &settings->strength);
    case OPTION_LUMA_STRENGTH:
        return parse_number(code, optarg, AVD_MAX_STRENGTH, &settings->luma_strength);
    case OPTION_CHROMA_STRENGTH:
        return parse_number(code, optarg, AVD_MAX_STRENGTH, &settings->chroma_strength);
    case OPTION_SIGMA:
        return parse_number(code, optarg, AVD_MAX_SIGMA, &settings->sigma);
    case 'b':
        return parse_backends("--backend", optarg, &options->backends);
    case 'j':
        return parse_count(code, optarg, AVD_MAX_THREADS, &options->threads);
    case 'y':
        options->overwrite = true;
        return true;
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

static bool parse_operands(Options *options, int count, char **operands)
{
    if (count > 2)
        return message_fail(operands[2], "one argument too many; give only INPUT and OUTPUT");
    if (count < 2)
        return message_fail(NULL, count ? "OUTPUT is missing; see --help"
                                        : "INPUT and OUTPUT are missing; see --help");
    options->input = operands[0];
    options->output = operands[1];
    if (!options->input[0] || !options->output[0])
        return message_fail(NULL, "a file name is empty");
    return true;
}

static bool parse_environment(Options *options)
{
    const char *backends = getenv("AVDENOISE_BACKEND");
    if (options->backends || !backends || !backends[0])
        return true;
    return parse_backends("AVDENOISE_BACKEND", backends, &options->backends);
}

bool options_parse(Options *options, int argc, char **argv)
{
    *options = (Options){.settings = AVD_SETTINGS_INIT, .verbosity = MEDIA_NOTICE};

    int code;
    while ((code = getopt_long(argc, argv, short_options, long_options, NULL)) != -1) {
        if (!apply_option(options, code, argv[optind - 1]))
            return false;
        if (options->action != ACTION_DENOISE)
            return true;
    }
    return parse_operands(options, argc - optind, argv + optind) && parse_environment(options);
}
