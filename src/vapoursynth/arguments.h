/* The arguments of Denoise(). */
#ifndef SRC_VAPOURSYNTH_ARGUMENTS_H
#define SRC_VAPOURSYNTH_ARGUMENTS_H

#include "src/vapoursynth/instance.h"

/* In VapourSynth's notation. Scripts may pass them by position, so new ones go last. */
extern const char arguments_signature[];

/* Checks the instance's video, and fills in its settings. The options point into the map. */
bool arguments_read(Instance *instance, avd_device_options *options, const VSMap *map);

#endif
