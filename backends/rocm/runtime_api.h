/*
 * The part of the HIP runtime that CUDA does differently. All of it is the same in ROCm 5, 6 and 7,
 * which rules out hipDeviceProp_t and every call that takes a hipMemoryType.
 */
#ifndef BACKENDS_ROCM_RUNTIME_API_H
#define BACKENDS_ROCM_RUNTIME_API_H

#include "backends/cuda/common_api.h"

typedef const struct DriverArray *HipConstArray;
typedef struct HipSurface *HipSurface;
typedef int HipDirection;

enum {
    HIP_ATTRIBUTE_INTEGRATED = 16,
    HIP_ATTRIBUTE_IMAGE_WIDTH = 43,
    HIP_ATTRIBUTE_IMAGE_HEIGHT = 44,
    HIP_ATTRIBUTE_IMAGE_SUPPORT = 10014,

    HIP_CHANNEL_UNSIGNED = 1,
    HIP_TO_DEVICE = 1,
    HIP_TO_HOST = 2,
    HIP_WITHIN_DEVICE = 3,
    HIP_RESOURCE_ARRAY = 0,
};

#define HIP_LAUNCH_END ((void *)3)

typedef struct HipFormat {
    int bits[4];
    int kind;
} HipFormat;

typedef struct HipResource {
    int type;
    union {
        DriverArray array;
        size_t reserved[7];
    };
} HipResource;

/* X(our name, symbol, parameters) */
// clang-format off
#define HIP_CALLS(X)                                                                               \
    X(device_set, hipSetDevice, (int index))                                                       \
    X(array_create, hipMallocArray,                                                                \
      (DriverArray *array, const HipFormat *format, size_t width, size_t height, unsigned flags))  \
    X(array_write, hipMemcpy2DToArrayAsync,                                                        \
      (DriverArray to, size_t x_bytes, size_t y, const void *from, size_t pitch, size_t row_bytes, \
       size_t rows, HipDirection direction, DriverStream stream))                                  \
    X(array_read, hipMemcpy2DFromArrayAsync,                                                       \
      (void *to, size_t pitch, HipConstArray from, size_t x_bytes, size_t y,                       \
       size_t row_bytes, size_t rows, HipDirection direction, DriverStream stream))                \
    X(rows_copy, hipMemcpy2DAsync,                                                                 \
      (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,           \
       size_t rows, HipDirection direction, DriverStream stream))                                  \
    X(buffer_create, hipMalloc, (void **address, size_t size))                                     \
    X(buffer_destroy, hipFree, (void *address))                                                    \
    X(buffer_fill, hipMemsetAsync, (void *address, int byte, size_t size, DriverStream stream))    \
    X(buffer_copy, hipMemcpyAsync,                                                                 \
      (void *to, const void *from, size_t size, HipDirection direction, DriverStream stream))

/* X(our name, symbol, parameters, the C++ symbol, which is the only one in ROCm 5.2) */
#define HIP_SURFACE_CALLS(X)                                                                       \
    X(surface_create, hipCreateSurfaceObject, (HipSurface *surface, const HipResource *resource),  \
      "_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc")                            \
    X(surface_destroy, hipDestroySurfaceObject, (HipSurface surface),                              \
      "_Z23hipDestroySurfaceObjectP13__hip_surface")
// clang-format on

typedef const char *HipErrorName(DriverStatus status); /* hipGetErrorName */

#endif
