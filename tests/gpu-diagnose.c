/*
 * Usage: gpu-diagnose [WIDTHxHEIGHT] [OPTION]... --list-devices | --self-test | --benchmark
 * The diagnostics of avdenoise without libav, for tests/gpu-check. A size replaces that of the
 * frames tested or timed.
 */
#include <ctype.h>
#include <stdlib.h>

#include "src/cli/console/message.h"
#include "src/cli/diagnostics.h"

#define STATUS_USAGE 2

static bool parse_size(avd_format *format, const char *text)
{
    char *end;
    const long width = strtol(text, &end, 10);
    const long height = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1 || width > AVD_MAX_SIDE || height > AVD_MAX_SIDE)
        return message_fail(text, "not a size such as 1920x1080");
    format->width = (int)width;
    format->height = (int)height;
    return true;
}

int main(int argc, char **argv)
{
    avd_format format = AVD_FORMAT_INIT;
    Options options;
    const bool sized = argc > 1 && isdigit((unsigned char)argv[1][0]);
    if ((sized && !parse_size(&format, argv[1])) ||
        !options_parse(&options, argc - sized, argv + sized))
        return STATUS_USAGE;
    if (options.action != ACTION_LIST_DEVICES && options.action != ACTION_SELF_TEST &&
        options.action != ACTION_BENCHMARK) {
        message_fail(NULL, "give --list-devices, --self-test or --benchmark");
        return STATUS_USAGE;
    }
    message_set_verbosity(options.verbosity);
    return diagnostics_run(&options, sized ? &format : NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}
