#include "tests/vulkan/copy_engine.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"

enum {
    MAIN_FAMILY,
    COPY_FAMILY,
    FAMILIES
};

static const uint32_t queues_offered[FAMILIES] = {1, 2};

static Loader real;
static uint32_t queues_created[FAMILIES];
static VkCommandPool copy_pools[2];
static VkCommandBuffer copy_commands[256];
static int pool_count, command_count;

static void require(bool kept, const char *rule)
{
    if (!kept) {
        (void)fprintf(stderr, "copy engine: %s\n", rule);
        abort();
    }
}

static void get_families(VkPhysicalDevice device, uint32_t *count,
                         VkQueueFamilyProperties *families)
{
    require(families && *count >= FAMILIES, "there must be room for both families");
    *count = 1;
    real.GetPhysicalDeviceQueueFamilyProperties(device, count, families);
    families[COPY_FAMILY] = (VkQueueFamilyProperties){
        .queueFlags = VK_QUEUE_TRANSFER_BIT,
        .queueCount = queues_offered[COPY_FAMILY],
    };
    *count = FAMILIES;
}

static VkResult create_device(VkPhysicalDevice hardware, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkDeviceCreateInfo single = *info;
    single.queueCreateInfoCount = 1;
    queues_created[MAIN_FAMILY] = queues_created[COPY_FAMILY] = 0;
    pool_count = command_count = 0;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queues = &info->pQueueCreateInfos[i];
        const uint32_t family = queues->queueFamilyIndex;
        require(family < FAMILIES && !queues_created[family], "a family is named once");
        require(queues->queueCount <= queues_offered[family], "a family has only so many queues");
        queues_created[family] = queues->queueCount;
        if (family == MAIN_FAMILY)
            single.pQueueCreateInfos = queues;
    }
    require(queues_created[COPY_FAMILY], "the copy engine must not go unused");
    return real.CreateDevice(hardware, &single, allocator, device);
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    require(family < FAMILIES && index < queues_created[family], "a queue must have been created");
    real.GetDeviceQueue(device, MAIN_FAMILY, 0, queue);
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
    VkCommandPoolCreateInfo single = *info;
    single.queueFamilyIndex = MAIN_FAMILY;
    const VkResult result = real.CreateCommandPool(device, &single, allocator, pool);
    if (result == VK_SUCCESS && info->queueFamilyIndex == COPY_FAMILY) {
        require(pool_count < COUNT_OF(copy_pools), "too many pools to track");
        copy_pools[pool_count++] = *pool;
    }
    return result;
}

static VkResult allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *commands)
{
    const VkResult result = real.AllocateCommandBuffers(device, info, commands);
    for (int pool = 0; pool < pool_count && result == VK_SUCCESS; pool++) {
        for (uint32_t i = 0; copy_pools[pool] == info->commandPool && i < info->commandBufferCount;
             i++) {
            require(command_count < COUNT_OF(copy_commands), "too many command buffers to track");
            copy_commands[command_count++] = commands[i];
        }
    }
    return result;
}

static void require_shared(VkSharingMode mode, uint32_t count, const uint32_t *families)
{
    require(mode == VK_SHARING_MODE_CONCURRENT && count == FAMILIES &&
                (1u << families[0] | 1u << families[1]) == (1u << FAMILIES) - 1,
            "both families must share an object");
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    require_shared(info->sharingMode, info->queueFamilyIndexCount, info->pQueueFamilyIndices);
    VkBufferCreateInfo single = *info;
    single.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
    return real.CreateBuffer(device, &single, allocator, buffer);
}

static void require_main_family(VkCommandBuffer commands, const char *rule)
{
    for (int i = 0; i < command_count; i++)
        require(copy_commands[i] != commands, rule);
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                    VkPipelineStageFlags after, VkDependencyFlags flags, uint32_t memory_count,
                    const VkMemoryBarrier *memory, uint32_t buffer_count,
                    const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                    const VkImageMemoryBarrier *images)
{
    if ((before | after) & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT)
        require_main_family(commands, "it has no shader stage");
    real.CmdPipelineBarrier(commands, before, after, flags, memory_count, memory, buffer_count,
                            buffers, image_count, images);
}

static void reset_queries(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                          uint32_t count)
{
    require_main_family(commands, "it has no queries");
    real.CmdResetQueryPool(commands, pool, first, count);
}

void pretend_copy_engine(Loader *vk)
{
    real = *vk;
    vk->GetPhysicalDeviceQueueFamilyProperties = get_families;
    vk->CreateDevice = create_device;
    vk->GetDeviceQueue = get_queue;
    vk->CreateCommandPool = create_pool;
    vk->AllocateCommandBuffers = allocate_commands;
    vk->CreateBuffer = create_buffer;
    vk->CmdPipelineBarrier = barrier;
    vk->CmdResetQueryPool = reset_queries;
}
