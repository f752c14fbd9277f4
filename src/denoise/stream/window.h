/* The distinct pictures in flight, which go through the steps of the schedule. */
#ifndef SRC_DENOISE_STREAM_WINDOW_H
#define SRC_DENOISE_STREAM_WINDOW_H

#include "backends/backend.h"
#include "base/arena.h"
#include "src/denoise/noise/noise_survey.h"
#include "src/denoise/noise/noise_table.h"
#include "src/denoise/plan/settings.h"
#include "src/denoise/stream/cuts.h"
#include "src/denoise/stream/zones.h"

/* What the caller learns of a picture, once it is ready. */
typedef struct Findings {
    bool follows_cut;
    bool coarse_filtered; /* its coarse plane has had tubes, */
    float coarse_share;   /* and this much of that result is to be used */
    avd_noise noise[AVD_MAX_PLANES];
    float spectra[AVD_MAX_PLANES][AVD_SPECTRUM_SIZE];
    float luma_map[AVD_MAP_SIDE * AVD_MAP_SIDE];
} Findings;

/* Later pictures still read an entry after its own has left. */
typedef struct Entry {
    Picture *picture; /* NULL by then, as is the next */
    Findings *findings;
    int64_t frame; /* the number of the first frame that shows it */
    bool held;     /* it is the picture before, shown for too long to count as a repeat */
    Zones zones;
    bool scene_start;
    bool measured; /* the span that starts here */
    Match match;   /* with the picture before */

    /* If it is measured. The models are there when the ticket is done. */
    NoiseSurvey surveys[MAX_PLANES];
    SurveyScratch *const *scratch;
    Ticket surveyed;
    NoiseModel noise[MAX_PLANES];
} Entry;

/* Of the span that a round filtered last. */
typedef struct RoundNoise {
    NoiseModel models[MAX_PLANES];
    NoiseTable tubes[MAX_PLANES], stills[MAX_PLANES];
} RoundNoise;

typedef struct Window {
    Engine *engine;
    Pool *pool;
    const Plan *plan;
    const Settings *settings;
    int lag; /* of the engine's processor */

    Entry *entries; /* a ring */
    int capacity;
    Schedule schedule;
    int64_t added, done[MAX_STEPS]; /* counts of pictures; the second by step */
    bool complete;                  /* nothing more will be added */

    int64_t measurements;
    Ticket surveys[MOST_LAG + 1]; /* by Picture.sample_slot */
    SurveyScratch *scratch[MAX_PLANES];
    RoundNoise noise[MAX_ROUNDS];
} Window;

/* For both rounds of a region; `settings`, `plan` and `engine` are set. */
void window_carve(Window *window, Region *region);

/*
 * The picture holds its copy of every resource, and so its vectors, until `arena` is reset. That
 * has to wait until its result has been taken. The findings are in the arena too.
 */
Error window_add(Window *window, Arena *arena, Picture *picture, int64_t frame, bool held,
                 Zones zones, const Findings **findings);

static inline size_t window_arena_cost(void)
{
    return arena_cost(sizeof(Findings)) + arena_cost(1);
}

/* Takes a step without a new picture, after the last. */
Error window_drain(Window *window);

/* Waits until nothing of it runs any more. */
void window_close(Window *window);

/* Whether it is time to wait for the picture with this sequence number to be resolved. */
bool window_ready(const Window *window, int64_t sequence);

#endif
