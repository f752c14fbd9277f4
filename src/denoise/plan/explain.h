#ifndef SRC_DENOISE_PLAN_EXPLAIN_H
#define SRC_DENOISE_PLAN_EXPLAIN_H

#include "backends/registry.h"
#include "src/avdenoise.h"

/* Describes the processor, the planes and the passes to a person. */
void explain(const Choice *choice, const Plan *plan, avd_line_callback *each_line, void *opaque);

#endif
