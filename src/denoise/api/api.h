/* What the files of the public API share. They check what callers pass, once. */
#ifndef SRC_DENOISE_API_API_H
#define SRC_DENOISE_API_API_H

#include "backends/registry.h"
#include "src/avdenoise.h"
#include "src/denoise/stream/understudy.h"

struct avd_device {
    avd_device_options options;
    char *cache_folder, *probe_helper;
    Host host;
    Reason reason;  /* as the back end left it */
    Reason failure; /* for avd_device_reason() */
    Choice choice;
    Choice fallback; /* the CPU behind a GPU; without a processor unless it is allowed */
    /* For when the GPU is lost. It has no lead unless another back end is allowed. */
    Understudied understudied;
    BackendList others;
    Probe probe;
    Choice lost;
    int references;
};

/* Copies the members that the caller's version of a structure has over our defaults. A new
 * member has to start at or beyond the old size, and not in its padding. */
bool api_import(void *ours, size_t our_size, const void *theirs);

/* Makes another back end the choice, once. NULL if there is none. */
Processor *api_replace_lost(void *opaque);

/* Ends a call that has used the device, and keeps the reason if it failed. */
avd_status api_result(avd_device *device, Error error);

#endif
