/*
 * The zones of one picture. It is filtered at the highest of their strengths. Where a zone's is
 * less, the noise level is lowered if the strength is over 1, and some noise is given back if it is
 * under.
 */
#ifndef SRC_DENOISE_STREAM_ZONES_H
#define SRC_DENOISE_STREAM_ZONES_H

#include "base/pool.h"
#include "kernels/surface.h"
#include "src/denoise/noise/noise_model.h"
#include "src/denoise/plan/settings.h"

typedef struct Zones {
    const avd_zone *list;
    int count;
    bool by_field;
    int field;
} Zones;

typedef struct Strengths {
    float least, most;
} Strengths;

bool zones_are_valid(const avd_hints *hints, const PlaneShape *luma);

/* The plane that follows the frame's counts as luma. */
Strengths zones_strengths(const Zones *zones, const Settings *settings, int plane);

/* Lowers the map of a plane of this shape, where the strength is less than the highest. */
void zones_shape_noise(NoiseModel *model, const Zones *zones, const Settings *settings,
                       const PlaneShape *shape, int plane);

/* Whether zones_give_back() would change anything. */
bool zones_need_source(const Zones *zones, const Settings *settings);
void zones_give_back(const Surface *planes, const avd_planes *source, const Zones *zones,
                     const Settings *settings, Pool *pool);

#endif
