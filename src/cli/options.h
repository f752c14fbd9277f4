/* The command line and the environment. */
#ifndef SRC_CLI_OPTIONS_H
#define SRC_CLI_OPTIONS_H

#include <stdbool.h>

#include "src/avdenoise.h"
#include "src/media/media.h"

typedef enum Action {
    ACTION_DENOISE,
    ACTION_HELP,
    ACTION_VERSION,
} Action;

typedef struct Options {
    Action action;
    const char *input, *output;
    avd_settings settings;
    const char *backends; /* NULL for all */
    int threads;          /* 0 for one per processor */
    bool overwrite;
    MediaLevel verbosity;
} Options;

extern const char options_help[];

/* Prints the cause of a wrong usage, and returns false. */
bool options_parse(Options *options, int argc, char **argv);

#endif
