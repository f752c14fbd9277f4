/* Frames in, frames out: sorts out the repeats, and lends the other frames to the window. */
#ifndef SRC_DENOISE_STREAM_DENOISER_H
#define SRC_DENOISE_STREAM_DENOISER_H

#include "base/arena.h"
#include "src/denoise/repair/speckle.h"
#include "src/denoise/repair/stripes.h"
#include "src/denoise/stream/bars.h"
#include "src/denoise/stream/frame_copy.h"
#include "src/denoise/stream/repeats.h"
#include "src/denoise/stream/restorer.h"
#include "src/denoise/stream/window.h"

/* What a frame shows. The frames of a run of repeats share one. */
typedef struct Content {
    Picture *picture; /* lent by `owner`, with all its memory and handles on the device */
    struct Denoiser *owner;
    Bars bars[AVD_MAX_PLANES];
    Defects defects;
    FrameCopy *source;        /* as the window got it, if its zones need that */
    bool finished;            /* merged with its coarse plane, and with that source */
    const Findings *findings; /* once it is in the window */
} Content;

typedef struct Label {
    int64_t number; /* in the whole video; several frames may have the same */
    unsigned tag;   /* the caller's */
    Zones zones;
} Label;

/*
 * A frame's arena holds its content, and the window's place and findings for it. Resetting the
 * arena is the only way in which these come back. A repeat takes over the arena of the frame before
 * it, which it outlives.
 */
typedef struct Frame {
    Arena arena;
    Content *content;
    Label label;
    Change change; /* from the frame before */
    int repeats;   /* how many frames in a row, up to this one, repeat their predecessor */
} Frame;

typedef struct Denoiser {
    Settings settings;
    Plan plan;
    Pool *pool;
    Engine *engine;
    Region region;
    Window window;
    Stripe *stripes;
    Speckle speckle;
    Restorer *restorer; /* NULL unless the settings ask for repairs */

    Label label; /* for the next frame; its number counts on by itself */
    Picture **spare_pictures;
    int spare_count;
    FrameCopy *spare_copies;
    Frame *frames; /* a ring */
    int capacity;
    int64_t sent, sorted, examined, admitted, received; /* by the restorer, and to the window */
    /* Frames are sorted at once until one may be a lossy repeat or shows speckle. From then on they
     * wait for MAX_REPEATS more, which takes memory and changes no other frame's result. */
    bool looks_ahead;
    int64_t primed; /* the first frames, which are only context */
} Denoiser;

/* The denoiser must not move afterwards, and is to be closed even after an error. */
Error denoiser_open(Denoiser *denoiser, Processor *processor, Pool *pool, const Settings *settings);
void denoiser_close(Denoiser *denoiser);

/* Drops all frames, and keeps what it has on the device. */
Error denoiser_restart(Denoiser *denoiser, int64_t first_frame);

void denoiser_context(const Settings *settings, int *before, int *after);

/* A frame that is ready has to be received before the next is sent. */
bool denoiser_ready(const Denoiser *denoiser);
unsigned denoiser_next_tag(const Denoiser *denoiser);

Error denoiser_prime(Denoiser *denoiser, const avd_planes *planes);
Error denoiser_send(Denoiser *denoiser, const avd_planes *planes);

/* Does some of the work that is left after the last frame, until a frame is ready. */
Error denoiser_drain(Denoiser *denoiser);

Error denoiser_receive(Denoiser *denoiser, const avd_planes *planes, avd_frame_info *info);

#endif
