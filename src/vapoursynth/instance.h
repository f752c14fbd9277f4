/* What one call of Denoise() asks for, and what it runs on. */
#ifndef SRC_VAPOURSYNTH_INSTANCE_H
#define SRC_VAPOURSYNTH_INSTANCE_H

#include <stdbool.h>

#include <VapourSynth4.h>

#include "src/avdenoise.h"

typedef enum FieldOrder {
    FIELDS_AUTO,
    FIELDS_PROGRESSIVE,
    FIELDS_TOP_FIRST,
    FIELDS_BOTTOM_FIRST,
} FieldOrder;

typedef struct Instance {
    const VSAPI *vs;
    VSCore *core;
    VSVideoInfo video;
    avd_settings settings;
    FieldOrder fields;
    avd_device *device;
    char error[512]; /* of the last failure */
} Instance;

/* Words the instance's error, and returns false. */
bool instance_fail(Instance *instance, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Whether the status is no error; if it is one, it becomes the instance's. */
bool instance_check(Instance *instance, avd_status status);

/* The options' back ends, index and threads are used. */
bool instance_open_device(Instance *instance, avd_device_options options);

#endif
