/*
 * Buffers, pinned memory and fences. Each has its own allocation: an engine needs
 * under 200 of the 4096 that Vulkan promises. Queue families share them without changing owners.
 */
#include <stdlib.h>

#include "backends/vulkan/device.h"

typedef struct Sharing {
    VkSharingMode mode;
    uint32_t count, families[2];
} Sharing;

static Sharing sharing_of(const VulkanDevice *vulkan)
{
    const uint32_t compute = vulkan->places[QUEUE_COMPUTE].family;
    const uint32_t copy = vulkan->places[QUEUE_UPLOAD].family;
    if (compute == copy)
        return (Sharing){VK_SHARING_MODE_EXCLUSIVE, 1, {compute}};
    return (Sharing){VK_SHARING_MODE_CONCURRENT, 2, {compute, copy}};
}

static Error too_large(const VulkanDevice *vulkan, VkDeviceSize size)
{
    return error_because(ERROR_DEVICE_MEMORY, vulkan->base.host->reason,
                         "the device cannot allocate %llu MiB at once",
                         (unsigned long long)size >> 20);
}

static Error allocate(VulkanDevice *vulkan, Storage *storage, const VkMemoryRequirements *needs,
                      bool pinned)
{
    const Hardware *hardware = &vulkan->hardware;
    const int type = vulkan_memory_type(hardware, needs->memoryTypeBits, pinned);
    if (type < 0)
        return error_because(ERROR_DEVICE, vulkan->base.host->reason,
                             "the device has no suitable memory");
    /* Asking for more than a heap holds is not a failure but undefined behaviour. */
    const uint32_t heap = hardware->memory.memoryTypes[type].heapIndex;
    if (needs->size > hardware->memory.memoryHeaps[heap].size)
        return too_large(vulkan, needs->size);

    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs->size,
        .memoryTypeIndex = type,
    };
    const Error error = VULKAN_CALL(vulkan, AllocateMemory, &info, NULL, &storage->memory);
    if (error)
        storage->memory = VK_NULL_HANDLE;
    storage->allocated = needs->size;
    return error;
}

/* Runs what sets up a new object. Any queue may then use it, or it may be destroyed unused. */
static Error complete_setup(VulkanDevice *vulkan)
{
    Fence fence = {0};
    const Error error = vulkan_signal(&vulkan->base, QUEUE_COMPUTE, &fence);
    if (error)
        return error;
    for (int queue = 0; queue < QUEUES; queue++)
        vulkan_order_after(vulkan, queue, &fence);
    return vulkan_wait(&vulkan->base, &fence);
}

static Error create_storage(VulkanDevice *vulkan, Storage *storage, size_t size, bool pinned)
{
    if (size > vulkan->hardware.max_allocation)
        return too_large(vulkan, size);

    const Sharing sharing = sharing_of(vulkan);
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (pinned ? 0 : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
        .sharingMode = sharing.mode,
        .queueFamilyIndexCount = sharing.count,
        .pQueueFamilyIndices = sharing.families,
    };
    Error error = VULKAN_CREATE(vulkan, Buffer, &info, &storage->buffer);
    if (error)
        return error;

    VkMemoryRequirements needs;
    vulkan->vk.GetBufferMemoryRequirements(vulkan->handle, storage->buffer, &needs);
    if ((error = allocate(vulkan, storage, &needs, pinned)))
        return error;
    return VULKAN_CALL(vulkan, BindBufferMemory, storage->buffer, storage->memory, 0);
}

static Error create_buffer(VulkanDevice *vulkan, Storage *buffer, size_t size)
{
    Error error;
    if ((error = create_storage(vulkan, buffer, size, false)) ||
        (error = vulkan_clear(&vulkan->base, buffer, size)))
        return error;
    return complete_setup(vulkan);
}

/* Vulkan aligns a mapping to at least 64 bytes. */
static Error create_pinned(VulkanDevice *vulkan, Storage *pinned, size_t size, void **mapped)
{
    const Error error = create_storage(vulkan, pinned, size, true);
    if (error)
        return error;
    return VULKAN_CALL(vulkan, MapMemory, pinned->memory, 0, VK_WHOLE_SIZE, 0, mapped);
}

static Error create_fence(VulkanDevice *vulkan, Fence *fence, bool timed)
{
    const uint32_t family = vulkan->places[QUEUE_COMPUTE].family;
    if (!timed || !vulkan->hardware.families[family].timestampValidBits)
        return OK;
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = 1,
    };
    return VULKAN_CREATE(vulkan, QueryPool, &info, &fence->timestamp);
}

static Error fill_object(VulkanDevice *vulkan, const ObjectSpec *spec, Object object, void **mapped)
{
    switch (spec->kind) {
    case OBJECT_BUFFER:
        return create_buffer(vulkan, object, spec->size);
    case OBJECT_PINNED:
        return create_pinned(vulkan, object, spec->size, mapped);
    case OBJECT_FENCE:
        return create_fence(vulkan, object, spec->timed);
    }
    return ERROR_ARGUMENT;
}

Error vulkan_create(Device *device, const ObjectSpec *spec, Object *object, void **mapped)
{
    Object made = calloc(1, spec->kind == OBJECT_FENCE ? sizeof(Fence) : sizeof(Storage));
    if (!made)
        return error_because(ERROR_MEMORY, device->host->reason, "%s", error_string(ERROR_MEMORY));

    const Error error = fill_object((VulkanDevice *)device, spec, made, mapped);
    if (error)
        vulkan_destroy(device, spec->kind, made);
    else
        *object = made;
    return error;
}

/* Vulkan ignores null handles. */
void vulkan_destroy(Device *device, ObjectKind kind, Object object)
{
    const VulkanDevice *vulkan = (VulkanDevice *)device;
    if (!object)
        return;
    if (kind == OBJECT_FENCE) {
        vulkan->vk.DestroyQueryPool(vulkan->handle, ((Fence *)object)->timestamp, NULL);
    } else {
        const Storage *storage = object;
        vulkan->vk.DestroyBuffer(vulkan->handle, storage->buffer, NULL);
        vulkan->vk.FreeMemory(vulkan->handle, storage->memory, NULL);
    }
    free(object);
}
