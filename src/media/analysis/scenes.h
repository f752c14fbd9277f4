/* The mean noise of each scene, and of all frames. */
#ifndef SRC_MEDIA_ANALYSIS_SCENES_H
#define SRC_MEDIA_ANALYSIS_SCENES_H

#include "src/media/demux/input.h"
#include "src/media/filter/filter.h"

typedef struct NoiseSums {
    double sigma, coarseness, persistence;
    double by_brightness[AVD_BRIGHTNESS_BINS];
    double power, spectrum[AVD_SPECTRUM_SIZE]; /* a frame counts by its power */
    int64_t frames_with[AVD_BRIGHTNESS_BINS];
} NoiseSums;

typedef struct SceneSums {
    int64_t first_frame, frames, start, end;
    NoiseSums noise[AVD_MAX_PLANES];
    double by_place[MEDIA_PLACES][MEDIA_PLACES];
    double specks, hot_pixels, flicker, dusty_frames;
} SceneSums;

/* The first three are set, and the rest starts zeroed. */
typedef struct Scenes {
    const MediaJob *job;
    const Input *input;
    int planes;
    SceneSums current, whole;
} Scenes;

/* Tells the job of each scene that ends. NULL marks the end of the last. */
void scenes_add(Scenes *scenes, const Filtered *filtered);

MediaScene scenes_whole(const Scenes *scenes);

#endif
