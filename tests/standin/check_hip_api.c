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
SAME_VALUE(DRIVER_NOT_SUPPORTED, hipErrorNotSupported);
SAME_VALUE(DRIVER_UNKNOWN, hipErrorUnknown);
SAME_VALUE(DRIVER_STREAM_NON_BLOCKING, hipStreamNonBlocking);
SAME_VALUE(DRIVER_EVENT_BLOCKING_SYNC, hipEventBlockingSync);
SAME_VALUE(DRIVER_EVENT_DISABLE_TIMING, hipEventDisableTiming);
SAME_VALUE(DRIVER_ARRAY_LOAD_STORE, hipArraySurfaceLoadStore);
SAME_VALUE(HIP_ATTRIBUTE_INTEGRATED, hipDeviceAttributeIntegrated);
SAME_VALUE(HIP_ATTRIBUTE_IMAGE_WIDTH, hipDeviceAttributeMaxTexture2DWidth);
SAME_VALUE(HIP_ATTRIBUTE_IMAGE_HEIGHT, hipDeviceAttributeMaxTexture2DHeight);
SAME_VALUE(HIP_ATTRIBUTE_IMAGE_SUPPORT, hipDeviceAttributeImageSupport);
SAME_VALUE(HIP_CHANNEL_UNSIGNED, hipChannelFormatKindUnsigned);
SAME_VALUE(HIP_TO_DEVICE, hipMemcpyHostToDevice);
SAME_VALUE(HIP_TO_HOST, hipMemcpyDeviceToHost);
SAME_VALUE(HIP_WITHIN_DEVICE, hipMemcpyDeviceToDevice);
SAME_VALUE(HIP_RESOURCE_ARRAY, hipResourceTypeArray);

SAME_SIZE(DriverStatus, hipError_t);
SAME_SIZE(DriverAttribute, hipDeviceAttribute_t);
SAME_SIZE(HipDirection, hipMemcpyKind);
SAME_SIZE(HipSurface, hipSurfaceObject_t);

SAME_SIZE(HipFormat, hipChannelFormatDesc);
SAME_MEMBER(HipFormat, bits[0], hipChannelFormatDesc, x);
SAME_MEMBER(HipFormat, kind, hipChannelFormatDesc, f);

SAME_SIZE(HipResource, hipResourceDesc);
SAME_MEMBER(HipResource, type, hipResourceDesc, resType);
SAME_MEMBER(HipResource, array, hipResourceDesc, res.array.array);

/* With AMD's types in place of ours, the prototypes must be the very same. */
#define DriverStatus    hipError_t
#define DriverAttribute hipDeviceAttribute_t
#define DriverArray     hipArray_t
#define DriverEvent     hipEvent_t
#define DriverFunction  hipFunction_t
#define DriverModule    hipModule_t
#define DriverStream    hipStream_t
#define HipConstArray   hipArray_const_t
#define HipDirection    hipMemcpyKind
#define HipFormat       hipChannelFormatDesc
#define HipResource     hipResourceDesc
#define HipSurface      hipSurfaceObject_t

#define SAME_COMMON_CALL(name, cuda, hip, parameters) SAME_CALL(name, hip, parameters)
COMMON_CALLS(SAME_COMMON_CALL)
HIP_CALLS(SAME_CALL)
_Static_assert(__builtin_types_compatible_p(__typeof__(hipGetErrorName), const char *(hipError_t)),
               "hipGetErrorName");

/* Older headers hide these from C; there, the C++ names spell out the parameters. */
#if HIP_VERSION_MAJOR >= 6
#define SAME_SURFACE_CALL(name, symbol, parameters, mangled) SAME_CALL(name, symbol, parameters)
HIP_SURFACE_CALLS(SAME_SURFACE_CALL)
#endif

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
