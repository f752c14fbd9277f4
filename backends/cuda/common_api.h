/*
 * What CUDA's driver API and the HIP runtime have in common: calls and numbers that differ only in
 * name. With these declarations the host code needs no vendor's header; a test compares them.
 */
#ifndef BACKENDS_CUDA_COMMON_API_H
#define BACKENDS_CUDA_COMMON_API_H

#include <stddef.h>

typedef int DriverStatus;
typedef int DriverAttribute;
typedef struct DriverEvent *DriverEvent;
typedef struct DriverFunction *DriverFunction;
typedef struct DriverModule *DriverModule;
typedef struct DriverStream *DriverStream;

enum {
    DRIVER_SUCCESS = 0,
    DRIVER_INVALID_VALUE = 1,
    DRIVER_OUT_OF_MEMORY = 2,
    DRIVER_NOT_INITIALIZED = 3,
    DRIVER_NO_DEVICE = 100,
    DRIVER_INVALID_DEVICE = 101,
    DRIVER_LAUNCH_FAILED = 719,
    DRIVER_UNKNOWN = 999,
};

enum {
    DRIVER_STREAM_NON_BLOCKING = 1,
    DRIVER_EVENT_BLOCKING_SYNC = 1,
    DRIVER_EVENT_DISABLE_TIMING = 2,
};

/* Keys of a launch's `extra` list. The two APIs end it differently. */
#define DRIVER_LAUNCH_BUFFER ((void *)1)
#define DRIVER_LAUNCH_SIZE   ((void *)2)

/* X(our name, CUDA's symbol, HIP's symbol, parameters). All return a DriverStatus. CUDA's version
 * suffixes are spelled out, since the plain names are older calls with other parameters. */
// clang-format off
#define COMMON_CALLS(X)                                                                            \
    X(init, cuInit, hipInit, (unsigned flags))                                                     \
    X(device_count, cuDeviceGetCount, hipGetDeviceCount, (int *count))                             \
    X(device_get, cuDeviceGet, hipDeviceGet, (int *device, int index))                             \
    X(device_name, cuDeviceGetName, hipDeviceGetName, (char *name, int size, int device))          \
    X(device_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, (size_t *bytes, int device))          \
    X(device_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute,                               \
      (int *value, DriverAttribute attribute, int device))                                         \
    X(module_load, cuModuleLoadData, hipModuleLoadData, (DriverModule *module, const void *image)) \
    X(module_unload, cuModuleUnload, hipModuleUnload, (DriverModule module))                       \
    X(module_function, cuModuleGetFunction, hipModuleGetFunction,                                  \
      (DriverFunction *function, DriverModule module, const char *name))                           \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel,                                               \
      (DriverFunction function, unsigned groups_x, unsigned groups_y, unsigned groups_z,           \
       unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,          \
       DriverStream stream, void **arguments, void **extra))                                       \
    X(stream_create, cuStreamCreate, hipStreamCreateWithFlags,                                     \
      (DriverStream *stream, unsigned flags))                                                      \
    X(stream_destroy, cuStreamDestroy_v2, hipStreamDestroy, (DriverStream stream))                 \
    X(stream_wait, cuStreamSynchronize, hipStreamSynchronize, (DriverStream stream))               \
    X(stream_follow, cuStreamWaitEvent, hipStreamWaitEvent,                                        \
      (DriverStream stream, DriverEvent event, unsigned flags))                                    \
    X(event_create, cuEventCreate, hipEventCreateWithFlags, (DriverEvent *event, unsigned flags))  \
    X(event_destroy, cuEventDestroy_v2, hipEventDestroy, (DriverEvent event))                      \
    X(event_record, cuEventRecord, hipEventRecord, (DriverEvent event, DriverStream stream))       \
    X(event_wait, cuEventSynchronize, hipEventSynchronize, (DriverEvent event))                    \
    X(event_elapsed, cuEventElapsedTime, hipEventElapsedTime,                                      \
      (float *milliseconds, DriverEvent first, DriverEvent second))                                \
    X(pinned_create, cuMemHostAlloc, hipHostMalloc, (void **memory, size_t size, unsigned flags))  \
    X(pinned_destroy, cuMemFreeHost, hipHostFree, (void *memory))
// clang-format on

#endif
