/* Makes a plan by rehearsing the job, and revising the plan until nothing more can be kept. */
#ifndef SRC_MEDIA_REHEARSAL_PLANNER_H
#define SRC_MEDIA_REHEARSAL_PLANNER_H

#include "src/media/plan/plan.h"

/* Completes the plan, and tells of its changes or refuses it. It needs closing even then. */
int plan_make(OutputPlan *plan);
void plan_close(OutputPlan *plan);

#endif
