/* The Vulkan device layer on the shim, with steps that do nothing once one has failed. */
#ifndef TESTS_VULKAN_RIG_H
#define TESTS_VULKAN_RIG_H

#include "backends/gpu/device.h"
#include "tests/vulkan/shim.h"

typedef struct Rig {
    Error error;
    Reason reason;
    Host host;
    Device *device;
    int count;
    int groups, effort; /* of the launches in round trips; 1 at first */
    struct {
        ObjectKind kind;
        Object object;
    } made[16];
} Rig;

#define RIG_STEP(rig, function, ...)                                                               \
    ((rig)->error = (rig)->error ? (rig)->error : api->function((rig)->device, __VA_ARGS__))

extern const DeviceApi *const api;

/* Ends the program if the shim is not the loader. */
ShimState *shim(void);
/* Not counting the one instance that keeps the drivers loaded. */
long live_objects(void);

Error rig_open(Rig *rig, const char *cache_folder);
/* Destroys all that was made, and returns the first error. */
Error rig_close(Rig *rig);
Object rig_make(Rig *rig, ObjectSpec spec, void **mapped);

/*
 * Sends flat pictures up one queue, through a kernel and down another, and returns how many came
 * back right. Every round reuses the same memory on the device, and the host waits only at the end.
 */
int rig_round_trips(Rig *rig, int rounds, int launches);

#endif
