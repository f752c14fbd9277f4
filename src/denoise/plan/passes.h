/* Fills a plan's graph, once its settings are in place. */
#ifndef SRC_DENOISE_PLAN_PASSES_H
#define SRC_DENOISE_PLAN_PASSES_H

#include "backends/plan.h"

/* Also sizes the pyramid. */
void plan_motion_passes(Plan *plan);

/* What is derived from each picture as it comes in, beside its motion. */
void plan_picture_passes(Plan *plan);
void plan_backdrop_passes(Plan *plan);

void plan_measure_passes(Plan *plan);
void plan_tube_passes(Plan *plan, int round);
void plan_nlmeans_passes(Plan *plan);

/* A resource with the shape and the element of this plane. */
ResourceId plan_add_like_plane(Plan *plan, ResourceKind kind, int index, int plane, int lifetime);

#endif
