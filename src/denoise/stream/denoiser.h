/* Frames in, frames out: sorts out the repeats, and lends the other frames to the window. */
#ifndef SRC_DENOISE_STREAM_DENOISER_H
#define SRC_DENOISE_STREAM_DENOISER_H

#include "base/arena.h"
#include "src/denoise/stream/bars.h"
#include "src/denoise/stream/repeats.h"
#include "src/denoise/stream/window.h"

/* One of the engine's pictures. It is free when no frame shows it. */
typedef struct Slot {
    Picture *picture;
    Bars bars[MAX_PLANES];
    int users;
} Slot;

typedef struct Frame {
    Arena arena; /* reset when the frame has been received */
    Slot *slot;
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

    Slot *slots;
    Frame *frames; /* a ring */
    int capacity;
    int64_t sent, sorted, admitted, received; /* admitted to the window */
    int64_t primed;                           /* the first frames, which are only context */
    bool finished;
} Denoiser;

/* The denoiser must not move afterwards, and is to be closed even after an error. */
Error denoiser_open(Denoiser *denoiser, Processor *processor, Pool *pool, const Settings *settings);
void denoiser_close(Denoiser *denoiser);

void denoiser_context(const Settings *settings, int *before, int *after);

/* A frame that is ready has to be received before the next is sent. */
bool denoiser_ready(const Denoiser *denoiser);

Error denoiser_prime(Denoiser *denoiser, const avd_planes *planes);
Error denoiser_send(Denoiser *denoiser, const avd_planes *planes);

/* Does some of the work that is left after `finished` has been set, until a frame is ready. */
Error denoiser_drain(Denoiser *denoiser);

Error denoiser_receive(Denoiser *denoiser, const avd_planes *planes, avd_frame_info *info);

#endif
