/* Filling a plan's table of passes. */
#ifndef SRC_DENOISE_PLAN_PASS_LIST_H
#define SRC_DENOISE_PLAN_PASS_LIST_H

#include <stdio.h>

#include "backends/plan.h"

static inline Resource resource(ResourceKind kind, int index)
{
    return (Resource){kind, index};
}

static inline void add_pass(Plan *plan, const char *name, Pass pass)
{
    (void)snprintf(pass.name, sizeof(pass.name), "%s.%d", name, pass.output.index);
    plan->passes[plan->pass_count++] = pass;
}

#endif
