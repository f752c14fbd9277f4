/* Decides for each frame whether it is denoised whole, by field, or as the film that it holds. */
#ifndef SRC_DENOISE_STREAM_SCAN_H
#define SRC_DENOISE_STREAM_SCAN_H

#include "src/denoise/stream/combing.h"

/* A flag or a verdict holds for this many frames after its own. Discs flag the kinds in turns, a
 * still scene gives no verdict, and every change cuts the filter's window. */
#define SCAN_HOLD 60
/* The frames after its own that a frame's route depends on. */
#define SCAN_AHEAD (COMB_RADIUS + 1)

typedef enum Mode {
    MODE_WHOLE,
    MODE_FIELDS,
    MODE_FILM
} Mode;

/* In film, each field is denoised in a picture with the neighbour in time that it fits best. */
typedef struct Route {
    Mode mode;
    int first_field;
    bool first_goes_back, second_goes_on; /* to the frame before, and to the frame after */
} Route;

/* Starts zeroed. Frames count from 0. */
typedef struct Scan {
    Combing combings[COMB_FRAMES + SCAN_AHEAD + 1]; /* a ring */
    int64_t noted;
    int64_t flagged_until, video_until, film_until;
    int first_field;
} Scan;

void scan_note(Scan *scan, Combing combing);

/* Whether the next frame to be routed needs none after it for that. */
bool scan_is_plain(const Scan *scan, int64_t frame, avd_scan hint);

/*
 * For each frame in turn: at once if it is plain, and otherwise when COMB_RADIUS more have been
 * noted or all have. Fills in `before`, the route of the frame before, whose second field may go
 * on.
 */
Route scan_route(Scan *scan, int64_t frame, avd_scan hint, Route *before);

#endif
