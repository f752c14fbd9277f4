#include "src/denoise/presets.h"

#define QUICK(grids)                                                                               \
    {                                                                                              \
        grids, MODEL_QUICK, GUIDE_NONE, false, 0                                                   \
    }
#define LUMA(grids)                                                                                \
    {                                                                                              \
        grids, MODEL_LUMA, GUIDE_NONE, true, 0                                                     \
    }
#define CHROMA(grids)                                                                              \
    {                                                                                              \
        grids, MODEL_CHROMA, GUIDE_LUMA, false, 0                                                   \
    }
#define PILOT(grids, sweeps)                                                                       \
    {                                                                                              \
        grids, MODEL_PILOT, GUIDE_PILOT, true, sweeps                                              \
    }
#define WIDE(grids, sweeps)                                                                        \
    {                                                                                              \
        grids, MODEL_WIDE, GUIDE_PILOT, true, sweeps                                               \
    }

/* length * grids / hop tubes cover a sample. */
const Preset presets[] = {
    [AVD_PRESET_VERYFAST] = {MOTION_QUICK, 1, {{8, 4, QUICK(1), QUICK(1)}}},
    [AVD_PRESET_FAST] = {MOTION_QUICK, 1, {{8, 4, QUICK(3), QUICK(1)}}},
    [AVD_PRESET_MEDIUM] = {MOTION_NORMAL, 1, {{8, 2, LUMA(3), CHROMA(1)}}},
    [AVD_PRESET_SLOW] = {MOTION_THOROUGH,
                         2,
                         {{8, 2, LUMA(3), CHROMA(1)}, {16, 4, PILOT(3, 1), PILOT(2, 1)}}},
    [AVD_PRESET_VERYSLOW] = {MOTION_THOROUGH,
                             3,
                             {{8, 2, LUMA(3), CHROMA(1)},
                              {16, 4, PILOT(3, 1), PILOT(2, 1)},
                              {16, 4, WIDE(12, 2), WIDE(6, 2)}}},
};
