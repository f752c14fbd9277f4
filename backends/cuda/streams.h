/* As much of device.h as is the same on CUDA and HIP: kernels, streams, events, pinned memory. */
#ifndef BACKENDS_CUDA_STREAMS_H
#define BACKENDS_CUDA_STREAMS_H

#include "backends/cuda/common_api.h"
#include "backends/gpu/device.h"
#include "kernels/gpu/arguments.h"

/* Every Object is one of these. */
typedef union Record {
    DriverEvent event;
    uint8_t *pinned;
    uint64_t value; /* CUDA's buffer, and either API's as a kernel takes it */
    void *pointer;  /* HIP's buffer */
} Record;

typedef struct StreamDevice StreamDevice;

/* What one API does in its own way. */
typedef struct Dialect {
    const char *built_for;
    void *launch_end;

    const char *(*error_name)(const StreamDevice *device, DriverStatus status); /* or NULL */
    /* Says whether the GPU is integrated, and why the kernels cannot run on it, if they cannot. */
    Error (*judge)(StreamDevice *device, int gpu, ProcessorInfo *info);
    DriverStatus (*enter)(StreamDevice *device);
    DriverStatus (*leave)(StreamDevice *device);
    DriverStatus (*load_kernels)(StreamDevice *device, DriverModule *module);

    DriverStatus (*create_buffer)(StreamDevice *device, size_t size, Record *buffer);
    DriverStatus (*clear_buffer)(StreamDevice *device, const Record *buffer, size_t size,
                                 DriverStream stream);
    DriverStatus (*destroy_buffer)(StreamDevice *device, const Record *buffer);
    DriverStatus (*copy)(StreamDevice *device, const Copy *copy, void *host, DriverStream stream);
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
    DriverFunction functions[GPU_KERNELS];
    DriverStream streams[QUEUES];

    KernelArguments gathered; /* launches that wait for more to share the driver's */
    int gathered_count;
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

/* Closing also undoes an opening that failed half-way. */
Error streams_open(StreamDevice *device);
void streams_close(StreamDevice *device);

/* Members of DeviceApi. */
Error streams_enter(Device *base);
void streams_leave(Device *base);
Error streams_prepare(Device *base, Kernel kernel);
Error streams_create(Device *base, const ObjectSpec *spec, Object *object, void **mapped);
void streams_destroy(Device *base, ObjectKind kind, Object object);
Error streams_copy(Device *base, Queue queue, const Copy *copy);
Error streams_clear(Device *base, Object buffer, size_t size);
Error streams_launch(Device *base, const Launch *launch);
Error streams_signal(Device *base, Queue queue, Object fence);
Error streams_follow(Device *base, Queue queue, Object fence);
Error streams_wait(Device *base, Object fence);
Error streams_finish(Device *base);
Error streams_elapsed(Device *base, Object first, Object second, double *seconds);

#define STREAMS_API(own_list, own_open, own_close)                                                 \
    {                                                                                              \
        .list = (own_list), .open = (own_open), .close = (own_close), .enter = streams_enter,      \
        .leave = streams_leave, .prepare = streams_prepare, .create = streams_create,              \
        .destroy = streams_destroy, .copy = streams_copy, .clear = streams_clear,                  \
        .launch = streams_launch, .signal = streams_signal, .follow = streams_follow,              \
        .wait = streams_wait, .finish = streams_finish, .elapsed = streams_elapsed,                \
    }

#endif
