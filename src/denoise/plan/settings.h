#ifndef SRC_DENOISE_PLAN_SETTINGS_H
#define SRC_DENOISE_PLAN_SETTINGS_H

#include <stdbool.h>

#include "base/error.h"
#include "src/avdenoise.h"
#include "src/denoise/plan/presets.h"

#define LAST_FIRST_FRAME (INT64_MAX / 2)

/* The caller's format and settings, checked and spelled out by plane. */
typedef struct Settings {
    int planes;
    PlaneShape shapes[MAX_PLANES]; /* as the caller has them, so perhaps smaller than a block */
    float strength[MAX_PLANES];    /* 0 for a plane that is left alone */
    bool measure;
    MotionEffort full_size_from; /* a lesser one searches the picture at half its size */
    float sigma;
    bool has_profile;
    avd_profile profile;
    float dust, deflicker;
    int64_t first_frame;
    avd_algorithm algorithm;
    Preset preset;
} Settings;

Error settings_init(Settings *out, const avd_format *format, const avd_settings *settings);

#endif
