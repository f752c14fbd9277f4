#ifndef DENOISE_MOTION_PLANNER_H
#define DENOISE_MOTION_PLANNER_H

#include "backends/plan.h"

/* Sizes the pyramid for the plan's luma, and adds the passes of STAGE_INGEST and STAGE_MOTION. */
void plan_motion(Plan *plan, MotionEffort effort);

#endif
