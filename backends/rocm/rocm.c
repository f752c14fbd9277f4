/* device.h on the HIP runtime. */
#include "config.h"

#include <stdlib.h>

#include "backends/cuda/streams.h"
#include "backends/gpu/library.h"
#include "backends/rocm/runtime_api.h"
#include "base/common.h"

extern const unsigned char rocm_kernels[];

#define HIP_CALL_POINTER(name, symbol, parameters)             CALL_POINTER(name, parameters)
#define HIP_SURFACE_POINTER(name, symbol, parameters, mangled) CALL_POINTER(name, parameters)

typedef struct Hip {
    StreamDevice common;
    HIP_CALLS(HIP_CALL_POINTER)
    HIP_SURFACE_CALLS(HIP_SURFACE_POINTER)
    HipErrorName *error_name;
    int index;
} Hip;

static const char *error_name(const StreamDevice *device, DriverStatus status)
{
    return ((const Hip *)device)->error_name(status);
}

static Error judge(StreamDevice *device, int gpu, Reason *unusable)
{
    int has_images = 0;
    const Error error = streams_attribute(device, gpu, HIP_ATTRIBUTE_IMAGE_SUPPORT, &has_images);
    if (!error && !has_images)
        error_because(ERROR_DEVICE, unusable, "it has no image support, which surfaces need");
    return error;
}

static DriverStatus create_array(StreamDevice *device, const ObjectSpec *spec, Record *array)
{
    const Hip *hip = (Hip *)device;
    const HipFormat format = {{8 * element_size(spec->element)}, HIP_CHANNEL_UNSIGNED};
    const unsigned flags = spec->load_store ? DRIVER_ARRAY_LOAD_STORE : 0;
    DriverStatus status = hip->buffer_create(&array->staging, array->row_bytes * array->rows);
    if (status)
        return status;
    status = hip->array_create(&array->array, &format, spec->width, spec->height, flags);
    /* Old runtimes refuse the flag, and make every array writable without it. */
    if (status == DRIVER_NOT_SUPPORTED && flags)
        status = hip->array_create(&array->array, &format, spec->width, spec->height, 0);
    if (status)
        streams_note(device, hip->buffer_destroy(array->staging), "free a buffer");
    return status;
}

static DriverStatus create_surface(StreamDevice *device, DriverArray array, Record *surface)
{
    HipResource resource = {.type = HIP_RESOURCE_ARRAY, .reserved = {0}};
    resource.array = array;
    HipSurface handle = NULL;
    const DriverStatus status = ((Hip *)device)->surface_create(&handle, &resource);
    surface->pointer = handle;
    return status;
}

static DriverStatus create_buffer(StreamDevice *device, size_t size, Record *buffer)
{
    return ((Hip *)device)->buffer_create(&buffer->pointer, size);
}

static DriverStatus clear_buffer(StreamDevice *device, const Record *buffer, size_t size,
                                 DriverStream stream)
{
    return ((Hip *)device)->buffer_fill(buffer->pointer, 0, size, stream);
}

static DriverStatus destroy_array(StreamDevice *device, const Record *array)
{
    streams_note(device, ((Hip *)device)->buffer_destroy(array->staging), "free a buffer");
    return device->calls.array_destroy(array->array);
}

static DriverStatus destroy_surface(StreamDevice *device, const Record *surface)
{
    return ((Hip *)device)->surface_destroy(surface->pointer);
}

static DriverStatus destroy_buffer(StreamDevice *device, const Record *buffer)
{
    return ((Hip *)device)->buffer_destroy(buffer->pointer);
}

/*
 * Between an array and memory of its own, pinned memory included, AMD's runtime can disregard the
 * offset into the allocation, and old versions the pitch too. So the rows pass through a packed
 * buffer on the device, which needs neither.
 */
static DriverStatus copy_array(StreamDevice *device, const Copy *copy, void *host,
                               DriverStream stream)
{
    const Hip *hip = (Hip *)device;
    const Record *array = copy->array;
    const size_t width = array->row_bytes, rows = array->rows;
    if (copy->to_device) {
        const DriverStatus status = hip->rows_copy(array->staging, width, host, copy->stride, width,
                                                   rows, HIP_TO_DEVICE, stream);
        return status ? status
                      : hip->array_write(array->array, 0, 0, array->staging, width, width, rows,
                                         HIP_WITHIN_DEVICE, stream);
    }
    const DriverStatus status = hip->array_read(array->staging, width, array->array, 0, 0, width,
                                                rows, HIP_WITHIN_DEVICE, stream);
    return status ? status
                  : hip->rows_copy(host, copy->stride, array->staging, width, width, rows,
                                   HIP_TO_HOST, stream);
}

static DriverStatus copy_buffer(StreamDevice *device, const Copy *copy, void *host,
                                DriverStream stream)
{
    const Hip *hip = (Hip *)device;
    void *address = (char *)((const Record *)copy->buffer)->pointer + copy->buffer_offset;
    return copy->to_device ? hip->buffer_copy(address, host, copy->size, HIP_TO_DEVICE, stream)
                           : hip->buffer_copy(host, address, copy->size, HIP_TO_HOST, stream);
}

static const Dialect dialect = {
    .kernels = rocm_kernels,
    .built_for = ROCM_BUILT_FOR,
    .launch_end = HIP_LAUNCH_END,
    .integrated = HIP_ATTRIBUTE_INTEGRATED,
    .max_width = HIP_ATTRIBUTE_IMAGE_WIDTH,
    .max_height = HIP_ATTRIBUTE_IMAGE_HEIGHT,
    .error_name = error_name,
    .judge = judge,
    .create_array = create_array,
    .create_surface = create_surface,
    .create_buffer = create_buffer,
    .clear_buffer = clear_buffer,
    .destroy_array = destroy_array,
    .destroy_surface = destroy_surface,
    .destroy_buffer = destroy_buffer,
    .copy_array = copy_array,
    .copy_buffer = copy_buffer,
};

static Error load_runtime(Hip *hip, const Host *host)
{
#define COMMON_SYMBOL(name, cuda, symbol, parameters)                                              \
    {#symbol, NULL, offsetof(Hip, common.calls.name)},
#define OWN_SYMBOL(name, symbol, parameters)              {#symbol, NULL, offsetof(Hip, name)},
#define SURFACE_SYMBOL(name, symbol, parameters, mangled) {#symbol, mangled, offsetof(Hip, name)},
    static const Symbol symbols[] = {{"hipGetErrorName", NULL, offsetof(Hip, error_name)},
                                     COMMON_CALLS(COMMON_SYMBOL) HIP_CALLS(OWN_SYMBOL)
                                         HIP_SURFACE_CALLS(SURFACE_SYMBOL)};
    /* AMD's own packages do not always tell the loader of their folder. */
    static const char *const files[] = {
        "libamdhip64.so.7",
        "/opt/rocm/lib/libamdhip64.so.7",
        "libamdhip64.so.6",
        "/opt/rocm/lib/libamdhip64.so.6",
        "libamdhip64.so.5",
        "/opt/rocm/lib/libamdhip64.so.5",
        NULL,
    };

    *hip = (Hip){.common = {.base.host = host, .dialect = &dialect}};
    const Error error = library_load(hip, files, symbols, COUNT_OF(symbols), host->reason);
    return error ? error : streams_start_driver(&hip->common, hip->common.calls.init(0));
}

static Error list_devices(ProcessorList *list, const Host *host)
{
    Hip hip;
    const Error error = load_runtime(&hip, host);
    return error ? error : streams_list(&hip.common, list);
}

static Error enter(Device *device)
{
    const Hip *hip = (Hip *)device;
    return streams_check(&hip->common, hip->device_set(hip->index), "select the device");
}

static void close_device(Device *device)
{
    Hip *hip = (Hip *)device;
    streams_note(&hip->common, hip->device_set(hip->index), "select the device");
    streams_close(&hip->common);
    free(hip);
}

static Error open_device(Device **device, const Host *host, int index)
{
    Hip *hip = malloc(sizeof(*hip));
    if (!hip)
        return error_because(ERROR_MEMORY, host->reason, "%s", error_string(ERROR_MEMORY));
    StreamDevice *common = &hip->common;
    Error error = load_runtime(hip, host);
    if (error) {
        free(hip);
        return error;
    }
    hip->index = index;
    if ((error = streams_choose(common, index)) || (error = enter(&common->base)) ||
        (error = streams_open(common))) {
        close_device(&common->base);
        return error;
    }
    *device = &common->base;
    return OK;
}

const DeviceApi device_api_rocm = STREAMS_API(list_devices, open_device, close_device, enter);
