#include "backends/vulkan/hardware.h"

#include <string.h>

#include "base/common.h"

Error vulkan_enumerate(const Loader *vk, VkPhysicalDevice handles[MAX_PROCESSORS], int *count,
                       Reason *reason)
{
    uint32_t found = MAX_PROCESSORS;
    const VkResult result = vk->EnumeratePhysicalDevices(vk->instance, &found, handles);
    /* The loader reports drivers that have no device among them as a failure. */
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && !found))
        return error_because(ERROR_DEVICE, reason, "no device was found");
    *count = (int)found;
    return result == VK_INCOMPLETE ? OK
                                   : vulkan_check(result, "vkEnumeratePhysicalDevices", reason);
}

void vulkan_inspect(Hardware *hardware, const Loader *vk, VkPhysicalDevice handle)
{
    *hardware = (Hardware){.handle = handle, .family_count = MAX_QUEUE_FAMILIES};
    vk->GetPhysicalDeviceProperties(handle, &hardware->properties);
    vk->GetPhysicalDeviceMemoryProperties(handle, &hardware->memory);
    vk->GetPhysicalDeviceQueueFamilyProperties(handle, &hardware->family_count, hardware->families);
    if (hardware->properties.apiVersion < VK_API_VERSION_1_1)
        return;

    VkPhysicalDeviceSubgroupSizeControlProperties widths = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
    };
    hardware->subgroups = (VkPhysicalDeviceSubgroupProperties){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
        .pNext = hardware->properties.apiVersion >= VK_API_VERSION_1_3 ? &widths : NULL,
    };
    VkPhysicalDeviceMaintenance3Properties limits = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
        .pNext = &hardware->subgroups,
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &limits,
    };
    vk->GetPhysicalDeviceProperties2(handle, &properties);
    hardware->max_allocation = limits.maxMemoryAllocationSize;
    hardware->subgroups.pNext = NULL;
    hardware->narrowest_subgroup = widths.minSubgroupSize;
}

/* Vulkan 1.3 promises the dot products. */
bool vulkan_runs_rich_kernels(const Hardware *hardware)
{
    const VkSubgroupFeatureFlags needed =
        VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT;
    return hardware->narrowest_subgroup >= TEAM_SIZE &&
           !(needed & ~hardware->subgroups.supportedOperations);
}

/* The first family that can do `needed` and nothing but `tolerated` besides, or -1. */
static int find_family(const Hardware *hardware, VkQueueFlags needed, VkQueueFlags tolerated)
{
    for (uint32_t i = 0; i < hardware->family_count; i++) {
        const VkQueueFlags flags = hardware->families[i].queueFlags;
        if ((flags & needed) && !(flags & ~(needed | tolerated)))
            return (int)i;
    }
    return -1;
}

/* Without graphics if possible, so that a desktop's drawing does not queue behind the filter. */
static int compute_family(const Hardware *hardware)
{
    const int family = find_family(hardware, VK_QUEUE_COMPUTE_BIT, ~VK_QUEUE_GRAPHICS_BIT);
    return family >= 0 ? family : find_family(hardware, VK_QUEUE_COMPUTE_BIT, ~0u);
}

void vulkan_place_queues(QueuePlace places[QUEUES], const Hardware *hardware)
{
    const int compute = compute_family(hardware);
    /* Video queues can copy too, but only a family that does nothing else is a copy engine. */
    const int engine = find_family(hardware, VK_QUEUE_TRANSFER_BIT,
                                   VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT);
    const int copy = engine >= 0 ? engine : compute;
    const int first = copy == compute, last = (int)hardware->families[copy].queueCount - 1;

    places[QUEUE_COMPUTE] = (QueuePlace){compute, 0};
    places[QUEUE_UPLOAD] = (QueuePlace){copy, imin(first, last)};
    places[QUEUE_DOWNLOAD] = (QueuePlace){copy, imin(first + 1, last)};
}

/* Drivers list the plainest type first among those that have some properties. */
static int find_memory(const Hardware *hardware, uint32_t allowed, VkMemoryPropertyFlags needed)
{
    for (uint32_t i = 0; i < hardware->memory.memoryTypeCount; i++)
        if ((allowed >> i & 1) && !(needed & ~hardware->memory.memoryTypes[i].propertyFlags))
            return (int)i;
    return -1;
}

/* The host reads every frame, which is slow unless it is cached. Recent Intel GPUs have no such
 * memory that is also coherent, so pinned memory is always flushed and invalidated. */
int vulkan_memory_type(const Hardware *hardware, uint32_t allowed, bool pinned)
{
    if (!pinned)
        return find_memory(hardware, allowed, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);

    const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    const VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    const VkMemoryPropertyFlags wishes[] = {cached | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, cached,
                                            visible};
    int type = -1;
    for (int i = 0; type < 0 && i < COUNT_OF(wishes); i++)
        type = find_memory(hardware, allowed, wishes[i]);
    return type;
}

/* Vulkan 1.2 promises timeline semaphores, and enough of all that is not checked here. */
static const char *shortcoming(const Hardware *hardware)
{
    const VkPhysicalDeviceLimits *limits = &hardware->properties.limits;
    if (hardware->properties.apiVersion < VK_API_VERSION_1_2)
        return "its driver is older than Vulkan 1.2";
    if (compute_family(hardware) < 0)
        return "it has no compute queue";
    if (limits->maxPerStageDescriptorStorageBuffers < KERNEL_BUFFERS)
        return "it gives a kernel too few storage buffers";
    return NULL;
}

void vulkan_describe(ProcessorInfo *info, const Hardware *hardware)
{
    const VkPhysicalDeviceProperties *properties = &hardware->properties;
    *info = (ProcessorInfo){
        .software = properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
        .integrated = properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
    };
    memcpy(info->name, properties->deviceName,
           strnlen(properties->deviceName, sizeof(info->name) - 1));

    const int type = vulkan_memory_type(hardware, ~0u, false);
    if (type >= 0 && !info->software && !info->integrated)
        info->memory =
            hardware->memory.memoryHeaps[hardware->memory.memoryTypes[type].heapIndex].size;

    const char *why = shortcoming(hardware);
    if (why)
        error_because(ERROR_UNSUPPORTED, &info->unusable, "%s", why);
}
