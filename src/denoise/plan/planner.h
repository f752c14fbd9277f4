#ifndef SRC_DENOISE_PLAN_PLANNER_H
#define SRC_DENOISE_PLAN_PLANNER_H

#include "backends/plan.h"
#include "src/denoise/plan/settings.h"

/* As in Plan. */
typedef struct PictureCounts {
    int pictures, window;
} PictureCounts;

void plan_build(Plan *plan, const Settings *settings, PictureCounts counts, bool for_gpu);

/* Has only the stages that ingest pictures and find their motion, quickly. */
void plan_build_motion(Plan *plan, const Settings *settings, int pictures, bool for_gpu);

/* Makes the graph anew from the rest of the plan. */
void plan_lower(Plan *plan, bool for_gpu);

/* How a round walks through a scene that has room for tubes of `length`. */
typedef struct Stride {
    int length;
    int hop;    /* one picture in this many leads: tubes start at it and at those up to the next */
    int lead;   /* where in its span that picture lies, away from the scene's ends */
    int visits; /* short tubes make up for their length with more grids */
} Stride;

Stride plan_stride(const Round *round, int length);

/* Grids that each cover a plane. Successive turns give grids that lie differently. */
void plan_filter_grids(Grid *out, int count, const PlaneShape *shape, Stride stride, int lead,
                       int64_t turn);

/* At most `limit` tubes, spread evenly. */
Grid plan_measure_grid(const PlaneShape *shape, int anchor, int limit);

#endif
