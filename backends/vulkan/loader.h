/* An instance of the Vulkan loader, and the functions that the back end calls. */
#ifndef BACKENDS_VULKAN_LOADER_H
#define BACKENDS_VULKAN_LOADER_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "base/error.h"

/* clang-format off */
#define VULKAN_FALLIBLE_FUNCTIONS(X) \
    X(AllocateCommandBuffers) \
    X(AllocateDescriptorSets) \
    X(AllocateMemory) \
    X(BeginCommandBuffer) \
    X(BindBufferMemory) \
    X(CreateBuffer) \
    X(CreateCommandPool) \
    X(CreateComputePipelines) \
    X(CreateDescriptorPool) \
    X(CreateDescriptorSetLayout) \
    X(CreateDevice) \
    X(CreatePipelineCache) \
    X(CreatePipelineLayout) \
    X(CreateQueryPool) \
    X(CreateSemaphore) \
    X(CreateShaderModule) \
    X(DeviceWaitIdle) \
    X(EndCommandBuffer) \
    X(EnumeratePhysicalDevices) \
    X(FlushMappedMemoryRanges) \
    X(GetPipelineCacheData) \
    X(GetQueryPoolResults) \
    X(GetSemaphoreCounterValue) \
    X(InvalidateMappedMemoryRanges) \
    X(MapMemory) \
    X(QueueSubmit) \
    X(WaitSemaphores)

#define VULKAN_RELEASING_FUNCTIONS(X) \
    X(DestroyInstance) \
    X(DestroyBuffer) \
    X(DestroyCommandPool) \
    X(DestroyDescriptorPool) \
    X(DestroyDescriptorSetLayout) \
    X(DestroyDevice) \
    X(DestroyPipeline) \
    X(DestroyPipelineCache) \
    X(DestroyPipelineLayout) \
    X(DestroyQueryPool) \
    X(DestroySemaphore) \
    X(DestroyShaderModule) \
    X(FreeMemory)

#define VULKAN_FUNCTIONS(X) \
    VULKAN_RELEASING_FUNCTIONS(X) \
    VULKAN_FALLIBLE_FUNCTIONS(X) \
    X(CmdBindDescriptorSets) \
    X(CmdBindPipeline) \
    X(CmdCopyBuffer) \
    X(CmdDispatch) \
    X(CmdFillBuffer) \
    X(CmdPipelineBarrier) \
    X(CmdPushConstants) \
    X(CmdResetQueryPool) \
    X(CmdWriteTimestamp) \
    X(GetBufferMemoryRequirements) \
    X(GetDeviceQueue) \
    X(GetPhysicalDeviceMemoryProperties) \
    X(GetPhysicalDeviceProperties) \
    X(GetPhysicalDeviceProperties2) \
    X(GetPhysicalDeviceQueueFamilyProperties) \
    X(UpdateDescriptorSets)
/* clang-format on */

#define VULKAN_POINTER(name) PFN_vk##name name;
typedef struct Loader {
    VkInstance instance;
    VULKAN_FUNCTIONS(VULKAN_POINTER)
} Loader;

Error vulkan_loader_open(Loader *vk, Reason *reason);
/* Harmless after a failure to open. */
void vulkan_loader_close(Loader *vk);

/* OK for VK_SUCCESS. Otherwise the reason names the function and its result. */
Error vulkan_check(VkResult result, const char *function, Reason *reason);

#endif
