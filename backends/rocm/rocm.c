/* device.h on the HIP runtime. */
#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cuda/streams.h"
#include "backends/gpu/library.h"
#include "backends/rocm/runtime_api.h"
#include "base/common.h"

extern const unsigned char rocm_kernels[];

#define HIP_CALL_POINTER(name, symbol, parameters) CALL_POINTER(name, parameters)

typedef struct Hip {
    StreamDevice common;
    HIP_CALLS(HIP_CALL_POINTER)
    HipErrorName *error_name;
    int index;
    int displaced; /* the calling thread's */
} Hip;

static const char *error_name(const StreamDevice *device, DriverStatus status)
{
    return ((const Hip *)device)->error_name(status);
}

static bool is_among(const char *word, const char *words)
{
    const size_t length = strlen(word);
    for (; *words; words += strspn(words, " ")) {
        const size_t own = strcspn(words, " ");
        if (own == length && !strncmp(words, word, length))
            return true;
        words += own;
    }
    return false;
}

/* Old runtimes abort if they are given no code for the GPU, and before 6.2 call none integrated. */
static Error judge(StreamDevice *device, int gpu, ProcessorInfo *info)
{
    static const char apus[] = "gfx902 gfx909 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 gfx1103";
    HipProperties properties = {0};
    int integrated = 0;
    Error error;
    if ((error = streams_attribute(device, gpu, HIP_ATTRIBUTE_INTEGRATED, &integrated)) ||
        (error = streams_check(device, ((Hip *)device)->device_properties(&properties, gpu),
                               "query the device")))
        return error;
    char *architecture = properties.architecture;
    architecture[sizeof(properties.architecture) - 1] = '\0';
    architecture[strcspn(architecture, ":")] = '\0';
    info->integrated = integrated || is_among(architecture, apus);
    if (!is_among(architecture, ROCM_BUILT_FOR))
        error_because(ERROR_DEVICE, &info->unusable, "it is a %s, and this build is for %s",
                      architecture, ROCM_BUILT_FOR);
    return OK;
}

static DriverStatus enter(StreamDevice *device)
{
    Hip *hip = (Hip *)device;
    hip->displaced = hip->index;
    const DriverStatus found = hip->device_get(&hip->displaced);
    const DriverStatus entered = hip->device_set(hip->index);
    return found ? found : entered;
}

static DriverStatus leave(StreamDevice *device)
{
    const Hip *hip = (Hip *)device;
    return hip->device_set(hip->displaced);
}

/* ROCm 5.6 to 6.2 ignore an event's wish to sleep, and spin unless the device has it too. */
static DriverStatus load_kernels(StreamDevice *device, DriverModule *module)
{
    const DriverStatus status = ((Hip *)device)->device_flags(HIP_SCHEDULE_BLOCKING_SYNC);
    return status ? status : device->calls.module_load(module, rocm_kernels);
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

static DriverStatus destroy_buffer(StreamDevice *device, const Record *buffer)
{
    return ((Hip *)device)->buffer_destroy(buffer->pointer);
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
    .built_for = ROCM_BUILT_FOR,
    .launch_end = HIP_LAUNCH_END,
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

static Error load_runtime(Hip *hip, const Host *host)
{
#define COMMON_SYMBOL(name, cuda, symbol, parameters) {#symbol, offsetof(Hip, common.calls.name)},
#define OWN_SYMBOL(name, symbol, parameters)          {#symbol, offsetof(Hip, name)},
    static const Symbol symbols[] = {{"hipGetErrorName", offsetof(Hip, error_name)},
                                     COMMON_CALLS(COMMON_SYMBOL) HIP_CALLS(OWN_SYMBOL)};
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

static void close_device(Device *device)
{
    Hip *hip = (Hip *)device;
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
    if ((error = streams_choose(common, index)) || (error = streams_open(common))) {
        close_device(&common->base);
        return error;
    }
    *device = &common->base;
    return OK;
}

const DeviceApi device_api_rocm = STREAMS_API(list_devices, open_device, close_device);
