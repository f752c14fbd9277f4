/* Compiles only if our declarations of the HIP runtime agree with AMD's header. */
#include <stdio.h>
#include <string.h>

#if __has_include(<hip/hip_runtime_api.h>)
#define __HIP_PLATFORM_AMD__ /* NOLINT(bugprone-reserved-identifier) */
#include <hip/hip_runtime_api.h>

#include "backends/rocm/runtime_api.h"
#include "tests/standin/same.h"

SAME_VALUE(DRIVER_SUCCESS, hipSuccess);
SAME_VALUE(DRIVER_INVALID_VALUE, hipErrorInvalidValue);
SAME_VALUE(DRIVER_OUT_OF_MEMORY, hipErrorOutOfMemory);
SAME_VALUE(DRIVER_NOT_INITIALIZED, hipErrorNotInitialized);
SAME_VALUE(DRIVER_NO_DEVICE, hipErrorNoDevice);
SAME_VALUE(DRIVER_INVALID_DEVICE, hipErrorInvalidDevice);
SAME_VALUE(DRIVER_LAUNCH_FAILED, hipErrorLaunchFailure);
SAME_VALUE(DRIVER_UNKNOWN, hipErrorUnknown);
SAME_VALUE(DRIVER_STREAM_NON_BLOCKING, hipStreamNonBlocking);
SAME_VALUE(DRIVER_EVENT_BLOCKING_SYNC, hipEventBlockingSync);
SAME_VALUE(DRIVER_EVENT_DISABLE_TIMING, hipEventDisableTiming);
SAME_VALUE(HIP_ATTRIBUTE_INTEGRATED, hipDeviceAttributeIntegrated);
SAME_VALUE(HIP_SCHEDULE_BLOCKING_SYNC, hipDeviceScheduleBlockingSync);
SAME_VALUE(HIP_TO_DEVICE, hipMemcpyHostToDevice);
SAME_VALUE(HIP_TO_HOST, hipMemcpyDeviceToHost);

SAME_SIZE(DriverStatus, hipError_t);
SAME_SIZE(DriverAttribute, hipDeviceAttribute_t);
SAME_SIZE(HipDirection, hipMemcpyKind);

/* Later headers give the plain names to a new layout, and do not declare the old one. */
#if HIP_VERSION_MAJOR < 6
SAME_MEMBER(HipProperties, architecture, hipDeviceProp_t, gcnArchName);
_Static_assert(sizeof(HipProperties) >= sizeof(hipDeviceProp_t), "HipProperties");
#endif

/* With AMD's types in place of ours, the prototypes must be the very same. */
#define DriverStatus    hipError_t
#define DriverAttribute hipDeviceAttribute_t
#define DriverEvent     hipEvent_t
#define DriverFunction  hipFunction_t
#define DriverModule    hipModule_t
#define DriverStream    hipStream_t
#define HipProperties   hipDeviceProp_t
#define HipDirection    hipMemcpyKind

#define SAME_COMMON_CALL(name, cuda, hip, parameters) SAME_CALL(name, hip, parameters)
COMMON_CALLS(SAME_COMMON_CALL)
HIP_CALLS(SAME_CALL)
_Static_assert(__builtin_types_compatible_p(__typeof__(hipGetErrorName), const char *(hipError_t)),
               "hipGetErrorName");

int main(void)
{
    printf("compared with HIP %d.%d\n", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
    void *const ours[] = {DRIVER_LAUNCH_BUFFER, DRIVER_LAUNCH_SIZE, HIP_LAUNCH_END};
    void *const theirs[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                            HIP_LAUNCH_PARAM_END};
    return memcmp(ours, theirs, sizeof(ours)) != 0;
}
#else
int main(void)
{
    puts("skipped: there is no hip_runtime_api.h");
    return 77;
}
#endif
