/* The calls of common_api.h, compiled once under CUDA's names and once under HIP's. */
#include <string.h>

#include "backends/cuda/driver_api.h"
#include "backends/rocm/runtime_api.h"
#include "base/common.h"
#include "kernels/gpu/arguments.h"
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

#define DECLARE_KERNEL(name, uses_surfaces, ...) void avd_##name(void);
KERNEL_LIST(DECLARE_KERNEL)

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
#endif

DriverStatus PICK(cuModuleLoadData, hipModuleLoadData)(DriverModule *module, const void *image)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE((uintptr_t)image % 8 == 0, "the image is misaligned");
    REQUIRE(PICK(starts_with(image, "\x50\xed\x55\xba") || is_ptx(image),
                 starts_with(image, "__CLANG_OFFLOAD_BUNDLE__") || starts_with(image, "CCOB")),
            "the image is not of this API's compiler");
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
#define ENTRY_POINT(name, uses_surfaces, ...) {"avd_" #name, avd_##name},
    static const struct {
        const char *name;
        void (*kernel)(void);
    } entries[] = {KERNEL_LIST(ENTRY_POINT)};

    BEGIN_CALL(NEEDS_DEVICE);
    int i = 0;
    while (i < COUNT_OF(entries) && strcmp(entries[i].name, name))
        i++;
    REQUIRE(i < COUNT_OF(entries), "there is no such kernel");
    Thing *thing = thing_create(KIND_FUNCTION, 0);
    thing->parent = FIND(module, KIND_MODULE);
    thing->name = entries[i].name;
    thing->kernel = entries[i].kernel;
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
    REQUIRE(groups_x > 0 && groups_x <= INT32_MAX / GROUP_SIZE && groups_y > 0 &&
                groups_y <= UINT16_MAX && groups_z == 1,
            "the grid is out of range");
    REQUIRE(threads_x == GROUP_SIZE && threads_y == 1 && threads_z == 1 && shared_bytes == 0,
            "the kernels were compiled for another group");
    REQUIRE(!arguments && extra && extra[0] == DRIVER_LAUNCH_BUFFER &&
                extra[2] == DRIVER_LAUNCH_SIZE && *(size_t *)extra[3] == sizeof(KernelArguments) &&
                extra[4] == PICK(CUDA_LAUNCH_END, HIP_LAUNCH_END),
            "the arguments are malformed");
    queue_launch(stream, FIND(function, KIND_FUNCTION), groups_x, groups_y, extra[1]);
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
    const Place place = in_pinned(memory, 0);
    REQUIRE(place.offset == 0, "that is not the start of the allocation");
    thing_destroy(place.memory);
    return injected;
}

DriverStatus PICK(cuArrayDestroy, hipFreeArray)(DriverArray array)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    thing_destroy(FIND(array, KIND_ARRAY));
    return injected;
}
