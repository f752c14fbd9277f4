#ifndef DENOISE_PRESETS_H
#define DENOISE_PRESETS_H

#include "backends/plan.h"
#include "src/avdenoise.h"

typedef struct Preset {
    MotionEffort motion;
    int round_count;
    Round rounds[MAX_ROUNDS];
} Preset;

extern const Preset presets[AVD_PRESET_VERYSLOW + 1];

#endif
