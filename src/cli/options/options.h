/* The command line and the environment. */
#ifndef SRC_CLI_OPTIONS_OPTIONS_H
#define SRC_CLI_OPTIONS_OPTIONS_H

#include <stdbool.h>
#include <stdio.h>

#include "src/avdenoise.h"
#include "src/media/common/media.h"

#define MAX_PARTS       1000000
#define MAX_TYPED_ZONES 256

typedef enum ProgressStyle {
    PROGRESS_AUTO, /* one of the others, once the options are parsed */
    PROGRESS_BAR,
    PROGRESS_JSON,
    PROGRESS_NONE,
} ProgressStyle;

typedef struct DeviceWish {
    avd_device_options options; /* without a log or a cache folder, and for the best device */
    int indices[MEDIA_MAX_DEVICES], count;
    bool all;
} DeviceWish;

typedef struct ZoneTexts {
    int count;
    const char *list[MAX_TYPED_ZONES];
} ZoneTexts;

typedef enum Action {
    ACTION_DENOISE,
    ACTION_ANALYZE,
    ACTION_PREVIEW,
    ACTION_JOIN,
    ACTION_LIST_DEVICES,
    ACTION_SELF_TEST,
    ACTION_BENCHMARK,
    ACTION_HELP,
    ACTION_VERSION,
} Action;

typedef struct Options {
    Action action;
    char *const *inputs;
    int input_count;
    const char *output, *output_folder; /* one of the two, or neither to analyse */
    const char *format;
    avd_settings settings;
    MediaPicture picture;
    MediaRange range;
    bool has_start;
    ZoneTexts zones;
    const char *zone_file, *profile_file; /* --analyze writes them, and other jobs read them */
    MediaPreview preview;
    MediaShow show;
    const char *grain_table;
    MediaSegments grain_segments;
    MediaHwaccel hwaccel;
    MediaCodec codec;
    DeviceWish device;
    int part, part_count;    /* 0 unless `output` is a folder for that part */
    const char *part_folder; /* to join */
    bool json, explain, overwrite, skip_existing, resume, allow_loss;
    ProgressStyle progress;
    MediaLevel verbosity;
} Options;

static inline bool options_is_diagnostic(const Options *options)
{
    return options->action >= ACTION_LIST_DEVICES && options->action <= ACTION_BENCHMARK;
}

extern const char options_help[];

/* Prints the cause of a wrong usage, and returns false. Turns messages into JSON if asked to. */
bool options_parse(Options *options, int argc, char **argv);

#endif
