/* What a physical device has, and which of its queues and memories to use. */
#ifndef BACKENDS_VULKAN_HARDWARE_H
#define BACKENDS_VULKAN_HARDWARE_H

#include "backends/gpu/device.h"
#include "backends/vulkan/loader.h"

#define MAX_QUEUE_FAMILIES 16

typedef struct Hardware {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceSize max_allocation;
    VkPhysicalDeviceSubgroupProperties subgroups;
    uint32_t narrowest_subgroup; /* 0 before Vulkan 1.3 */
    uint32_t family_count;
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
} Hardware;

typedef struct QueuePlace {
    uint32_t family, index;
} QueuePlace;

/* Finds at least one. */
Error vulkan_enumerate(const Loader *vk, VkPhysicalDevice handles[MAX_PROCESSORS], int *count,
                       Reason *reason);
void vulkan_inspect(Hardware *hardware, const Loader *vk, VkPhysicalDevice handle);
void vulkan_describe(ProcessorInfo *info, const Hardware *hardware);

/* Whether it has dot products, and subgroups that hold whole teams. */
bool vulkan_runs_rich_kernels(const Hardware *hardware);

/* For usable hardware. Places coincide where it has too few queues. */
void vulkan_place_queues(QueuePlace places[QUEUES], const Hardware *hardware);
/* The best of the memory types whose bits are set in `allowed`, or -1. */
int vulkan_memory_type(const Hardware *hardware, uint32_t allowed, bool pinned);

#endif
