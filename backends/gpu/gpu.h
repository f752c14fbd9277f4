/*
 * A device behind checked handles. Misuse that a driver would answer with undefined behaviour is a
 * named error here.
 */
#ifndef BACKENDS_GPU_GPU_H
#define BACKENDS_GPU_GPU_H

#include <stdatomic.h>

#include "backends/gpu/device.h"

/* Zeroed, it stands for no object. */
typedef struct Handle {
    uint32_t device; /* a number that no other device of the process ever has */
    uint32_t index, generation;
} Handle;

/* Zeroed, it is closed. */
typedef struct Gpu {
    const DeviceApi *api;
    Device *device;
    uint32_t number;
    _Atomic(const void *) user; /* stands for the thread that has entered, if any */
    bool busy;                  /* work has been queued since the last finish */
    struct GpuObject *objects;
    uint32_t capacity;
} Gpu;

/* As Copy and Launch. */
typedef struct GpuCopy {
    bool to_device;
    Handle pinned, buffer;
    size_t pinned_offset, buffer_offset, size;
} GpuCopy;

typedef struct GpuLaunch {
    Kernel kernel;
    int groups, effort;
    bool independent;
    Handle buffers[KERNEL_BUFFERS];
    int32_t params[KERNEL_PARAMS];
} GpuLaunch;

Error gpu_open(Gpu *gpu, const DeviceApi *api, const Host *host, int index);
/* Destroys the objects that are left. */
void gpu_close(Gpu *gpu);

/*
 * A thread has to enter a device before the calls below, and leave it afterwards, even if entering
 * has failed. Entering makes the driver's context current until then. It fails
 * while another thread is inside, since Vulkan's queues and command pools have no locks.
 */
Error gpu_enter(Gpu *gpu);
void gpu_leave(Gpu *gpu);

/* Starts a run of releases: enters, and waits for the device. Objects have to go even if it is
 * lost, so this cannot fail, and it leaves the reason for an earlier failure alone. */
void gpu_settle(Gpu *gpu);

/* `mapped` is for pinned memory, and may otherwise be NULL. */
Error gpu_create(Gpu *gpu, const ObjectSpec *spec, Handle *handle, void **mapped);
/* Waits for the device if need be. Releasing a handle again, or a copy of it, does nothing. */
Error gpu_release(Gpu *gpu, Handle *handle);

Error gpu_prepare(Gpu *gpu, Kernel kernel);
Error gpu_copy(Gpu *gpu, Queue queue, const GpuCopy *copy);
Error gpu_clear(Gpu *gpu, Handle buffer);
Error gpu_launch(Gpu *gpu, const GpuLaunch *launch);

Error gpu_signal(Gpu *gpu, Queue queue, Handle fence);
Error gpu_follow(Gpu *gpu, Queue queue, Handle fence);
Error gpu_wait(Gpu *gpu, Handle fence);
Error gpu_finish(Gpu *gpu);
Error gpu_elapsed(Gpu *gpu, Handle first, Handle second, double *seconds);

#endif
