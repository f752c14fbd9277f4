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
SAME_VALUE(DRIVER_UNKNOWN, CUDA_ERROR_UNKNOWN);
SAME_VALUE(DRIVER_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
SAME_VALUE(DRIVER_EVENT_BLOCKING_SYNC, CU_EVENT_BLOCKING_SYNC);
SAME_VALUE(DRIVER_EVENT_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING);
SAME_VALUE(CUDA_NO_BINARY, CUDA_ERROR_NO_BINARY_FOR_GPU);
SAME_VALUE(CUDA_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY);
SAME_VALUE(CUDA_ATTRIBUTE_INTEGRATED, CU_DEVICE_ATTRIBUTE_INTEGRATED);
SAME_VALUE(CUDA_ATTRIBUTE_COMPUTE_MODE, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
SAME_VALUE(CUDA_ATTRIBUTE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_VALUE(CUDA_ATTRIBUTE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME_VALUE(CUDA_COMPUTE_PROHIBITED, CU_COMPUTEMODE_PROHIBITED);

SAME_SIZE(DriverStatus, CUresult);
SAME_SIZE(DriverAttribute, CUdevice_attribute);

/* With NVIDIA's types in place of ours, the prototypes must be the very same. */
#define DriverStatus    CUresult
#define DriverAttribute CUdevice_attribute
#define DriverEvent     CUevent
#define DriverFunction  CUfunction
#define DriverModule    CUmodule
#define DriverStream    CUstream
#define CudaContext     CUcontext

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
