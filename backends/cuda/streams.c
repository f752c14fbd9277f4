#include "backends/cuda/streams.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "kernels/gpu/arguments.h"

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
    int gpu = 0, integrated = 0;
    size_t memory = 0;
    DriverStatus status = device->calls.device_get(&gpu, index);
    if (!status)
        status = device->calls.device_name(info->name, sizeof(info->name) - 1, gpu);
    if (!status)
        status = device->calls.device_memory(&memory, gpu);
    if (!status)
        status = device->calls.device_attribute(&integrated, device->dialect->integrated, gpu);
    if (status)
        return streams_check(device, status, "query the device");
    info->memory = memory;
    info->integrated = integrated;
    return device->dialect->judge(device, gpu, &info->unusable);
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
    int width = 0, height = 0;
    Error error =
        streams_check(device, device->calls.device_get(&device->gpu, index), "find the device");
    if (!error)
        error = streams_attribute(device, device->gpu, device->dialect->max_width, &width);
    if (!error)
        error = streams_attribute(device, device->gpu, device->dialect->max_height, &height);
    device->base.max_side = imin(width, height);
    device->base.max_buffer = (uint64_t)sizeof(uint32_t) << 31; /* kernels index words by int */
    return error;
}

static Error load_kernels(StreamDevice *device)
{
    DriverModule module = NULL;
    const DriverStatus status = device->calls.module_load(&module, device->dialect->kernels);
    if (status) {
        Reason cause;
        const Error error = explain(device, status, "load the kernels", &cause);
        return error_because(error, device->base.host->reason, "%s (built for %s)", cause.text,
                             device->dialect->built_for);
    }
    device->module = module;
    return OK;
}

Error streams_open(StreamDevice *device)
{
    for (int queue = 0; queue < QUEUES; queue++) {
        DriverStream stream = NULL;
        const DriverStatus status =
            device->calls.stream_create(&stream, DRIVER_STREAM_NON_BLOCKING);
        if (status)
            return streams_check(device, status, "create a stream");
        device->streams[queue] = stream;
    }
    return load_kernels(device);
}

void streams_close(StreamDevice *device)
{
    for (int queue = 0; queue < QUEUES; queue++)
        if (device->streams[queue])
            streams_note(device, device->calls.stream_destroy(device->streams[queue]),
                         "destroy a stream");
    if (device->module)
        streams_note(device, device->calls.module_unload(device->module), "unload the kernels");
}

/* One entry point serves both element types. */
Error streams_prepare(Device *base, Kernel kernel, Element element)
{
#define ENTRY_POINT(name, uses_surfaces, ...) "avd_" #name,
    static const char *const names[KERNELS] = {KERNEL_LIST(ENTRY_POINT)};
    StreamDevice *device = (StreamDevice *)base;
    (void)element;
    if (device->functions[kernel])
        return OK;
    DriverFunction function = NULL;
    const DriverStatus status =
        device->calls.module_function(&function, device->module, names[kernel]);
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
    case OBJECT_ARRAY:
        record->row_bytes = (size_t)spec->width * element_size(spec->element);
        record->rows = spec->height;
        return streams_check(device, device->dialect->create_array(device, spec, record),
                             "allocate an array");
    case OBJECT_SURFACE: {
        const Record *array = spec->array;
        return streams_check(device, device->dialect->create_surface(device, array->array, record),
                             "create a surface");
    }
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
    case OBJECT_ARRAY:
        return device->dialect->destroy_array(device, record);
    case OBJECT_SURFACE:
        return device->dialect->destroy_surface(device, record);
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

Error streams_copy(Device *base, Queue queue, const Copy *copy)
{
    StreamDevice *device = (StreamDevice *)base;
    void *host = ((const Record *)copy->pinned)->pinned + copy->pinned_offset;
    CopyCall *call = copy->array ? device->dialect->copy_array : device->dialect->copy_buffer;
    const DriverStatus status = call(device, copy, host, device->streams[queue]);
    return streams_check(device, status, copy->to_device ? "upload" : "download");
}

Error streams_launch(Device *base, const Launch *launch)
{
    StreamDevice *device = (StreamDevice *)base;
    KernelArguments arguments = {.wide = launch->element == ELEMENT_U16};
    memcpy(arguments.params, launch->params, sizeof(arguments.params));
    for (int i = 0; i < KERNEL_SURFACES; i++)
        arguments.surfaces[i] = value_of(launch->surfaces[i]);
    for (int i = 0; i < KERNEL_BUFFERS; i++)
        arguments.buffers[i] = value_of(launch->buffers[i]);

    /* Of the two ways to pass arguments, ROCm 5 documents only this one as working. */
    size_t size = sizeof(arguments);
    void *extra[] = {DRIVER_LAUNCH_BUFFER, &arguments, DRIVER_LAUNCH_SIZE, &size,
                     device->dialect->launch_end};
    const DriverStatus status =
        device->calls.launch(device->functions[launch->kernel], launch->groups_x, launch->groups_y,
                             1, GROUP_SIZE, 1, 1, 0, device->streams[QUEUE_COMPUTE], NULL, extra);
    return streams_check(device, status, "launch a kernel");
}

Error streams_signal(Device *base, Queue queue, Object fence)
{
    StreamDevice *device = (StreamDevice *)base;
    const DriverStatus status = device->calls.event_record(event_of(fence), device->streams[queue]);
    return streams_check(device, status, "record an event");
}

Error streams_follow(Device *base, Queue queue, Object fence)
{
    StreamDevice *device = (StreamDevice *)base;
    const DriverStatus status =
        device->calls.stream_follow(device->streams[queue], event_of(fence), 0);
    return streams_check(device, status, "order two streams");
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
    DriverStatus first = DRIVER_SUCCESS;
    for (int queue = 0; queue < QUEUES; queue++) {
        const DriverStatus status = device->calls.stream_wait(device->streams[queue]);
        first = first ? first : status;
    }
    return streams_check(device, first, "wait for the device");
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
