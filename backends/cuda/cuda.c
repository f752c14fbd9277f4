/* device.h on CUDA's driver API. */
#include "config.h"

#include <stdlib.h>

#include "backends/cuda/driver_api.h"
#include "backends/cuda/streams.h"
#include "backends/gpu/library.h"
#include "base/common.h"

/* Machine code runs on the drivers of its toolkit's major version and later ones, and only on the
 * architectures that it was made for. All others get the PTX. */
extern const unsigned char cuda_machine_code[], cuda_ptx[];

/* The first driver that has all our calls, as CUDA's version and as its own. It reads our PTX. */
#define OLDEST_CUDA   11000
#define OLDEST_DRIVER 450

#define CUDA_CALL_POINTER(name, symbol, parameters) CALL_POINTER(name, parameters)

typedef struct Cuda {
    StreamDevice common;
    CUDA_CALLS(CUDA_CALL_POINTER)
    int version;
    CudaContext context;
    CudaContext displaced; /* the calling thread's */
} Cuda;

static const char *error_name(const StreamDevice *device, DriverStatus status)
{
    const char *name = NULL;
    return ((const Cuda *)device)->error_name(status, &name) ? NULL : name;
}

static Error judge(StreamDevice *device, int gpu, ProcessorInfo *info)
{
    Reason *unusable = &info->unusable;
    int major, minor, mode, integrated;
    Error error;
    if ((error = streams_attribute(device, gpu, CUDA_ATTRIBUTE_MAJOR, &major)) ||
        (error = streams_attribute(device, gpu, CUDA_ATTRIBUTE_MINOR, &minor)) ||
        (error = streams_attribute(device, gpu, CUDA_ATTRIBUTE_COMPUTE_MODE, &mode)) ||
        (error = streams_attribute(device, gpu, CUDA_ATTRIBUTE_INTEGRATED, &integrated)))
        return error;
    info->integrated = integrated;
    if (10 * major + minor < CUDA_OLDEST_ARCH)
        error_because(ERROR_DEVICE, unusable,
                      "its compute capability is %d.%d, and this build needs %d.%d", major, minor,
                      CUDA_OLDEST_ARCH / 10, CUDA_OLDEST_ARCH % 10);
    else if (mode == CUDA_COMPUTE_PROHIBITED)
        error_because(ERROR_DEVICE, unusable, "its compute mode is set to prohibited");
    return OK;
}

static DriverStatus enter(StreamDevice *device)
{
    Cuda *cuda = (Cuda *)device;
    cuda->displaced = NULL;
    const DriverStatus found = cuda->context_get(&cuda->displaced);
    const DriverStatus entered = cuda->context_set(cuda->context);
    return found ? found : entered;
}

static DriverStatus leave(StreamDevice *device)
{
    const Cuda *cuda = (Cuda *)device;
    return cuda->context_set(cuda->displaced);
}

static DriverStatus load_kernels(StreamDevice *device, DriverModule *module)
{
#ifdef CUDA_TOOLKIT_MAJOR
    if (((Cuda *)device)->version / 1000 >= CUDA_TOOLKIT_MAJOR) {
        const DriverStatus status = device->calls.module_load(module, cuda_machine_code);
        if (status != CUDA_NO_BINARY)
            return status;
    }
#endif
    return device->calls.module_load(module, cuda_ptx);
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

static DriverStatus destroy_buffer(StreamDevice *device, const Record *buffer)
{
    return ((Cuda *)device)->buffer_destroy(buffer->value);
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
    .built_for = CUDA_BUILT_FOR,
    .launch_end = CUDA_LAUNCH_END,
    .error_name = error_name,
    .judge = judge,
    .enter = enter,
    .leave = leave,
    .load_kernels = load_kernels,
    .create_buffer = create_buffer,
    .clear_buffer = clear_buffer,
    .destroy_buffer = destroy_buffer,
    .copy = copy_buffer,
};

static Error load_driver(Cuda *cuda, const Host *host)
{
#define COMMON_SYMBOL(name, symbol, hip, parameters) {#symbol, offsetof(Cuda, common.calls.name)},
#define OWN_SYMBOL(name, symbol, parameters)         {#symbol, offsetof(Cuda, name)},
    static const Symbol symbols[] = {CUDA_CALLS(OWN_SYMBOL) COMMON_CALLS(COMMON_SYMBOL)};
    static const char *const files[] = {"libcuda.so.1", NULL};

    *cuda = (Cuda){.common = {.base.host = host, .dialect = &dialect}};
    const Error error = library_load(cuda, files, symbols, COUNT_OF(symbols), host->reason);
    DriverStatus status =
        cuda->driver_version ? cuda->driver_version(&cuda->version) : DRIVER_UNKNOWN;
    if (!status && cuda->version < OLDEST_CUDA)
        return error_because(
            ERROR_DEVICE, host->reason,
            "the driver is for CUDA %d.%d, and this build needs %d.0, which is driver %d or later",
            cuda->version / 1000, cuda->version % 1000 / 10, OLDEST_CUDA / 1000, OLDEST_DRIVER);
    if (error)
        return error;
    if (!status)
        status = cuda->common.calls.init(0);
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

static void close_device(Device *device)
{
    Cuda *cuda = (Cuda *)device;
    StreamDevice *common = &cuda->common;
    if (cuda->context) {
        streams_close(common);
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
        (error = retain_context(cuda)) || (error = streams_open(common))) {
        close_device(&common->base);
        return error;
    }
    *device = &common->base;
    return OK;
}

const DeviceApi device_api_cuda = STREAMS_API(list_devices, open_device, close_device);
