/* The part of the HIP runtime that CUDA does differently. All of it is the same in ROCm 5, 6 and 7.
 */
#ifndef BACKENDS_ROCM_RUNTIME_API_H
#define BACKENDS_ROCM_RUNTIME_API_H

#include "backends/cuda/common_api.h"

typedef int HipDirection;

enum {
    HIP_ATTRIBUTE_INTEGRATED = 16,
    HIP_SCHEDULE_BLOCKING_SYNC = 4,
    HIP_TO_DEVICE = 1,
    HIP_TO_HOST = 2,
};

#define HIP_LAUNCH_END ((void *)3)

/* The layout of ROCm 5, which later runtimes keep under the old symbol. */
typedef struct HipProperties {
    _Alignas(8) char before[396];
    char architecture[256]; /* such as "gfx90a:sramecc+:xnack-" */
    char after[2048];       /* more than enough */
} HipProperties;

/* X(our name, symbol, parameters) */
// clang-format off
#define HIP_CALLS(X)                                                                               \
    X(device_get, hipGetDevice, (int *index))                                                      \
    X(device_set, hipSetDevice, (int index))                                                       \
    X(device_flags, hipSetDeviceFlags, (unsigned flags))                                           \
    X(device_properties, hipGetDeviceProperties, (HipProperties *properties, int index))           \
    X(buffer_create, hipMalloc, (void **address, size_t size))                                     \
    X(buffer_destroy, hipFree, (void *address))                                                    \
    X(buffer_fill, hipMemsetAsync, (void *address, int byte, size_t size, DriverStream stream))    \
    X(buffer_copy, hipMemcpyAsync,                                                                 \
      (void *to, const void *from, size_t size, HipDirection direction, DriverStream stream))
// clang-format on

typedef const char *HipErrorName(DriverStatus status); /* hipGetErrorName */

#endif
