#ifndef SRC_DENOISE_PLAN_MOTION_PLANNER_H
#define SRC_DENOISE_PLAN_MOTION_PLANNER_H

#include "backends/plan.h"

/* Sizes the pyramid for the plan's luma, and adds the passes of STAGE_INGEST and STAGE_MOTION. */
void plan_motion(Plan *plan, MotionEffort effort);

#endif
