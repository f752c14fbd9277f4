/* Lists, opens and closes Vulkan devices. */
#include "backends/vulkan/device.h"

#include <stdlib.h>
#include <string.h>

Error vulkan_check_created(const VulkanDevice *vulkan, VkResult result, const char *function,
                           void *made)
{
    if (result != VK_SUCCESS)
        memset(made, 0, sizeof(VkBuffer)); /* all such handles have 64 bits */
    return vulkan_check(result, function, vulkan->base.host->reason);
}

static Error list_devices(ProcessorList *list, const Host *host)
{
    Loader vk;
    VkPhysicalDevice handles[MAX_PROCESSORS];
    int count = 0;
    Error error = vulkan_loader_open(&vk, host->reason);
    if (!error)
        error = vulkan_enumerate(&vk, handles, &count, host->reason);

    list->count = error ? 0 : count;
    for (int i = 0; i < list->count; i++) {
        Hardware hardware;
        vulkan_inspect(&hardware, &vk, handles[i]);
        vulkan_describe(&list->processors[i], &hardware);
    }
    vulkan_loader_close(&vk);
    return error;
}

/* The list came from another instance, so the device may have changed or gone since. */
static Error find_hardware(VulkanDevice *vulkan, int index)
{
    Reason *reason = vulkan->base.host->reason;
    VkPhysicalDevice handles[MAX_PROCESSORS];
    int count = 0;
    const Error error = vulkan_enumerate(&vulkan->vk, handles, &count, reason);
    if (error)
        return error;
    if (index >= count)
        return error_because(ERROR_DEVICE, reason, "there is no device %d", index);

    ProcessorInfo info;
    vulkan_inspect(&vulkan->hardware, &vulkan->vk, handles[index]);
    vulkan_describe(&info, &vulkan->hardware);
    if (info.unusable.text[0])
        return error_because(ERROR_DEVICE, reason, "%s", info.unusable.text);

    vulkan->base.max_buffer = vulkan->hardware.properties.limits.maxStorageBufferRange;
    vulkan_place_queues(vulkan->places, &vulkan->hardware);
    return OK;
}

static Error create_device(VulkanDevice *vulkan)
{
    static const float priorities[QUEUES] = {0.5f, 0.5f, 0.5f};
    const QueuePlace compute = vulkan->places[QUEUE_COMPUTE];
    const QueuePlace last = vulkan->places[QUEUE_DOWNLOAD];
    const VkDeviceQueueCreateInfo queues[] = {
        {
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = last.family,
            .queueCount = last.index + 1,
            .pQueuePriorities = priorities,
        },
        {
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = compute.family,
            .queueCount = 1,
            .pQueuePriorities = priorities,
        },
    };
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot_products = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES,
        .shaderIntegerDotProduct = VK_TRUE,
    };
    const VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
        .pNext = vulkan_runs_rich_kernels(&vulkan->hardware) ? &dot_products : NULL,
        .timelineSemaphore = VK_TRUE,
    };
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &timelines,
        .queueCreateInfoCount = compute.family == last.family ? 1 : 2,
        .pQueueCreateInfos = queues,
    };
    VkDevice handle;
    const VkResult result = vulkan->vk.CreateDevice(vulkan->hardware.handle, &info, NULL, &handle);
    if (result == VK_SUCCESS)
        vulkan->handle = handle;
    return vulkan_check(result, "vkCreateDevice", vulkan->base.host->reason);
}

static void close_device(Device *device)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    if (vulkan->handle) {
        vulkan_queues_close(vulkan);
        vulkan_pipelines_close(vulkan);
        vulkan_destroy(device, OBJECT_BUFFER, vulkan->spare_buffer);
        vulkan->vk.DestroyDevice(vulkan->handle, NULL);
    }
    vulkan_loader_close(&vulkan->vk);
    free(vulkan);
}

static Error open_device(Device **device, const Host *host, int index)
{
    VulkanDevice *vulkan = calloc(1, sizeof(*vulkan));
    if (!vulkan)
        return error_because(ERROR_MEMORY, host->reason, "%s", error_string(ERROR_MEMORY));
    vulkan->base.host = host;

    const ObjectSpec spare = {.kind = OBJECT_BUFFER, .size = sizeof(uint32_t)};
    Error error;
    if ((error = vulkan_loader_open(&vulkan->vk, host->reason)) ||
        (error = find_hardware(vulkan, index)) || (error = create_device(vulkan)) ||
        (error = vulkan_queues_open(vulkan)) || (error = vulkan_pipelines_open(vulkan)) ||
        (error = vulkan_create(&vulkan->base, &spare, &vulkan->spare_buffer, NULL))) {
        close_device(&vulkan->base);
        return error;
    }
    *device = &vulkan->base;
    return OK;
}

/* Vulkan ties nothing to a thread. */
static Error enter(Device *device)
{
    (void)device;
    return OK;
}

static void leave(Device *device)
{
    (void)device;
}

const DeviceApi device_api_vulkan = {
    .list = list_devices,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .prepare = vulkan_prepare,
    .create = vulkan_create,
    .destroy = vulkan_destroy,
    .copy = vulkan_copy,
    .clear = vulkan_clear,
    .launch = vulkan_launch,
    .signal = vulkan_signal,
    .follow = vulkan_follow,
    .wait = vulkan_wait,
    .finish = vulkan_finish,
    .elapsed = vulkan_elapsed,
};
