/* Tells flicker from the changes of exposure that belong to the picture. */
#ifndef SRC_DENOISE_REPAIR_FLICKER_H
#define SRC_DENOISE_REPAIR_FLICKER_H

#include "src/denoise/repair/exposure.h"

/* A picture is compared with this many on either side. */
#define FLICKER_RADIUS 12

/*
 * Finds how far picture `at` is from a steady exposure. `changes` are those of `count` pictures of
 * one scene, each from the one before it; the first is not read. Returns the flicker's standard
 * deviation, as a share of the exposure.
 */
float flicker_find(Exposure *out, const ExposureChange *const *changes, int count, int at);

#endif
