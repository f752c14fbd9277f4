/* The calls that only libcuda has. */
#include "backends/cuda/driver_api.h"
#include "tests/standin/core.h"

#define DECLARE_CALL(name, symbol, parameters) EXPORT DriverStatus symbol parameters;
CUDA_CALLS(DECLARE_CALL)

struct CudaContext {
    int device;
};

static struct CudaContext contexts[MAX_DEVICES];

const bool needs_context = true;

bool attribute_value(DriverAttribute attribute, bool unfit, int *value)
{
    switch (attribute) {
    case CUDA_ATTRIBUTE_INTEGRATED:
    case CUDA_ATTRIBUTE_COMPUTE_MODE:
    case CUDA_ATTRIBUTE_MINOR:
        *value = 0;
        return true;
    case CUDA_ATTRIBUTE_MAJOR:
        *value = unfit ? 3 : 99;
        return true;
    default:
        return false;
    }
}

DriverStatus cuDriverGetVersion(int *version)
{
    *version = (int)standin.cuda_version;
    return DRIVER_SUCCESS;
}

DriverStatus cuGetErrorName(DriverStatus status, const char **name)
{
    *name = status == DRIVER_OUT_OF_MEMORY   ? "CUDA_ERROR_OUT_OF_MEMORY"
            : status == DRIVER_LAUNCH_FAILED ? "CUDA_ERROR_LAUNCH_FAILED"
                                             : NULL;
    return *name ? DRIVER_SUCCESS : DRIVER_INVALID_VALUE;
}

DriverStatus cuDevicePrimaryCtxRetain(CudaContext *context, int device)
{
    BEGIN_CALL(NEEDS_INIT);
    retain_device(device);
    contexts[device].device = device;
    *context = &contexts[device];
    return DRIVER_SUCCESS;
}

DriverStatus cuDevicePrimaryCtxRelease_v2(int device)
{
    BEGIN_RELEASE(NEEDS_INIT);
    release_device(device);
    return injected;
}

/* It takes effect even when it is made to fail, or nothing could be released afterwards. */
DriverStatus cuCtxSetCurrent(CudaContext context)
{
    BEGIN_RELEASE(NEEDS_INIT);
    set_device(context ? context->device : -1);
    return injected;
}

#ifndef STANDIN_INCOMPLETE
DriverStatus cuCtxGetCurrent(CudaContext *context)
{
    BEGIN_RELEASE(NEEDS_INIT);
    *context = current_device() < 0 ? NULL : &contexts[current_device()];
    return injected;
}
#endif

DriverStatus cuMemAlloc_v2(CudaAddress *address, size_t size)
{
    BEGIN_CALL(NEEDS_DEVICE);
    Thing *buffer;
    const DriverStatus status = memory_create(KIND_BUFFER, size, &buffer);
    if (!status)
        *address = buffer->handle;
    return status;
}

DriverStatus cuMemFree_v2(CudaAddress address)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    thing_destroy(find(address, KIND_BUFFER));
    return injected;
}

DriverStatus cuMemsetD32Async(CudaAddress address, unsigned word, size_t words, DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(address % sizeof(word) == 0, "the address is misaligned");
    REQUIRE(word == (word & 255) * 0x01010101, "the stand-in fills with one byte only");
    const size_t size = words * sizeof(word);
    queue_fill(stream, in_buffer(address), word & 255, size);
    return DRIVER_SUCCESS;
}

DriverStatus cuMemcpyHtoDAsync_v2(CudaAddress to, const void *from, size_t size,
                                  DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_copy(stream, in_buffer(to), in_pinned(from), size);
    return DRIVER_SUCCESS;
}

DriverStatus cuMemcpyDtoHAsync_v2(void *to, CudaAddress from, size_t size, DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_copy(stream, in_pinned(to), in_buffer(from), size);
    return DRIVER_SUCCESS;
}
