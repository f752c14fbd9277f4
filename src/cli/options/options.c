#include "src/cli/options/options.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/spelling.h"
#include "src/cli/console/message.h"
#include "src/cli/options/ffmpeg_spelling.h"
#include "src/cli/options/option_table.h"
#include "src/cli/options/values.h"

enum {
    MAX_PROBE_TIMEOUT = 86400,
};

typedef bool Given[MAX_OPTIONS]; /* by place in the table */

/* The table as getopt wants it. */
typedef struct Syntax {
    char letters[2 * MAX_OPTIONS + 2]; /* after a dash, which keeps the arguments in their order */
    struct option names[MAX_OPTIONS];
} Syntax;

static int code_of(const Option *option)
{
    return option->letter ? option->letter : UCHAR_MAX + 1 + (int)(option - option_table);
}

/* NULL if no option has this code. */
static const Option *option_of(int code)
{
    const Option *option = option_table;
    while (option->name && code_of(option) != code)
        option++;
    return option->name ? option : NULL;
}

static Syntax describe_syntax(void)
{
    Syntax syntax = {.letters = "-:"};
    char *letter = strchr(syntax.letters, '\0');
    for (const Option *option = option_table; option->name; option++) {
        const int value = option->kind->value;
        syntax.names[option - option_table] =
            (struct option){option->name, value, NULL, code_of(option)};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && value)
            *letter++ = ':';
    }
    return syntax;
}

/* Either several options start like it, or none does. */
static void reject_long_option(const char *argument)
{
    const char *typed = argument + strspn(argument, "-");
    const size_t length = strcspn(typed, "=");
    Spelling spelling = spelling_start(typed, length);
    char starts[32 * MAX_OPTIONS] = "", *end = starts;
    for (const Option *option = option_table; length && option->name; option++) {
        spelling_compare_all(&spelling, option->name);
        if (!strncmp(option->name, typed, length))
            end = stpcpy(stpcpy(end, end > starts ? " or --" : "--"), option->name);
    }
    if (starts[0])
        message_format(MEDIA_ERROR, argument, "ambiguous option; did you mean %s?", starts);
    else if (spelling.nearest[0])
        message_format(MEDIA_ERROR, argument, "unknown option; did you mean --%s?",
                       spelling.nearest);
    else
        message_fail(argument, "unknown option; see --help");
}

static bool reject_option(int code, const char *argument)
{
    const Option *option = option_of(optopt);
    if (option)
        message_format(MEDIA_ERROR, NULL, "--%s: %s", option->name,
                       code == ':' ? "a value is missing" : "this option takes no value");
    else if (optopt)
        message_format(MEDIA_ERROR, NULL, "-%c: unknown option; see --help", optopt);
    else
        reject_long_option(argument);
    return false;
}

#define RADII " temporal-radius search-radius patch-radius"
#define FILTERING                                                                                  \
    " strength luma-strength chroma-strength sigma algorithm dust deflicker zone" RADII
#define LEARNED  " zone-file noise-profile"
#define RANGE    " start duration frames"
#define ENCODING " depth dither codec crf lossless codec-option keep-grain"
#define IN_PARTS " part resume"
#define WRITING  " output-dir skip-existing allow-loss show"
#define SAVING   " overwrite grain-table"

/* The first that was given of these names, which are split by spaces; or NULL. */
static const char *first_given(const Given given, const char *names)
{
    while (*(names += strspn(names, " "))) {
        const size_t length = strcspn(names, " ");
        const Option *option = option_named(names, length);
        if (given[option - option_table])
            return option->name;
        names += length;
    }
    return NULL;
}

static bool check_together(const Options *options, const Given given)
{
    static const char *const conflicts[][2] = {
        {"overwrite", "skip-existing"},
        {"grain-table", "output-dir"},
        {"sigma", "noise-profile"},
        {"keep-grain", "lossless show"},
        {"analyze", "format" ENCODING WRITING IN_PARTS},
        {"preview", "duration frames grain-table" ENCODING WRITING IN_PARTS},
        {"join", "preset rate field-order show explain output-dir" FILTERING LEARNED ENCODING RANGE
                     IN_PARTS},
        {IN_PARTS, RANGE},
        {"part", "resume output-dir"},
        {"list-devices self-test benchmark",
         "explain field-order hwaccel format rate zone" LEARNED RANGE IN_PARTS ENCODING WRITING
             SAVING},
    };
    for (int i = 0; i < COUNT_OF(conflicts); i++) {
        const char *one = first_given(given, conflicts[i][0]);
        const char *other = first_given(given, conflicts[i][1]);
        if (one && other) {
            message_format(MEDIA_ERROR, NULL, "give only one of --%s and --%s", one, other);
            return false;
        }
    }

    const bool analyzes = options->action == ACTION_ANALYZE;
    const struct {
        const char *names;
        bool met;
        const char *need;
    } needs[] = {
        {RADII, options->settings.algorithm == AVD_ALGORITHM_NLMEANS,
         "it applies only with --algorithm nlmeans"},
        {"json", analyzes, "it applies only with --analyze"},
        {FILTERING, !analyzes || options->grain_table,
         "--analyze takes it only for a --grain-table"},
        {"overwrite", !analyzes || first_given(given, "grain-table" LEARNED),
         "--analyze takes it only if it writes a file"},
        {"zone-file", !analyzes || !options->grain_table,
         "--analyze would write it, and --grain-table would read it; use two commands"},
        {"grain-table", !options->part,
         "it applies only with --join; every part stores its grain anyway"},
        {"grain-segments", options->grain_table != NULL, "it applies only with --grain-table"},
    };
    for (int i = 0; i < COUNT_OF(needs); i++) {
        const char *name = first_given(given, needs[i].names);
        if (name && !needs[i].met) {
            message_format(MEDIA_ERROR, NULL, "--%s: %s", name, needs[i].need);
            return false;
        }
    }
    return true;
}

static bool is_folder(const char *name)
{
    struct stat status;
    return strcmp(name, "-") != 0 && !stat(name, &status) && S_ISDIR(status.st_mode);
}

/* Without a slash at its end, a name that has an extension is still a file's. */
static bool names_folder(const char *output, const char *input)
{
    const char *slash = strrchr(output, '/'), *dot = strrchr(slash ? slash : output, '.');
    if (slash && !slash[1])
        return true;
    return !(dot && isalpha((unsigned char)dot[1])) && strcmp(output, "-") != 0 &&
           (is_folder(output) || is_folder(input));
}

static bool parse_batch(Options *options, int count, char **operands)
{
    for (int i = 0; options->output_folder && i < count; i++)
        if (!strcmp(operands[i], "-"))
            return message_fail("--output-dir", "standard input has no name to give its output");
    options->input_count = count;
    return count || message_fail(NULL, "INPUT is missing; see --help");
}

static bool parse_operands(Options *options, int count, char **operands)
{
    if (options_is_diagnostic(options))
        return !count || message_fail(operands[0],
                                      "--list-devices, --self-test and --benchmark take no file");
    for (int i = 0; i < count; i++)
        if (!operands[i][0])
            return message_fail(NULL, "a file name is empty");
    if (options->action == ACTION_JOIN) {
        if (count-- != 3)
            return message_fail("--join", "give DIR, INPUT and OUTPUT");
        options->part_folder = *operands++;
    }
    options->inputs = operands;
    options->input_count = 1;
    if (options->action == ACTION_DENOISE && !options->output_folder && !options->part &&
        count >= 2 && names_folder(operands[count - 1], operands[0]))
        options->output_folder = operands[--count];
    if (options->output_folder || options->action == ACTION_ANALYZE)
        return parse_batch(options, count, operands);
    if (options->action == ACTION_PREVIEW && count != 2)
        return message_fail("--preview", "give INPUT and an image to write; what to compare goes "
                                         "after an equals sign, as in --preview=0.7,1");
    if (options->part && count != 2)
        return message_fail("--part", "give INPUT and DIR");
    if (count > 2)
        return message_fail(operands[2], "one argument too many; give INPUT and OUTPUT, or use -O. "
                                         "Numbered images are one INPUT, as in scan.%04d.dpx");
    if (count < 2)
        return message_fail(NULL, count ? "OUTPUT is missing; see --help"
                                        : "INPUT and OUTPUT are missing; see --help");
    options->output = operands[1];
    if (options->part && !strcmp(options->output, "-"))
        return message_fail("--part", "give a folder in place of OUTPUT");
    if (options->grain_table && !strcmp(options->grain_table, options->output))
        return message_fail("--grain-table", "this is OUTPUT; choose another name");
    return true;
}

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value && value[0] ? value : NULL;
}

static bool parse_environment(Options *options, const Given given)
{
    for (const Option *option = option_table; option->name; option++) {
        const char *value = given[option - option_table] ? NULL : variable(option->variable);
        if (value && !option_apply(option, option->variable, value, options))
            return false;
    }
    const char *timeout = variable("AVDENOISE_PROBE_TIMEOUT");
    return !timeout || parse_number("AVDENOISE_PROBE_TIMEOUT", timeout, MAX_PROBE_TIMEOUT,
                                    &options->device.options.probe_timeout);
}

/* Finds --progress json, so that a mistake earlier on the line is told in JSON too; and ffmpeg's
 * spellings, which only this pass sees whole and in their order. */
static bool look_ahead(const Syntax *syntax, int argc, char **argv)
{
    const char *foreign = NULL;
    bool json = false;
    for (int at = 1, code;
         (code = getopt_long(argc, argv, syntax->letters, syntax->names, NULL)) != -1;
         at = optind) {
        if (!foreign && ffmpeg_spelling_advice(argv[at]))
            foreign = argv[at];
        if (option_of(code) && !strcmp(option_of(code)->name, "progress"))
            json = !strcasecmp(optarg, "json");
    }
    optind = 0;
    return (!json || message_use_json()) &&
           (!foreign || message_fail(foreign, ffmpeg_spelling_advice(foreign)));
}

static bool is_stray_number(const char *argument)
{
    return argument && isdigit((unsigned char)argument[0]) &&
           !argument[strspn(argument, "0123456789.,")] && access(argument, F_OK);
}

bool options_parse(Options *options, int argc, char **argv)
{
    const Syntax syntax = describe_syntax();
    option_table_set_defaults(options);
    if (!look_ahead(&syntax, argc, argv))
        return false;

    Given given = {0};
    int code;
    while ((code = getopt_long(argc, argv, syntax.letters + 1, syntax.names, NULL)) != -1) {
        const Option *option = option_of(code);
        if (!option)
            return reject_option(code, argv[optind - 1]);
        char origin[32];
        snprintf(origin, sizeof(origin), "--%s", option->name);
        if (!option_apply(option, origin, optarg, options))
            return false;
        if (!optarg && option->kind->value == optional_argument && is_stray_number(argv[optind])) {
            message_format(MEDIA_ERROR, origin, "its value needs an equals sign: %s=%s", origin,
                           argv[optind]);
            return false;
        }
        given[option - option_table] = true;
        if (options->action == ACTION_HELP || options->action == ACTION_VERSION)
            return true;
    }
    options->device.options.settings = &options->settings;
    if (!check_together(options, given))
        return false;
    options->has_start = first_given(given, "start");
    if (options->progress == PROGRESS_AUTO)
        options->progress = options->verbosity >= MEDIA_NOTICE && isatty(STDERR_FILENO)
                                ? PROGRESS_BAR
                                : PROGRESS_NONE;
    return parse_operands(options, argc - optind, argv + optind) &&
           parse_environment(options, given);
}
