#include "backends/cuda/streams.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

_Static_assert(sizeof(void *) == sizeof(uint64_t), "a Record's pointer is also its value");

static Error explain(const StreamDevice *device, DriverStatus status, const char *action,
                     Reason *reason)
{
    const Error error = status == DRIVER_OUT_OF_MEMORY ? ERROR_DEVICE_MEMORY : ERROR_DEVICE;
    const char *name = device->dialect->error_name(device, status);
    if (name)
        return error_because(error, reason, "cannot %s: %s", action, name);
    return error_because(error, reason, "cannot %s: error %d", action, status);
}

Error streams_check(const StreamDevice *device, DriverStatus status, const char *action)
{
    return status ? explain(device, status, action, device->base.host->reason) : OK;
}

void streams_note(const StreamDevice *device, DriverStatus status, const char *action)
{
    if (!status)
        return;
    Reason reason;
    explain(device, status, action, &reason);
    log_line(&device->base.host->log, LOG_DEBUG, "%s", reason.text);
}

static Error no_device(const StreamDevice *device)
{
    return error_because(ERROR_DEVICE, device->base.host->reason, "the driver finds no device");
}

Error streams_start_driver(const StreamDevice *device, DriverStatus init_status)
{
    /* ROCm 5 gives the second answer. */
    if (init_status == DRIVER_NO_DEVICE || init_status == DRIVER_INVALID_DEVICE)
        return no_device(device);
    return streams_check(device, init_status, "start the driver");
}

Error streams_attribute(StreamDevice *device, int gpu, DriverAttribute attribute, int *value)
{
    return streams_check(device, device->calls.device_attribute(value, attribute, gpu),
                         "query the device");
}

static Error describe(StreamDevice *device, int index, ProcessorInfo *info)
{
    int gpu = 0;
    size_t memory = 0;
    DriverStatus status = device->calls.device_get(&gpu, index);
    if (!status)
        status = device->calls.device_name(info->name, sizeof(info->name) - 1, gpu);
    if (!status)
        status = device->calls.device_memory(&memory, gpu);
    if (status)
        return streams_check(device, status, "query the device");
    info->memory = memory;
    return device->dialect->judge(device, gpu, info);
}

Error streams_list(StreamDevice *device, ProcessorList *list)
{
    memset(list, 0, sizeof(*list));
    int count = 0;
    const DriverStatus status = device->calls.device_count(&count);
    if (status == DRIVER_NO_DEVICE || (!status && count < 1))
        return no_device(device);
    if (status)
        return streams_check(device, status, "count the devices");

    /* One faulty GPU must not hide the others. */
    list->count = imin(count, MAX_PROCESSORS);
    for (int i = 0; i < list->count; i++)
        if (describe(device, i, &list->processors[i]))
            list->processors[i].unusable = *device->base.host->reason;
    return OK;
}

Error streams_choose(StreamDevice *device, int index)
{
    device->base.max_buffer = (uint64_t)sizeof(uint32_t) << 31; /* kernels index words by int */
    return streams_check(device, device->calls.device_get(&device->gpu, index), "find the device");
}

static Error load_kernels(StreamDevice *device)
{
    DriverModule module = NULL;
    const DriverStatus status = device->dialect->load_kernels(device, &module);
    if (status) {
        Reason cause;
        const Error error = explain(device, status, "load the kernels", &cause);
        return error_because(error, device->base.host->reason, "%s (built for %s)", cause.text,
                             device->dialect->built_for);
    }
    device->module = module;
    return OK;
}

Error streams_enter(Device *base)
{
    StreamDevice *device = (StreamDevice *)base;
    return streams_check(device, device->dialect->enter(device), "select the device");
}

void streams_leave(Device *base)
{
    StreamDevice *device = (StreamDevice *)base;
    streams_note(device, device->dialect->leave(device), "restore the thread's device");
}

static Error create_streams(StreamDevice *device)
{
    for (int queue = 0; queue < QUEUES; queue++) {
        DriverStream stream = NULL;
        const DriverStatus status =
            device->calls.stream_create(&stream, DRIVER_STREAM_NON_BLOCKING);
        if (status)
            return streams_check(device, status, "create a stream");
        device->streams[queue] = stream;
    }
    return OK;
}

Error streams_open(StreamDevice *device)
{
    Error error;
    if (!(error = streams_enter(&device->base)) && !(error = create_streams(device)))
        error = load_kernels(device);
    streams_leave(&device->base);
    return error;
}

void streams_close(StreamDevice *device)
{
    streams_note(device, device->dialect->enter(device), "select the device");
    for (int queue = 0; queue < QUEUES; queue++)
        if (device->streams[queue])
            streams_note(device, device->calls.stream_destroy(device->streams[queue]),
                         "destroy a stream");
    if (device->module)
        streams_note(device, device->calls.module_unload(device->module), "unload the kernels");
    streams_leave(&device->base);
}

#define ENTRY_POINT(name, on_cpu, describe, entry) "avd_" #entry,
static const char *const entry_points[GPU_KERNELS] = {GPU_KERNEL_LIST(ENTRY_POINT)};

Error streams_prepare(Device *base, Kernel kernel)
{
    StreamDevice *device = (StreamDevice *)base;
    if (device->functions[kernel])
        return OK;
    DriverFunction function = NULL;
    const DriverStatus status =
        device->calls.module_function(&function, device->module, entry_points[kernel]);
    if (!status)
        device->functions[kernel] = function;
    return streams_check(device, status, "find a kernel");
}

/* It waits for the zeros, since any of the streams may be the first to use them. */
static Error create_buffer(StreamDevice *device, size_t size, Record *buffer)
{
    const Dialect *dialect = device->dialect;
    DriverStatus status = dialect->create_buffer(device, size, buffer);
    if (status)
        return streams_check(device, status, "allocate a buffer");
    status = dialect->clear_buffer(device, buffer, size, device->streams[QUEUE_UPLOAD]);
    if (!status)
        status = device->calls.stream_wait(device->streams[QUEUE_UPLOAD]);
    if (status)
        streams_note(device, dialect->destroy_buffer(device, buffer), "free a buffer");
    return streams_check(device, status, "clear a buffer");
}

static Error create_record(StreamDevice *device, const ObjectSpec *spec, Record *record)
{
    switch (spec->kind) {
    case OBJECT_BUFFER:
        return create_buffer(device, spec->size, record);
    case OBJECT_PINNED:
        return streams_check(device, device->calls.pinned_create(&record->pointer, spec->size, 0),
                             "allocate pinned memory");
    case OBJECT_FENCE:
        break;
    }
    /* A wait that sleeps leaves its processor to the decoder and the encoder. */
    const unsigned flags =
        DRIVER_EVENT_BLOCKING_SYNC | (spec->timed ? 0 : DRIVER_EVENT_DISABLE_TIMING);
    return streams_check(device, device->calls.event_create(&record->event, flags),
                         "create an event");
}

Error streams_create(Device *base, const ObjectSpec *spec, Object *object, void **mapped)
{
    Record *record = calloc(1, sizeof(*record));
    if (!record)
        return error_because(ERROR_MEMORY, base->host->reason, "%s", error_string(ERROR_MEMORY));
    const Error error = create_record((StreamDevice *)base, spec, record);
    if (error) {
        free(record);
        return error;
    }
    if (spec->kind == OBJECT_PINNED)
        *mapped = record->pinned;
    *object = record;
    return OK;
}

static DriverStatus destroy_record(StreamDevice *device, ObjectKind kind, const Record *record)
{
    switch (kind) {
    case OBJECT_BUFFER:
        return device->dialect->destroy_buffer(device, record);
    case OBJECT_PINNED:
        return device->calls.pinned_destroy(record->pinned);
    case OBJECT_FENCE:
        break;
    }
    return device->calls.event_destroy(record->event);
}

void streams_destroy(Device *base, ObjectKind kind, Object object)
{
    StreamDevice *device = (StreamDevice *)base;
    streams_note(device, destroy_record(device, kind, object), "destroy an object");
    free(object);
}

static uint64_t value_of(const Record *record)
{
    return record ? record->value : 0;
}

static DriverEvent event_of(const Record *fence)
{
    return fence->event;
}

/* Comes before any other use of the streams. */
static Error launch_gathered(StreamDevice *device)
{
    if (!device->gathered_count)
        return OK;
    const KernelPart *last = &device->gathered.parts[device->gathered_count - 1];
    device->gathered_count = 0;
    /* Of the two ways to pass arguments, ROCm 5 documents only this one as working. */
    size_t size = sizeof(device->gathered);
    void *extra[] = {DRIVER_LAUNCH_BUFFER, &device->gathered, DRIVER_LAUNCH_SIZE, &size,
                     device->dialect->launch_end};
    const DriverStatus status =
        device->calls.launch(device->functions[last->kernel], last->end_group, 1, 1, GROUP_SIZE, 1,
                             1, 0, device->streams[QUEUE_COMPUTE], NULL, extra);
    return streams_check(device, status, "launch a kernel");
}

static bool can_join(const StreamDevice *device, const Launch *launch)
{
    const int count = device->gathered_count;
    const KernelPart *last = &device->gathered.parts[imax(count - 1, 0)];
    return launch->independent && count < KERNEL_PARTS &&
           last->end_group <= MAX_GROUPS - launch->groups &&
           !strcmp(entry_points[last->kernel], entry_points[launch->kernel]);
}

/* A stream runs its launches one by one, so independent ones go to the driver as one. */
Error streams_launch(Device *base, const Launch *launch)
{
    StreamDevice *device = (StreamDevice *)base;
    const Error error = can_join(device, launch) ? OK : launch_gathered(device);
    if (error)
        return error;
    KernelPart *part = &device->gathered.parts[device->gathered_count++];
    part->first_group = device->gathered_count > 1 ? part[-1].end_group : 0;
    part->end_group = part->first_group + launch->groups;
    part->kernel = launch->kernel;
    memcpy(part->params, launch->params, sizeof(part->params));
    for (int i = 0; i < KERNEL_BUFFERS; i++)
        part->buffers[i] = value_of(launch->buffers[i]);
    return OK;
}

Error streams_copy(Device *base, Queue queue, const Copy *copy)
{
    StreamDevice *device = (StreamDevice *)base;
    void *host = ((const Record *)copy->pinned)->pinned + copy->pinned_offset;
    const Error error = launch_gathered(device);
    return error ? error
                 : streams_check(device,
                                 device->dialect->copy(device, copy, host, device->streams[queue]),
                                 copy->to_device ? "upload" : "download");
}

Error streams_clear(Device *base, Object buffer, size_t size)
{
    StreamDevice *device = (StreamDevice *)base;
    const Error error = launch_gathered(device);
    if (error)
        return error;
    return streams_check(
        device, device->dialect->clear_buffer(device, buffer, size, device->streams[QUEUE_COMPUTE]),
        "clear a buffer");
}

Error streams_signal(Device *base, Queue queue, Object fence)
{
    StreamDevice *device = (StreamDevice *)base;
    const Error error = launch_gathered(device);
    return error
               ? error
               : streams_check(device,
                               device->calls.event_record(event_of(fence), device->streams[queue]),
                               "record an event");
}

Error streams_follow(Device *base, Queue queue, Object fence)
{
    StreamDevice *device = (StreamDevice *)base;
    const Error error = launch_gathered(device);
    return error ? error
                 : streams_check(
                       device,
                       device->calls.stream_follow(device->streams[queue], event_of(fence), 0),
                       "order two streams");
}

Error streams_wait(Device *base, Object fence)
{
    StreamDevice *device = (StreamDevice *)base;
    return streams_check(device, device->calls.event_wait(event_of(fence)), "wait for the device");
}

/* It waits for every stream even if one fails, since their memory is about to be freed. */
Error streams_finish(Device *base)
{
    StreamDevice *device = (StreamDevice *)base;
    const Error error = launch_gathered(device);
    DriverStatus first = DRIVER_SUCCESS;
    for (int queue = 0; queue < QUEUES; queue++) {
        const DriverStatus status = device->calls.stream_wait(device->streams[queue]);
        first = first ? first : status;
    }
    return error ? error : streams_check(device, first, "wait for the device");
}

Error streams_elapsed(Device *base, Object first, Object second, double *seconds)
{
    StreamDevice *device = (StreamDevice *)base;
    float milliseconds = 0;
    const DriverStatus status =
        device->calls.event_elapsed(&milliseconds, event_of(first), event_of(second));
    *seconds = 1e-3 * milliseconds;
    return streams_check(device, status, "time the device");
}
