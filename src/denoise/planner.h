#ifndef DENOISE_PLANNER_H
#define DENOISE_PLANNER_H

#include "backends/plan.h"
#include "src/denoise/settings.h"

void plan_build(Plan *plan, const Settings *settings, int pictures);

/* Tubes that cover a plane. Successive turns give grids that lie differently. */
Grid plan_filter_grid(const PlaneShape *shape, int anchor, int64_t turn);

/* At most `limit` tubes, spread evenly. */
Grid plan_measure_grid(const PlaneShape *shape, int anchor, int64_t turn, int limit);

#endif
