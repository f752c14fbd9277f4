/* Denoises a media file. This header is all that the rest of the program sees of libav. */
#ifndef SRC_MEDIA_MEDIA_H
#define SRC_MEDIA_MEDIA_H

#include <stdint.h>

#include "src/avdenoise.h"

#define MEDIA_CONTAINER_Y4M "yuv4mpegpipe"

typedef enum MediaLevel {
    MEDIA_ERROR,
    MEDIA_WARNING, /* something of the input is lost */
    MEDIA_NOTICE,
    MEDIA_DEBUG,
} MediaLevel;

/* Receives one line without its newline, from any thread. `file` may be NULL. */
typedef void MediaLog(MediaLevel level, const char *file, const char *line);

/* Called after each frame is encoded. `total` is an estimate, or 0 if there is none. */
typedef void MediaProgress(void *opaque, int64_t done, int64_t total);

typedef struct MediaFile {
    const char *name; /* for messages, and as a hint of the input's format; never opened */
    int fd;           /* stays the caller's */
} MediaFile;

typedef struct MediaJob {
    MediaFile input, output;
    const char *container;
    avd_device *device;
    avd_settings settings;
    int threads;             /* the most for each codec; 0 leaves it to the codec */
    MediaProgress *progress; /* may be NULL */
    void *progress_opaque;
    avd_line_callback *explain; /* receives the plan before the first frame; may be NULL */
} MediaJob;

typedef enum MediaResult {
    MEDIA_COMPLETE,
    MEDIA_SALVAGED, /* the input is damaged; the output is a sound file of what was decoded */
    MEDIA_FAILED,
} MediaResult;

/* Comes before any other call. */
void media_init(MediaLog *log);

/* The container that a file name's extension asks for, or NULL if none can be written. */
const char *media_container_for(const char *file_name);

/* Logs the cause of any result but MEDIA_COMPLETE. */
MediaResult media_run(const MediaJob *job);

#endif
