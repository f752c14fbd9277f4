#ifndef SRC_DENOISE_PLAN_PRESETS_H
#define SRC_DENOISE_PLAN_PRESETS_H

#include "backends/plan.h"
#include "src/avdenoise.h"

typedef struct Preset {
    MotionEffort motion;
    bool coarse_scale; /* whether the first round also filters luma at half its size, if need be */
    int round_count;
    Round rounds[MAX_ROUNDS];
    Nlmeans nlmeans;
} Preset;

extern const Preset presets[AVD_PRESET_VERYSLOW + 1];
extern const Preset nlmeans_presets[AVD_PRESET_VERYSLOW + 1];

#endif
