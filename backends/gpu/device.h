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
    OBJECT_ARRAY,   /* 2D memory of ELEMENT_U8 or ELEMENT_U16, at first undefined */
    OBJECT_SURFACE, /* the kernels' view of an array */
    OBJECT_BUFFER,  /* device memory, zeroed before any work queued later reads it */
    OBJECT_PINNED,  /* host memory for copies, cached for reading, aligned to 64 bytes */
    OBJECT_FENCE,
} ObjectKind;

/* The implementation's own record of an object. */
typedef void *Object;

typedef struct ObjectSpec {
    ObjectKind kind;
    Element element;   /* array, surface */
    int width, height; /* array */
    bool load_store;   /* array: surfaces may view it */
    Object array;      /* surface; outlives it */
    size_t size;       /* buffer, pinned: a multiple of 4 */
    bool timed;        /* fence: elapsed() will be asked of it */
} ObjectSpec;

/* Between pinned memory and either a whole array or a range of a buffer. Offsets, sizes and
 * strides count bytes, and are multiples of 4. */
typedef struct Copy {
    bool to_device;
    Object pinned;
    size_t pinned_offset;

    Object array; /* or NULL */
    size_t stride;

    Object buffer;
    size_t buffer_offset, size;
} Copy;

/* Slots that the kernel does not use are NULL. All its surfaces have one element type. */
typedef struct Launch {
    Kernel kernel;
    Element element;
    int groups_x, groups_y; /* 1 to 65535 */
    bool independent;       /* it may overlap the launches since the last that was not */
    Object surfaces[KERNEL_SURFACES];
    Object buffers[KERNEL_BUFFERS];
    int32_t params[KERNEL_PARAMS];
} Launch;

/* Implementations extend this by making it a first member. */
typedef struct Device {
    const Host *host;
    int max_side;        /* of an array */
    uint64_t max_buffer; /* that a kernel can address, in bytes */
} Device;

typedef struct DeviceApi {
    /* As Backend.list. Loads the driver, which is then never unloaded. */
    Error (*list)(ProcessorList *list, const Host *host);
    /* `index` is that of a usable entry of the list. */
    Error (*open)(Device **device, const Host *host, int index);
    /* Every object has been destroyed. */
    void (*close)(Device *device);

    /* Called before each run of the calls below, since the thread may have changed, or may have
     * used another device. */
    Error (*enter)(Device *device);

    /* Called before a kernel's first launch with an element type, and perhaps again. */
    Error (*prepare)(Device *device, Kernel kernel, Element element);

    /* *mapped is set for pinned memory only. */
    Error (*create)(Device *device, const ObjectSpec *spec, Object *object, void **mapped);
    /* finish() has been called since the object was last used. */
    void (*destroy)(Device *device, ObjectKind kind, Object object);

    /* These only queue work, and in steady state allocate nothing. Work need not start before
     * the next signal() in its queue. Launches go to QUEUE_COMPUTE. */
    Error (*copy)(Device *device, Queue queue, const Copy *copy);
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
