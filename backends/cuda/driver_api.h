/* The part of CUDA's driver API that HIP does differently. */
#ifndef BACKENDS_CUDA_DRIVER_API_H
#define BACKENDS_CUDA_DRIVER_API_H

#include "backends/cuda/common_api.h"

typedef struct CudaContext *CudaContext;
typedef unsigned long long CudaAddress;

enum {
    CUDA_STUB_LIBRARY = 34,
    CUDA_NO_BINARY = 209,

    CUDA_ATTRIBUTE_INTEGRATED = 18,
    CUDA_ATTRIBUTE_COMPUTE_MODE = 20,
    CUDA_ATTRIBUTE_MAJOR = 75,
    CUDA_ATTRIBUTE_MINOR = 76,
    CUDA_COMPUTE_PROHIBITED = 2,
};

#define CUDA_LAUNCH_END ((void *)0)

/* X(our name, symbol, parameters). Every driver has the first, which says if it has the others. */
// clang-format off
#define CUDA_CALLS(X)                                                                              \
    X(driver_version, cuDriverGetVersion, (int *version))                                          \
    X(error_name, cuGetErrorName, (DriverStatus status, const char **name))                        \
    X(context_retain, cuDevicePrimaryCtxRetain, (CudaContext *context, int device))                \
    X(context_release, cuDevicePrimaryCtxRelease_v2, (int device))                                 \
    X(context_get, cuCtxGetCurrent, (CudaContext *context))                                        \
    X(context_set, cuCtxSetCurrent, (CudaContext context))                                         \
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
