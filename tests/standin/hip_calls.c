/* The calls that only libamdhip64 has. */
#include <string.h>

#include "backends/rocm/runtime_api.h"
#include "config.h"
#include "tests/standin/core.h"

#define DECLARE_CALL(name, symbol, parameters) EXPORT DriverStatus symbol parameters;
HIP_CALLS(DECLARE_CALL)
EXPORT HipErrorName hipGetErrorName;

#ifndef ROCM_BUILT_FOR
#define ROCM_BUILT_FOR ""
#endif

const bool needs_context = false;
uint32_t devices_that_sleep;

bool attribute_value(DriverAttribute attribute, bool unfit, int *value)
{
    (void)unfit;
    *value = 0;
    return attribute == HIP_ATTRIBUTE_INTEGRATED;
}

const char *hipGetErrorName(DriverStatus status)
{
    return status == DRIVER_OUT_OF_MEMORY   ? "hipErrorOutOfMemory"
           : status == DRIVER_LAUNCH_FAILED ? "hipErrorLaunchFailure"
                                            : "hipErrorUnknown";
}

/* It takes effect even when it is made to fail, or nothing could be released afterwards. */
DriverStatus hipSetDevice(int index)
{
    BEGIN_RELEASE(NEEDS_INIT);
    check_device(index);
    set_device(index);
    return injected;
}

#ifndef STANDIN_INCOMPLETE
DriverStatus hipGetDevice(int *index)
{
    BEGIN_RELEASE(NEEDS_INIT);
    *index = current_device();
    return injected;
}
#endif

DriverStatus hipSetDeviceFlags(unsigned flags)
{
    BEGIN_CALL(NEEDS_INIT);
    REQUIRE(flags == HIP_SCHEDULE_BLOCKING_SYNC, "unknown flags");
    devices_that_sleep |= 1u << current_device();
    return DRIVER_SUCCESS;
}

DriverStatus hipGetDeviceProperties(HipProperties *properties, int index)
{
    BEGIN_CALL(NEEDS_INIT);
    check_device(index);
    const char *name = index == 0 && standin.first_is_unfit    ? "gfx803"
                       : index == 0 && standin.first_is_an_apu ? "gfx1036"
                                                               : ROCM_BUILT_FOR;
    snprintf(properties->architecture, sizeof(properties->architecture), "%.*s:xnack-",
             (int)strcspn(name, " "), name);
    return DRIVER_SUCCESS;
}

DriverStatus hipMemcpyAsync(void *to, const void *from, size_t size, HipDirection direction,
                            DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(direction == HIP_TO_DEVICE || direction == HIP_TO_HOST, "the direction is wrong");
    if (direction == HIP_TO_DEVICE)
        queue_copy(stream, in_buffer((uintptr_t)to), in_pinned(from), size);
    else
        queue_copy(stream, in_pinned(to), in_buffer((uintptr_t)from), size);
    return DRIVER_SUCCESS;
}

DriverStatus hipMalloc(void **address, size_t size)
{
    BEGIN_CALL(NEEDS_DEVICE);
    Thing *buffer;
    const DriverStatus status = memory_create(KIND_BUFFER, size, &buffer);
    if (!status)
        *address = as_pointer(buffer->handle);
    return status;
}

DriverStatus hipFree(void *address)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    thing_destroy(FIND(address, KIND_BUFFER));
    return injected;
}

DriverStatus hipMemsetAsync(void *address, int byte, size_t size, DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_fill(stream, in_buffer((uintptr_t)address), byte, size);
    return DRIVER_SUCCESS;
}
