/* Gives progressive frames to one denoiser, and the two fields of interlaced ones to one each. */
#ifndef SRC_DENOISE_STREAM_SPLITTER_H
#define SRC_DENOISE_STREAM_SPLITTER_H

#include "src/denoise/stream/denoiser.h"

/* Video is denoised by field from an interlaced frame until this many progressive ones have
 * followed it. Discs flag the two kinds in turns, and every change cuts the filter's window. */
#define FIELD_HOLD 60

typedef enum Lane {
    LANE_TOP,
    LANE_BOTTOM,
    LANE_FRAMES,
    LANES
} Lane;

typedef struct FrameCopy FrameCopy;

/* The caller sets the first three members, and zeroes the rest. */
typedef struct Splitter {
    Settings settings;
    Error (*open)(void *opaque, Denoiser *lane, const Settings *settings);
    void *opaque;

    Denoiser lanes[LANES]; /* one that is closed has no engine */
    bool by_field;
    int64_t taken, fields_until; /* counts of frames */
    FrameCopy *results;          /* oldest first; a field waits here for the other */
    FrameCopy *spares;
} Splitter;

/* Opens the lanes that a frame with these hints needs. */
Error splitter_prepare(Splitter *splitter, const avd_hints *hints);
void splitter_close(Splitter *splitter);

/* These are as in denoiser.h. `take` is denoiser_prime or denoiser_send. */
Error splitter_take(Splitter *splitter, const avd_planes *frame, const avd_hints *hints,
                    Error (*take)(Denoiser *, const avd_planes *));
void splitter_finish(Splitter *splitter);
Error splitter_receive(Splitter *splitter, const avd_planes *frame, avd_frame_info *info);

/* Works until the next result is ready, or cannot be without another frame. */
Error splitter_settle(Splitter *splitter, bool *ready);

#endif
