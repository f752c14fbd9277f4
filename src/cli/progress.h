/* How far a job has come: as a bar with frames, speed and time left, or as JSON. */
#ifndef SRC_CLI_PROGRESS_H
#define SRC_CLI_PROGRESS_H

#include <stdint.h>

#include "src/cli/console/outcome.h"
#include "src/cli/device.h"
#include "src/media/common/media.h"

/* How far a batch has come. Its work is about the pixels of the files that are not skipped. */
typedef struct Tour {
    int file, files;
    double work_done, work_of_file, work_after;
    double seconds; /* that the work done has taken */
    int64_t bytes_in, bytes_out;
} Tour;

typedef struct Progress {
    ProgressStyle style;
    const Tour *tour; /* NULL outside a batch */
    const char *input, *output;
    int64_t frames, frames_shown, total;
    int64_t first_count;                             /* more than 1 if a job is resumed */
    double start_time, first_frame_time, last_shown; /* in seconds */

    /* What the job leaves for the last line. */
    const Devices *devices; /* NULL if nothing has been denoised */
    MediaScene whole;
    bool measured[AVD_MAX_PLANES];
    MediaCosts costs;
} Progress;

void progress_start(Progress *progress, ProgressStyle style, const char *input, const char *output);

/* A MediaProgress, with a Progress as `opaque`. */
void progress_update(void *opaque, int64_t done, int64_t total);

/* Ends a job that wrote video with its frames, speed, device, noise and sizes. */
void progress_end(const Progress *progress, Outcome outcome);

typedef struct SizesText {
    char text[64];
} SizesText;

SizesText progress_describe_sizes(int64_t bytes_in, int64_t bytes_out);

#endif
