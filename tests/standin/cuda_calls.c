/* The calls that only libcuda has. */
#include "backends/cuda/driver_api.h"
#include "base/common.h"
#include "tests/standin/core.h"

#define DECLARE_CALL(name, symbol, parameters) EXPORT DriverStatus symbol parameters;
CUDA_CALLS(DECLARE_CALL)

struct CudaContext {
    int device;
};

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
    case CUDA_ATTRIBUTE_SURFACE_WIDTH:
    case CUDA_ATTRIBUTE_SURFACE_HEIGHT:
        *value = MAX_SIDE;
        return true;
    default:
        return false;
    }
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
    static struct CudaContext contexts[MAX_DEVICES];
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

DriverStatus cuArray3DCreate_v2(DriverArray *array, const CudaArraySpec *spec)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(spec->depth == 0 && spec->channels == 1, "the array is not a 2D plane");
    REQUIRE(spec->format == CUDA_FORMAT_U8 || spec->format == CUDA_FORMAT_U16, "unknown format");
    return array_create(array, spec->width, spec->height, spec->format == CUDA_FORMAT_U16,
                        spec->flags);
}

static Place place_of(const CudaCopyEnd *end, size_t row_bytes)
{
    if (end->memory == CUDA_MEMORY_ARRAY)
        return in_array(end->array, end->x_bytes, end->y, row_bytes);
    REQUIRE(end->memory == CUDA_MEMORY_HOST, "unknown type of memory");
    return in_pinned((char *)end->host + end->y * end->pitch + end->x_bytes, end->pitch);
}

DriverStatus cuMemcpy2DAsync_v2(const CudaCopy *copy, DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_copy(stream, place_of(&copy->to, copy->row_bytes), place_of(&copy->from, copy->row_bytes),
               copy->row_bytes, copy->rows);
    return DRIVER_SUCCESS;
}

#ifndef STANDIN_INCOMPLETE
DriverStatus cuSurfObjectCreate(CudaSurface *surface, const CudaResource *resource)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(resource->type == CUDA_RESOURCE_ARRAY && resource->flags == 0,
            "a surface can only view an array");
    for (int i = sizeof(resource->array) / sizeof(int); i < COUNT_OF(resource->reserved); i++)
        REQUIRE(resource->reserved[i] == 0, "reserved words are not zero");
    *surface = surface_create(FIND(resource->array, KIND_ARRAY));
    return DRIVER_SUCCESS;
}
#endif

DriverStatus cuSurfObjectDestroy(CudaSurface surface)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    thing_destroy(find(surface, KIND_SURFACE));
    return injected;
}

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
    queue_fill(stream, in_buffer(address, size), word & 255, size);
    return DRIVER_SUCCESS;
}

DriverStatus cuMemcpyHtoDAsync_v2(CudaAddress to, const void *from, size_t size,
                                  DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_copy(stream, in_buffer(to, size), in_pinned(from, size), size, 1);
    return DRIVER_SUCCESS;
}

DriverStatus cuMemcpyDtoHAsync_v2(void *to, CudaAddress from, size_t size, DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_copy(stream, in_pinned(to, size), in_buffer(from, size), size, 1);
    return DRIVER_SUCCESS;
}
