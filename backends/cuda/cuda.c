/* device.h on CUDA's driver API. */
#include "config.h"

#include <stdlib.h>

#include "backends/cuda/driver_api.h"
#include "backends/cuda/streams.h"
#include "backends/gpu/library.h"
#include "base/common.h"

extern const unsigned char cuda_kernels[];

#define CUDA_CALL_POINTER(name, symbol, parameters) CALL_POINTER(name, parameters)

typedef struct Cuda {
    StreamDevice common;
    CUDA_CALLS(CUDA_CALL_POINTER)
    CudaContext context;
} Cuda;

static const char *error_name(const StreamDevice *device, DriverStatus status)
{
    const char *name = NULL;
    return ((const Cuda *)device)->error_name(status, &name) ? NULL : name;
}

static Error judge(StreamDevice *device, int gpu, Reason *unusable)
{
    int major, minor, mode;
    Error error;
    if ((error = streams_attribute(device, gpu, CUDA_ATTRIBUTE_MAJOR, &major)) ||
        (error = streams_attribute(device, gpu, CUDA_ATTRIBUTE_MINOR, &minor)) ||
        (error = streams_attribute(device, gpu, CUDA_ATTRIBUTE_COMPUTE_MODE, &mode)))
        return error;
    if (10 * major + minor < CUDA_OLDEST_ARCH)
        error_because(ERROR_DEVICE, unusable,
                      "its compute capability is %d.%d, and this build needs %d.%d", major, minor,
                      CUDA_OLDEST_ARCH / 10, CUDA_OLDEST_ARCH % 10);
    else if (mode == CUDA_COMPUTE_PROHIBITED)
        error_because(ERROR_DEVICE, unusable, "its compute mode is set to prohibited");
    return OK;
}

static DriverStatus create_array(StreamDevice *device, const ObjectSpec *spec, Record *array)
{
    const CudaArraySpec array_spec = {
        .width = spec->width,
        .height = spec->height,
        .format = spec->element == ELEMENT_U8 ? CUDA_FORMAT_U8 : CUDA_FORMAT_U16,
        .channels = 1,
        .flags = spec->load_store ? DRIVER_ARRAY_LOAD_STORE : 0,
    };
    return ((Cuda *)device)->array_create(&array->array, &array_spec);
}

static DriverStatus create_surface(StreamDevice *device, DriverArray array, Record *surface)
{
    CudaResource resource = {.type = CUDA_RESOURCE_ARRAY, .reserved = {0}};
    resource.array = array;
    CudaSurface handle = 0;
    const DriverStatus status = ((Cuda *)device)->surface_create(&handle, &resource);
    surface->value = handle;
    return status;
}

static DriverStatus create_buffer(StreamDevice *device, size_t size, Record *buffer)
{
    CudaAddress address = 0;
    const DriverStatus status = ((Cuda *)device)->buffer_create(&address, size);
    buffer->value = address;
    return status;
}

static DriverStatus clear_buffer(StreamDevice *device, const Record *buffer, size_t size,
                                 DriverStream stream)
{
    return ((Cuda *)device)->buffer_fill(buffer->value, 0, size / sizeof(uint32_t), stream);
}

static DriverStatus destroy_array(StreamDevice *device, const Record *array)
{
    return device->calls.array_destroy(array->array);
}

static DriverStatus destroy_surface(StreamDevice *device, const Record *surface)
{
    return ((Cuda *)device)->surface_destroy(surface->value);
}

static DriverStatus destroy_buffer(StreamDevice *device, const Record *buffer)
{
    return ((Cuda *)device)->buffer_destroy(buffer->value);
}

static DriverStatus copy_array(StreamDevice *device, const Copy *copy, void *host,
                               DriverStream stream)
{
    const Cuda *cuda = (Cuda *)device;
    const Record *array = copy->array;
    const CudaCopyEnd near = {.memory = CUDA_MEMORY_HOST, .host = host, .pitch = copy->stride};
    const CudaCopyEnd far = {.memory = CUDA_MEMORY_ARRAY, .array = array->array};
    const CudaCopy rectangle = {
        .from = copy->to_device ? near : far,
        .to = copy->to_device ? far : near,
        .row_bytes = array->row_bytes,
        .rows = array->rows,
    };
    return cuda->array_copy(&rectangle, stream);
}

static DriverStatus copy_buffer(StreamDevice *device, const Copy *copy, void *host,
                                DriverStream stream)
{
    const Cuda *cuda = (Cuda *)device;
    const CudaAddress address = ((const Record *)copy->buffer)->value + copy->buffer_offset;
    return copy->to_device ? cuda->buffer_upload(address, host, copy->size, stream)
                           : cuda->buffer_download(host, address, copy->size, stream);
}

static const Dialect dialect = {
    .kernels = cuda_kernels,
    .built_for = CUDA_BUILT_FOR,
    .launch_end = CUDA_LAUNCH_END,
    .integrated = CUDA_ATTRIBUTE_INTEGRATED,
    .max_width = CUDA_ATTRIBUTE_SURFACE_WIDTH,
    .max_height = CUDA_ATTRIBUTE_SURFACE_HEIGHT,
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

static Error load_driver(Cuda *cuda, const Host *host)
{
#define COMMON_SYMBOL(name, symbol, hip, parameters)                                               \
    {#symbol, NULL, offsetof(Cuda, common.calls.name)},
#define OWN_SYMBOL(name, symbol, parameters) {#symbol, NULL, offsetof(Cuda, name)},
    static const Symbol symbols[] = {COMMON_CALLS(COMMON_SYMBOL) CUDA_CALLS(OWN_SYMBOL)};
    static const char *const files[] = {"libcuda.so.1", NULL};

    *cuda = (Cuda){.common = {.base.host = host, .dialect = &dialect}};
    const Error error = library_load(cuda, files, symbols, COUNT_OF(symbols), host->reason);
    if (error)
        return error;
    const DriverStatus status = cuda->common.calls.init(0);
    if (status == CUDA_STUB_LIBRARY)
        return error_because(ERROR_DEVICE, host->reason, "%s is the toolkit's stub, not a driver",
                             files[0]);
    return streams_start_driver(&cuda->common, status);
}

static Error list_devices(ProcessorList *list, const Host *host)
{
    Cuda cuda;
    const Error error = load_driver(&cuda, host);
    return error ? error : streams_list(&cuda.common, list);
}

static Error enter(Device *device)
{
    const Cuda *cuda = (Cuda *)device;
    return streams_check(&cuda->common, cuda->context_set(cuda->context), "enter the context");
}

static void close_device(Device *device)
{
    Cuda *cuda = (Cuda *)device;
    StreamDevice *common = &cuda->common;
    if (cuda->context) {
        streams_note(common, cuda->context_set(cuda->context), "enter the context");
        streams_close(common);
        streams_note(common, cuda->context_set(NULL), "leave the context");
        streams_note(common, cuda->context_release(common->gpu), "release the context");
    }
    free(cuda);
}

/* The primary context is shared with whatever else in the process uses this GPU. */
static Error retain_context(Cuda *cuda)
{
    CudaContext context = NULL;
    const DriverStatus status = cuda->context_retain(&context, cuda->common.gpu);
    if (!status)
        cuda->context = context;
    return streams_check(&cuda->common, status, "create a context");
}

static Error open_device(Device **device, const Host *host, int index)
{
    Cuda *cuda = malloc(sizeof(*cuda));
    if (!cuda)
        return error_because(ERROR_MEMORY, host->reason, "%s", error_string(ERROR_MEMORY));
    StreamDevice *common = &cuda->common;
    Error error;
    if ((error = load_driver(cuda, host)) || (error = streams_choose(common, index)) ||
        (error = retain_context(cuda)) || (error = enter(&common->base)) ||
        (error = streams_open(common))) {
        close_device(&common->base);
        return error;
    }
    *device = &common->base;
    return OK;
}

const DeviceApi device_api_cuda = STREAMS_API(list_devices, open_device, close_device, enter);
