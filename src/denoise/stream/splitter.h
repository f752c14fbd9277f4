/*
 * Gives whole frames to one denoiser, or their fields to one each, or weaves the fields of
 * telecined film into its frames. Then puts the results back where their samples came from.
 */
#ifndef SRC_DENOISE_STREAM_SPLITTER_H
#define SRC_DENOISE_STREAM_SPLITTER_H

#include "src/denoise/stream/denoiser.h"
#include "src/denoise/stream/frame_copy.h"
#include "src/denoise/stream/scan.h"

/* The caller sets the first three members, and zeroes the rest. Frames count from 0. */
typedef struct Splitter {
    Settings settings;
    Error (*open)(void *opaque, Denoiser *lane, const Settings *settings);
    void *opaque;

    Denoiser lanes[FIELDS]; /* the second is open only for fields */
    Scan scan;
    CombMemory last_frame;
    int64_t taken, routed, passed; /* `passed` is the first frame that waits */
    Route routes[2];               /* of that frame and the next */
    bool half_passed;              /* only the picture that it shares with the next is left */
    bool finished;
    int64_t next_result;
    FrameCopy *waiting, *results; /* oldest first */
    FrameCopy *spares;
} Splitter;

/* Before the first frame, opens the lanes that it is likely to need. */
Error splitter_prepare(Splitter *splitter, const avd_hints *hints);
Error splitter_restart(Splitter *splitter, int64_t first_frame);
void splitter_close(Splitter *splitter);

/* Only while no result is ready. Frames that are not wanted are context, and come first. */
Error splitter_take(Splitter *splitter, const avd_planes *frame, const avd_hints *hints,
                    bool wanted);

/* Works until the next result is ready, or cannot be without another frame. */
Error splitter_settle(Splitter *splitter, bool *ready);
Error splitter_receive(Splitter *splitter, const avd_planes *frame, avd_frame_info *info);

#endif
