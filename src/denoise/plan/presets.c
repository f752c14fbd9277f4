#include "src/denoise/plan/presets.h"

// clang-format off
#define QUICK(grids)         {grids, MODEL_QUICK, GUIDE_NONE, false, 0}
#define LUMA(grids)          {grids, MODEL_LUMA, GUIDE_NONE, true, 0}
#define CHROMA(grids)        {grids, MODEL_CHROMA, GUIDE_LUMA, false, 0}
#define PILOT(grids, sweeps) {grids, MODEL_PILOT, GUIDE_PILOT, true, sweeps}
#define WIDE(grids, sweeps)  {grids, MODEL_WIDE, GUIDE_PILOT, true, sweeps}

/* length * grids / hop tubes cover a sample. */
const Preset presets[] = {
    [AVD_PRESET_VERYFAST] = {MOTION_QUICK,    false, 1, {{ 8, 4, QUICK(1),    QUICK(1), 0}}, {0}},
    [AVD_PRESET_FAST]     = {MOTION_QUICK,    false, 1, {{ 8, 4, QUICK(2),    QUICK(1), 0}}, {0}},
    [AVD_PRESET_MEDIUM]   = {MOTION_NORMAL,   true,  1, {{ 8, 2, LUMA(2),     CHROMA(1), 0}}, {0}},
    [AVD_PRESET_SLOW]     = {MOTION_NORMAL,   true,  2, {{ 8, 2, LUMA(2),     CHROMA(1), 0},
                                                         {16, 4, PILOT(2, 1), PILOT(1, 1), 0}}, {0}},
    [AVD_PRESET_VERYSLOW] = {MOTION_THOROUGH, true,  3, {{ 8, 2, LUMA(4),     CHROMA(2), 0},
                                                         {16, 4, PILOT(4, 2), PILOT(2, 2), 0},
                                                         {16, 4, WIDE(12, 2), WIDE(6, 2), 0}}, {0}},
};

/* The radii are in time, of the search and of the patch. */
#define NLMEANS(tracks, ...) \
    false, 1, {{8, 1, {.grids = 1, .track = tracks}, {.grids = 1}, 0}}, {true, __VA_ARGS__}

const Preset nlmeans_presets[] = {
    [AVD_PRESET_VERYFAST] = {MOTION_QUICK,    NLMEANS(false, 0, 3, 2)},
    [AVD_PRESET_FAST]     = {MOTION_QUICK,    NLMEANS(false, 2, 3, 2)},
    [AVD_PRESET_MEDIUM]   = {MOTION_NORMAL,   NLMEANS(true,  3, 3, 2)},
    [AVD_PRESET_SLOW]     = {MOTION_NORMAL,   NLMEANS(true,  5, 3, 2)},
    [AVD_PRESET_VERYSLOW] = {MOTION_THOROUGH, NLMEANS(true,  8, 3, 2)},
};
// clang-format on
