/* Compiles only if our declarations of CUDA's driver API agree with NVIDIA's header. */
#include <stdio.h>
#include <string.h>

#if __has_include(<cuda.h>)
#include <cuda.h>

#include "backends/cuda/driver_api.h"
#include "tests/standin/same.h"

SAME_VALUE(DRIVER_SUCCESS, CUDA_SUCCESS);
SAME_VALUE(DRIVER_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE);
SAME_VALUE(DRIVER_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
SAME_VALUE(DRIVER_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED);
SAME_VALUE(DRIVER_NO_DEVICE, CUDA_ERROR_NO_DEVICE);
SAME_VALUE(DRIVER_INVALID_DEVICE, CUDA_ERROR_INVALID_DEVICE);
SAME_VALUE(DRIVER_LAUNCH_FAILED, CUDA_ERROR_LAUNCH_FAILED);
SAME_VALUE(DRIVER_NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED);
SAME_VALUE(DRIVER_UNKNOWN, CUDA_ERROR_UNKNOWN);
SAME_VALUE(DRIVER_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
SAME_VALUE(DRIVER_EVENT_BLOCKING_SYNC, CU_EVENT_BLOCKING_SYNC);
SAME_VALUE(DRIVER_EVENT_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING);
SAME_VALUE(DRIVER_ARRAY_LOAD_STORE, CUDA_ARRAY3D_SURFACE_LDST);
SAME_VALUE(CUDA_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY);
SAME_VALUE(CUDA_ATTRIBUTE_INTEGRATED, CU_DEVICE_ATTRIBUTE_INTEGRATED);
SAME_VALUE(CUDA_ATTRIBUTE_COMPUTE_MODE, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
SAME_VALUE(CUDA_ATTRIBUTE_SURFACE_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH);
SAME_VALUE(CUDA_ATTRIBUTE_SURFACE_HEIGHT, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT);
SAME_VALUE(CUDA_ATTRIBUTE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_VALUE(CUDA_ATTRIBUTE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME_VALUE(CUDA_COMPUTE_PROHIBITED, CU_COMPUTEMODE_PROHIBITED);
SAME_VALUE(CUDA_FORMAT_U8, CU_AD_FORMAT_UNSIGNED_INT8);
SAME_VALUE(CUDA_FORMAT_U16, CU_AD_FORMAT_UNSIGNED_INT16);
SAME_VALUE(CUDA_MEMORY_HOST, CU_MEMORYTYPE_HOST);
SAME_VALUE(CUDA_MEMORY_ARRAY, CU_MEMORYTYPE_ARRAY);
SAME_VALUE(CUDA_RESOURCE_ARRAY, CU_RESOURCE_TYPE_ARRAY);

SAME_SIZE(DriverStatus, CUresult);
SAME_SIZE(DriverAttribute, CUdevice_attribute);

SAME_SIZE(CudaArraySpec, CUDA_ARRAY3D_DESCRIPTOR);
SAME_MEMBER(CudaArraySpec, width, CUDA_ARRAY3D_DESCRIPTOR, Width);
SAME_MEMBER(CudaArraySpec, height, CUDA_ARRAY3D_DESCRIPTOR, Height);
SAME_MEMBER(CudaArraySpec, depth, CUDA_ARRAY3D_DESCRIPTOR, Depth);
SAME_MEMBER(CudaArraySpec, format, CUDA_ARRAY3D_DESCRIPTOR, Format);
SAME_MEMBER(CudaArraySpec, channels, CUDA_ARRAY3D_DESCRIPTOR, NumChannels);
SAME_MEMBER(CudaArraySpec, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);

SAME_SIZE(CudaResource, CUDA_RESOURCE_DESC);
SAME_MEMBER(CudaResource, type, CUDA_RESOURCE_DESC, resType);
SAME_MEMBER(CudaResource, array, CUDA_RESOURCE_DESC, res.array.hArray);
SAME_MEMBER(CudaResource, flags, CUDA_RESOURCE_DESC, flags);

#define SAME_END(end, prefix)                                                                      \
    SAME_MEMBER(CudaCopy, end.x_bytes, CUDA_MEMCPY2D, prefix##XInBytes);                           \
    SAME_MEMBER(CudaCopy, end.y, CUDA_MEMCPY2D, prefix##Y);                                        \
    SAME_MEMBER(CudaCopy, end.memory, CUDA_MEMCPY2D, prefix##MemoryType);                          \
    SAME_MEMBER(CudaCopy, end.host, CUDA_MEMCPY2D, prefix##Host);                                  \
    SAME_MEMBER(CudaCopy, end.address, CUDA_MEMCPY2D, prefix##Device);                             \
    SAME_MEMBER(CudaCopy, end.array, CUDA_MEMCPY2D, prefix##Array);                                \
    SAME_MEMBER(CudaCopy, end.pitch, CUDA_MEMCPY2D, prefix##Pitch)
SAME_SIZE(CudaCopy, CUDA_MEMCPY2D);
SAME_END(from, src);
SAME_END(to, dst);
SAME_MEMBER(CudaCopy, row_bytes, CUDA_MEMCPY2D, WidthInBytes);
SAME_MEMBER(CudaCopy, rows, CUDA_MEMCPY2D, Height);

/* With NVIDIA's types in place of ours, the prototypes must be the very same. */
#define DriverStatus    CUresult
#define DriverAttribute CUdevice_attribute
#define DriverArray     CUarray
#define DriverEvent     CUevent
#define DriverFunction  CUfunction
#define DriverModule    CUmodule
#define DriverStream    CUstream
#define CudaContext     CUcontext
#define CudaArraySpec   CUDA_ARRAY3D_DESCRIPTOR
#define CudaResource    CUDA_RESOURCE_DESC
#define CudaCopy        CUDA_MEMCPY2D

#define SAME_COMMON_CALL(name, cuda, hip, parameters) SAME_CALL(name, cuda, parameters)
COMMON_CALLS(SAME_COMMON_CALL)
CUDA_CALLS(SAME_CALL)

int main(void)
{
    printf("compared with CUDA %d\n", CUDA_VERSION);
    void *const ours[] = {DRIVER_LAUNCH_BUFFER, DRIVER_LAUNCH_SIZE, CUDA_LAUNCH_END};
    void *const theirs[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE,
                            CU_LAUNCH_PARAM_END};
    return memcmp(ours, theirs, sizeof(ours)) != 0;
}
#else
int main(void)
{
    puts("skipped: there is no cuda.h");
    return 77;
}
#endif
