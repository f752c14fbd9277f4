/* The part of CUDA's driver API that HIP does differently. */
#ifndef BACKENDS_CUDA_DRIVER_API_H
#define BACKENDS_CUDA_DRIVER_API_H

#include "backends/cuda/common_api.h"

typedef struct CudaContext *CudaContext;
typedef unsigned long long CudaAddress, CudaSurface;

enum {
    CUDA_STUB_LIBRARY = 34,

    CUDA_ATTRIBUTE_INTEGRATED = 18,
    CUDA_ATTRIBUTE_COMPUTE_MODE = 20,
    CUDA_ATTRIBUTE_SURFACE_WIDTH = 56,
    CUDA_ATTRIBUTE_SURFACE_HEIGHT = 57,
    CUDA_ATTRIBUTE_MAJOR = 75,
    CUDA_ATTRIBUTE_MINOR = 76,
    CUDA_COMPUTE_PROHIBITED = 2,

    CUDA_FORMAT_U8 = 1,
    CUDA_FORMAT_U16 = 2,
    CUDA_MEMORY_HOST = 1,
    CUDA_MEMORY_ARRAY = 3,
    CUDA_RESOURCE_ARRAY = 0,
};

#define CUDA_LAUNCH_END ((void *)0)

typedef struct CudaArraySpec {
    size_t width, height, depth; /* a 2D array has depth 0 */
    int format;
    unsigned channels, flags;
} CudaArraySpec;

typedef struct CudaResource {
    int type;
    union {
        DriverArray array;
        int reserved[32];
    };
    unsigned flags;
} CudaResource;

typedef struct CudaCopyEnd {
    size_t x_bytes, y;
    int memory;
    void *host;
    CudaAddress address;
    DriverArray array;
    size_t pitch;
} CudaCopyEnd;

typedef struct CudaCopy {
    CudaCopyEnd from, to;
    size_t row_bytes, rows;
} CudaCopy;

/* X(our name, symbol, parameters) */
// clang-format off
#define CUDA_CALLS(X)                                                                              \
    X(error_name, cuGetErrorName, (DriverStatus status, const char **name))                        \
    X(context_retain, cuDevicePrimaryCtxRetain, (CudaContext *context, int device))                \
    X(context_release, cuDevicePrimaryCtxRelease_v2, (int device))                                 \
    X(context_set, cuCtxSetCurrent, (CudaContext context))                                         \
    X(array_create, cuArray3DCreate_v2, (DriverArray *array, const CudaArraySpec *spec))           \
    X(array_copy, cuMemcpy2DAsync_v2, (const CudaCopy *copy, DriverStream stream))                 \
    X(surface_create, cuSurfObjectCreate, (CudaSurface *surface, const CudaResource *resource))    \
    X(surface_destroy, cuSurfObjectDestroy, (CudaSurface surface))                                 \
    X(buffer_create, cuMemAlloc_v2, (CudaAddress *address, size_t size))                           \
    X(buffer_destroy, cuMemFree_v2, (CudaAddress address))                                         \
    X(buffer_fill, cuMemsetD32Async,                                                               \
      (CudaAddress address, unsigned word, size_t words, DriverStream stream))                     \
    X(buffer_upload, cuMemcpyHtoDAsync_v2,                                                         \
      (CudaAddress to, const void *from, size_t size, DriverStream stream))                        \
    X(buffer_download, cuMemcpyDtoHAsync_v2,                                                       \
      (void *to, CudaAddress from, size_t size, DriverStream stream))
// clang-format on

#endif
