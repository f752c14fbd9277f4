/*
 * How to talk to one GPU API. CUDA, ROCm and Vulkan implement this and nothing else. Handles,
 * ranges and threads are checked once, in gpu.c, so an implementation may trust its arguments.
 *
 * A call that fails says why in host->reason, and leaves nothing behind. It returns
 * ERROR_DEVICE_MEMORY if the GPU or the pinned memory is full, and ERROR_DEVICE for any other
 * fault of the driver. After a failure, destroy() and close() still work.
 */
#ifndef BACKENDS_GPU_DEVICE_H
#define BACKENDS_GPU_DEVICE_H

#include "backends/backend.h"
#include "kernels/gpu/launch.h"

/* Work in one queue runs in order, each item seeing all that the earlier ones wrote. Queues run
 * side by side, where the device can, and only fences order them. */
typedef enum Queue {
    QUEUE_UPLOAD,
    QUEUE_COMPUTE,
    QUEUE_DOWNLOAD,
    QUEUES,
} Queue;

typedef enum ObjectKind {
    OBJECT_BUFFER, /* device memory, zeroed before any work queued later reads it */
    OBJECT_PINNED, /* host memory for copies, cached for reading, aligned to 64 bytes */
    OBJECT_FENCE,
} ObjectKind;

/* The implementation's own record of an object. */
typedef void *Object;

typedef struct ObjectSpec {
    ObjectKind kind;
    size_t size; /* buffer, pinned: a multiple of 4 */
    bool timed;  /* fence: elapsed() will be asked of it */
} ObjectSpec;

/* Caches are flushed and dropped in lines of up to this size. So while the device writes a range of
 * pinned memory, the host may not write another that shares such a line with it. */
#define PINNED_LINE 256

/* Offsets and sizes count bytes, and are multiples of 4. What goes to the device has been written
 * before the copy is queued. */
typedef struct Copy {
    bool to_device;
    Object pinned, buffer;
    size_t pinned_offset, buffer_offset, size;
} Copy;

/* HIP counts the threads of a launch in 32 bits. */
#define MAX_GROUPS ((1 << 26) - 1)

/* Slots that the kernel does not use are NULL. */
typedef struct Launch {
    Kernel kernel;
    int groups;
    int effort;       /* about how many instructions a thread takes at most */
    bool independent; /* it may overlap the launches since the last that was not */
    Object buffers[KERNEL_BUFFERS];
    int32_t params[KERNEL_PARAMS];
} Launch;

/* Implementations extend this by making it a first member. */
typedef struct Device {
    const Host *host;
    uint64_t max_buffer; /* that a kernel can address, in bytes */
} Device;

typedef struct DeviceApi {
    /* As Backend.list. Loads the driver, which is then never unloaded. */
    Error (*list)(ProcessorList *list, const Host *host);
    /* `index` is that of a usable entry of the list. */
    Error (*open)(Device **device, const Host *host, int index);
    /* Every object has been destroyed. */
    void (*close)(Device *device);

    /* Each run of the calls below lies between these two, since the thread may change. Leaving
     * gives the thread back the context that it had, and follows entering even if that fails. */
    Error (*enter)(Device *device);
    void (*leave)(Device *device);

    /* Called before a kernel's first launch, and perhaps again. */
    Error (*prepare)(Device *device, Kernel kernel);

    /* *mapped is set for pinned memory only. */
    Error (*create)(Device *device, const ObjectSpec *spec, Object *object, void **mapped);
    /* finish() has been called since the object was last used. */
    void (*destroy)(Device *device, ObjectKind kind, Object object);

    /* These only queue work, and in steady state allocate nothing. Work need not start before
     * the next signal() in its queue. Clearing and launches go to QUEUE_COMPUTE. */
    Error (*copy)(Device *device, Queue queue, const Copy *copy);
    Error (*clear)(Device *device, Object buffer, size_t size);
    Error (*launch)(Device *device, const Launch *launch);
    /* The fence now stands for all the work in this queue so far, and no longer for any other. */
    Error (*signal)(Device *device, Queue queue, Object fence);
    /* Later work in the queue waits for what the fence, which has been signalled, stands for now.
     */
    Error (*follow)(Device *device, Queue queue, Object fence);

    /* The host waits likewise, and may then read what that work copied to pinned memory. */
    Error (*wait)(Device *device, Object fence);
    /* Waits for all work in all queues. */
    Error (*finish)(Device *device);
    /* Between two timed fences of QUEUE_COMPUTE. The second has been waited for. */
    Error (*elapsed)(Device *device, Object first, Object second, double *seconds);
} DeviceApi;

extern const DeviceApi device_api_cuda, device_api_rocm, device_api_vulkan;

#endif
