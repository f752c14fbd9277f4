/* The calls of common_api.h, compiled once under CUDA's names and once under HIP's. */
#include <string.h>

#include "backends/cuda/driver_api.h"
#include "backends/rocm/runtime_api.h"
#include "base/common.h"
#include "config.h"
#include "kernels/list.h"
#include "tests/standin/core.h"

#ifdef STANDIN_HIP
#define PICK(cuda, hip) hip
#else
#define PICK(cuda, hip) cuda
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it makes a declarator */
#define DECLARE_CALL(name, cuda, hip, parameters) EXPORT DriverStatus PICK(cuda, hip) parameters;
COMMON_CALLS(DECLARE_CALL)

#define DECLARE_KERNEL(name, ...) void avd_##name(void);
GPU_KERNEL_LIST(DECLARE_KERNEL)

#define DESCRIBE_KERNEL(name, on_cpu, describe, entry) {"avd_" #entry, avd_##name},
static const struct {
    const char *entry;
    void (*run)(void);
} kernels[] = {GPU_KERNEL_LIST(DESCRIBE_KERNEL)};

DriverStatus PICK(cuInit, hipInit)(unsigned flags)
{
    BEGIN_CALL(NEEDS_NOTHING);
    REQUIRE(flags == 0, "unknown flags");
    return start_up();
}

DriverStatus PICK(cuDeviceGetCount, hipGetDeviceCount)(int *count)
{
    BEGIN_CALL(NEEDS_INIT);
    *count = standin.devices;
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuDeviceGet, hipDeviceGet)(int *device, int index)
{
    BEGIN_CALL(NEEDS_INIT);
    check_device(index);
    *device = index;
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuDeviceGetName, hipDeviceGetName)(char *name, int size, int device)
{
    BEGIN_CALL(NEEDS_INIT);
    check_device(device);
    snprintf(name, size, PICK("CUDA", "HIP") " stand-in %d", device);
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuDeviceTotalMem_v2, hipDeviceTotalMem)(size_t *bytes, int device)
{
    BEGIN_CALL(NEEDS_INIT);
    check_device(device);
    *bytes = standin.memory;
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuDeviceGetAttribute,
                  hipDeviceGetAttribute)(int *value, DriverAttribute attribute, int device)
{
    BEGIN_CALL(NEEDS_INIT);
    check_device(device);
    REQUIRE(attribute_value(attribute, standin.first_is_unfit && device == 0, value),
            "unknown attribute");
    return DRIVER_SUCCESS;
}

static bool starts_with(const void *image, const char *magic)
{
    return !memcmp(image, magic, strlen(magic));
}

#ifndef STANDIN_HIP
/* PTX has no length but that of its string, which must end where its last kernel does. */
static bool is_ptx(const char *text)
{
    if (!starts_with(text, "//") || !strstr(text, "\n.address_size 64\n"))
        return false;
    const char *last = strrchr(text, '}');
    return last && last[1 + strspn(last + 1, "\n")] == '\0';
}

/* The CUDA whose driver is the first to read it. PTX 7.0 came with CUDA 11.0, and 8.0 with 12.0. */
static int version_needed(const char *image)
{
    if (is_ptx(image))
        return 1000 * (4 + (int)strtol(strstr(image, "\n.version ") + 10, NULL, 10));
#ifdef CUDA_TOOLKIT_MAJOR
    return 1000 * CUDA_TOOLKIT_MAJOR;
#else
    return 0;
#endif
}
#endif

DriverStatus PICK(cuModuleLoadData, hipModuleLoadData)(DriverModule *module, const void *image)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE((uintptr_t)image % 8 == 0, "the image is misaligned");
    REQUIRE(PICK(starts_with(image, "\x50\xed\x55\xba") || is_ptx(image),
                 starts_with(image, "__CLANG_OFFLOAD_BUNDLE__") || starts_with(image, "CCOB")),
            "the image is not of this API's compiler");
    if (standin.first_is_faulty && current_device() == 0)
        return DRIVER_UNKNOWN;
#ifdef STANDIN_HIP
    REQUIRE(!standin.first_is_unfit || current_device() != 0, "there is no code for this GPU");
#else
    REQUIRE(version_needed(image) <= standin.cuda_version, "the driver is too old for the image");
    standin.loaded_ptx = is_ptx(image);
    if (!standin.loaded_ptx && current_device() == 1) /* the second is newer than the build */
        return CUDA_NO_BINARY;
#endif
    *module = as_pointer(thing_create(KIND_MODULE, 0)->handle);
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuModuleUnload, hipModuleUnload)(DriverModule module)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    thing_destroy(FIND(module, KIND_MODULE));
    return injected;
}

DriverStatus PICK(cuModuleGetFunction, hipModuleGetFunction)(DriverFunction *function,
                                                             DriverModule module, const char *name)
{
    BEGIN_CALL(NEEDS_DEVICE);
    int i = 0;
    while (i < COUNT_OF(kernels) && strcmp(kernels[i].entry, name))
        i++;
    REQUIRE(i < COUNT_OF(kernels), "there is no such kernel");
    Thing *thing = thing_create(KIND_FUNCTION, 0);
    thing->parent = FIND(module, KIND_MODULE);
    thing->name = kernels[i].entry;
    *function = as_pointer(thing->handle);
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuLaunchKernel, hipModuleLaunchKernel)(DriverFunction function, unsigned groups_x,
                                                         unsigned groups_y, unsigned groups_z,
                                                         unsigned threads_x, unsigned threads_y,
                                                         unsigned threads_z, unsigned shared_bytes,
                                                         DriverStream stream, void **arguments,
                                                         void **extra)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(groups_x > 0 && groups_x <= INT32_MAX / GROUP_SIZE && groups_y == 1 && groups_z == 1,
            "the grid is out of range");
    REQUIRE(threads_x == GROUP_SIZE && threads_y == 1 && threads_z == 1 && shared_bytes == 0,
            "the kernels were compiled for another group");
    REQUIRE(!arguments && extra && extra[0] == DRIVER_LAUNCH_BUFFER &&
                extra[2] == DRIVER_LAUNCH_SIZE && *(size_t *)extra[3] == sizeof(KernelArguments) &&
                extra[4] == PICK(CUDA_LAUNCH_END, HIP_LAUNCH_END),
            "the arguments are malformed");
    Thing *entry = FIND(function, KIND_FUNCTION);
    const KernelPart *parts = ((const KernelArguments *)extra[1])->parts;
    int count = 0;
    for (int end = 0; end != (int)groups_x; end = parts[count++].end_group)
        REQUIRE(count < KERNEL_PARTS && parts[count].first_group == end &&
                    parts[count].end_group > end &&
                    !strcmp(kernels[parts[count].kernel].entry, entry->name),
                "the parts do not make up the grid, or belong to another entry point");
    /* The last first, which shows if they are not independent. */
    while (count--)
        queue_launch(stream, entry, &parts[count], kernels[parts[count].kernel].run);
    /* As with a real fault, a later call is the first to tell. */
    standin.lost |= standin.launches++ == standin.lose_after;
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuStreamCreate, hipStreamCreateWithFlags)(DriverStream *stream, unsigned flags)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(flags == DRIVER_STREAM_NON_BLOCKING, "the stream would wait for the default one");
    *stream = as_pointer(thing_create(KIND_STREAM, flags)->handle);
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuStreamDestroy_v2, hipStreamDestroy)(DriverStream stream)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    thing_destroy(FIND(stream, KIND_STREAM));
    return injected;
}

DriverStatus PICK(cuStreamSynchronize, hipStreamSynchronize)(DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    const Thing *thing = FIND(stream, KIND_STREAM);
    run_until((Mark){thing->handle, thing->queued});
    return DRIVER_SUCCESS;
}

/* A driver lets a wait for an event that was never recorded pass, which hides the mistake. */
static const Thing *find_recorded(DriverEvent event)
{
    const Thing *thing = FIND(event, KIND_EVENT);
    REQUIRE(thing->mark.stream, "the event was never recorded");
    return thing;
}

DriverStatus PICK(cuStreamWaitEvent, hipStreamWaitEvent)(DriverStream stream, DriverEvent event,
                                                         unsigned flags)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(flags == 0, "unknown flags");
    queue_follow(stream, find_recorded(event)->mark);
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuEventCreate, hipEventCreateWithFlags)(DriverEvent *event, unsigned flags)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(!(flags & ~(DRIVER_EVENT_BLOCKING_SYNC | DRIVER_EVENT_DISABLE_TIMING)),
            "unknown flags");
    *event = as_pointer(thing_create(KIND_EVENT, flags)->handle);
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuEventDestroy_v2, hipEventDestroy)(DriverEvent event)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    thing_destroy(FIND(event, KIND_EVENT));
    return injected;
}

DriverStatus PICK(cuEventRecord, hipEventRecord)(DriverEvent event, DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_record(stream, FIND(event, KIND_EVENT));
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuEventSynchronize, hipEventSynchronize)(DriverEvent event)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(PICK(find_recorded(event)->flags & DRIVER_EVENT_BLOCKING_SYNC,
                 devices_that_sleep >> current_device() & 1),
            "the wait would spin");
    run_until(find_recorded(event)->mark);
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuEventElapsedTime, hipEventElapsedTime)(float *milliseconds, DriverEvent first,
                                                           DriverEvent second)
{
    BEGIN_CALL(NEEDS_DEVICE);
    const Thing *from = find_recorded(first), *to = find_recorded(second);
    REQUIRE(!((from->flags | to->flags) & DRIVER_EVENT_DISABLE_TIMING), "an event is not timed");
    REQUIRE(has_run(from->mark) && has_run(to->mark), "an event is not complete");
    *milliseconds = 1e3 * (to->seconds - from->seconds);
    return DRIVER_SUCCESS;
}

DriverStatus PICK(cuMemHostAlloc, hipHostMalloc)(void **memory, size_t size, unsigned flags)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(flags == 0, "unknown flags");
    Thing *pinned;
    const DriverStatus status = memory_create(KIND_PINNED, size, &pinned);
    if (!status)
        *memory = pinned->bytes;
    return status;
}

DriverStatus PICK(cuMemFreeHost, hipHostFree)(void *memory)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    const Place place = in_pinned(memory);
    REQUIRE(place.offset == 0, "that is not the start of the allocation");
    thing_destroy(place.memory);
    return injected;
}
