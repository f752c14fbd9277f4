/* As much of device.h as is the same on CUDA and HIP: kernels, streams, events, pinned memory. */
#ifndef BACKENDS_CUDA_STREAMS_H
#define BACKENDS_CUDA_STREAMS_H

#include "backends/cuda/common_api.h"
#include "backends/gpu/device.h"

/* Every Object is one of these. */
typedef struct Record {
    union {
        DriverArray array;
        DriverEvent event;
        uint8_t *pinned;
        uint64_t value; /* CUDA's buffer or surface, and either API's as a kernel takes it */
        void *pointer;  /* HIP's buffer or surface */
    };
    size_t row_bytes, rows; /* of an array */
    void *staging;          /* of an array on HIP */
} Record;

typedef struct StreamDevice StreamDevice;

typedef DriverStatus CopyCall(StreamDevice *device, const Copy *copy, void *host,
                              DriverStream stream);

/* What one API does in its own way. */
typedef struct Dialect {
    const unsigned char *kernels;
    const char *built_for;
    void *launch_end;
    DriverAttribute integrated, max_width, max_height;

    const char *(*error_name)(const StreamDevice *device, DriverStatus status); /* or NULL */
    /* Leaves the reason empty if the kernels can run on the GPU. */
    Error (*judge)(StreamDevice *device, int gpu, Reason *unusable);

    DriverStatus (*create_array)(StreamDevice *device, const ObjectSpec *spec, Record *array);
    DriverStatus (*create_surface)(StreamDevice *device, DriverArray array, Record *surface);
    DriverStatus (*create_buffer)(StreamDevice *device, size_t size, Record *buffer);
    DriverStatus (*clear_buffer)(StreamDevice *device, const Record *buffer, size_t size,
                                 DriverStream stream);
    DriverStatus (*destroy_array)(StreamDevice *device, const Record *array);
    DriverStatus (*destroy_surface)(StreamDevice *device, const Record *surface);
    DriverStatus (*destroy_buffer)(StreamDevice *device, const Record *buffer);
    CopyCall *copy_array, *copy_buffer;
} Dialect;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it makes a declarator */
#define CALL_POINTER(name, parameters)                   DriverStatus(*name) parameters;
#define COMMON_CALL_POINTER(name, cuda, hip, parameters) CALL_POINTER(name, parameters)

/* Each API extends this by making it a first member. */
struct StreamDevice {
    Device base;
    const Dialect *dialect;
    struct {
        COMMON_CALLS(COMMON_CALL_POINTER)
    } calls;

    int gpu; /* the driver's handle */
    DriverModule module;
    DriverFunction functions[KERNELS];
    DriverStream streams[QUEUES];
};

/* Turns a failure into an error whose reason is "cannot <action>: <the driver's name for it>". */
Error streams_check(const StreamDevice *device, DriverStatus status, const char *action);
/* For clean-up, which goes on regardless and must keep the reason of the first failure. */
void streams_note(const StreamDevice *device, DriverStatus status, const char *action);

/* These need only the host, the dialect and the calls. */
Error streams_start_driver(const StreamDevice *device, DriverStatus init_status);
Error streams_list(StreamDevice *device, ProcessorList *list);
Error streams_attribute(StreamDevice *device, int gpu, DriverAttribute attribute, int *value);
Error streams_choose(StreamDevice *device, int index);

/* With the GPU current. Closing also undoes an opening that failed half-way. */
Error streams_open(StreamDevice *device);
void streams_close(StreamDevice *device);

/* Members of DeviceApi. */
Error streams_prepare(Device *base, Kernel kernel, Element element);
Error streams_create(Device *base, const ObjectSpec *spec, Object *object, void **mapped);
void streams_destroy(Device *base, ObjectKind kind, Object object);
Error streams_copy(Device *base, Queue queue, const Copy *copy);
Error streams_launch(Device *base, const Launch *launch);
Error streams_signal(Device *base, Queue queue, Object fence);
Error streams_follow(Device *base, Queue queue, Object fence);
Error streams_wait(Device *base, Object fence);
Error streams_finish(Device *base);
Error streams_elapsed(Device *base, Object first, Object second, double *seconds);

#define STREAMS_API(own_list, own_open, own_close, own_enter)                                      \
    {                                                                                              \
        .list = (own_list), .open = (own_open), .close = (own_close), .enter = (own_enter),        \
        .prepare = streams_prepare, .create = streams_create, .destroy = streams_destroy,          \
        .copy = streams_copy, .launch = streams_launch, .signal = streams_signal,                  \
        .follow = streams_follow, .wait = streams_wait, .finish = streams_finish,                  \
        .elapsed = streams_elapsed,                                                                \
    }

#endif
