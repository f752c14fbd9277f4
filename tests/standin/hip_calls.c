/* The calls that only libamdhip64 has. */
#include "backends/rocm/runtime_api.h"
#include "tests/standin/core.h"

#define DECLARE_CALL(name, symbol, parameters) EXPORT DriverStatus symbol parameters;
HIP_CALLS(DECLARE_CALL)
EXPORT HipErrorName hipGetErrorName;

/* One goes by its C++ name, as in ROCm 5.2, so that both spellings are looked up. */
EXPORT DriverStatus hipCreateSurfaceObject(HipSurface *surface, const HipResource *resource);
EXPORT DriverStatus
hipDestroySurfaceObject(HipSurface surface) __asm__("_Z23hipDestroySurfaceObjectP13__hip_surface");

const bool needs_context = false;

bool attribute_value(DriverAttribute attribute, bool unfit, int *value)
{
    switch (attribute) {
    case HIP_ATTRIBUTE_INTEGRATED:
        *value = 0;
        return true;
    case HIP_ATTRIBUTE_IMAGE_SUPPORT:
        *value = !unfit;
        return true;
    case HIP_ATTRIBUTE_IMAGE_WIDTH:
    case HIP_ATTRIBUTE_IMAGE_HEIGHT:
        *value = MAX_SIDE;
        return true;
    default:
        return false;
    }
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

DriverStatus hipMallocArray(DriverArray *array, const HipFormat *format, size_t width,
                            size_t height, unsigned flags)
{
    BEGIN_CALL(NEEDS_DEVICE);
    const int *bits = format->bits;
    REQUIRE(format->kind == HIP_CHANNEL_UNSIGNED && (bits[0] == 8 || bits[0] == 16) &&
                !(bits[1] | bits[2] | bits[3]),
            "unknown format");
    if (standin.refuses_load_store_flag) {
        if (flags)
            return DRIVER_NOT_SUPPORTED;
        flags = DRIVER_ARRAY_LOAD_STORE;
    }
    return array_create(array, width, height, bits[0] == 16, flags);
}

static Place beside_array(const void *address, size_t pitch, size_t row_bytes,
                          HipDirection direction)
{
    const Place place = in_buffer((uintptr_t)address, pitch);
    REQUIRE(direction == HIP_WITHIN_DEVICE, "the direction is wrong");
    REQUIRE(place.offset == 0 && pitch == row_bytes,
            "the runtime may disregard an offset or a pitch");
    return place;
}

DriverStatus hipMemcpy2DToArrayAsync(DriverArray to, size_t x_bytes, size_t y, const void *from,
                                     size_t pitch, size_t row_bytes, size_t rows,
                                     HipDirection direction, DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_copy(stream, in_array(to, x_bytes, y, row_bytes),
               beside_array(from, pitch, row_bytes, direction), row_bytes, rows);
    return DRIVER_SUCCESS;
}

DriverStatus hipMemcpy2DFromArrayAsync(void *to, size_t pitch, HipConstArray from, size_t x_bytes,
                                       size_t y, size_t row_bytes, size_t rows,
                                       HipDirection direction, DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    queue_copy(stream, beside_array(to, pitch, row_bytes, direction),
               in_array(from, x_bytes, y, row_bytes), row_bytes, rows);
    return DRIVER_SUCCESS;
}

static void copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                      size_t row_bytes, size_t rows, HipDirection direction, DriverStream stream)
{
    REQUIRE(direction == HIP_TO_DEVICE || direction == HIP_TO_HOST, "the direction is wrong");
    if (direction == HIP_TO_DEVICE)
        queue_copy(stream, in_buffer((uintptr_t)to, to_pitch), in_pinned(from, from_pitch),
                   row_bytes, rows);
    else
        queue_copy(stream, in_pinned(to, to_pitch), in_buffer((uintptr_t)from, from_pitch),
                   row_bytes, rows);
}

DriverStatus hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t row_bytes, size_t rows, HipDirection direction,
                              DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    copy_rows(to, to_pitch, from, from_pitch, row_bytes, rows, direction, stream);
    return DRIVER_SUCCESS;
}

DriverStatus hipMemcpyAsync(void *to, const void *from, size_t size, HipDirection direction,
                            DriverStream stream)
{
    BEGIN_CALL(NEEDS_DEVICE);
    copy_rows(to, size, from, size, size, 1, direction, stream);
    return DRIVER_SUCCESS;
}

#ifndef STANDIN_INCOMPLETE
DriverStatus hipCreateSurfaceObject(HipSurface *surface, const HipResource *resource)
{
    BEGIN_CALL(NEEDS_DEVICE);
    REQUIRE(resource->type == HIP_RESOURCE_ARRAY, "a surface can only view an array");
    *surface = as_pointer(surface_create(FIND(resource->array, KIND_ARRAY)));
    return DRIVER_SUCCESS;
}
#endif

DriverStatus hipDestroySurfaceObject(HipSurface surface)
{
    BEGIN_RELEASE(NEEDS_DEVICE);
    thing_destroy(FIND(surface, KIND_SURFACE));
    return injected;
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
    queue_fill(stream, in_buffer((uintptr_t)address, size), byte, size);
    return DRIVER_SUCCESS;
}
