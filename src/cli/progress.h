/* The progress bar: frames, speed and time left. */
#ifndef SRC_CLI_PROGRESS_H
#define SRC_CLI_PROGRESS_H

#include <stdint.h>

/* Starts zeroed. Times are in seconds. */
typedef struct Progress {
    double first_frame_time, last_drawn;
} Progress;

/* A MediaProgress, with a Progress as `opaque`. Standard error must be a terminal. */
void progress_update(void *opaque, int64_t done, int64_t total);

void progress_erase(void);

#endif
