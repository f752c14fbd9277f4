/*
 * Arrays, surfaces, buffers, pinned memory and fences. Each has its own allocation: an engine needs
 * under 200 of the 4096 that Vulkan promises. Queue families share them without changing owners.
 */
#include <stdlib.h>

#include "backends/vulkan/device.h"

#define COPY_USAGE_OF(type)                                                                        \
    (VK_##type##_USAGE_TRANSFER_SRC_BIT | VK_##type##_USAGE_TRANSFER_DST_BIT)

static const VkImageSubresourceRange whole_image = {
    .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
    .levelCount = 1,
    .layerCount = 1,
};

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

static VkFormat format_of(Element element)
{
    return element == ELEMENT_U8 ? VK_FORMAT_R8_UINT : VK_FORMAT_R16_UINT;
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

static Error enter_general_layout(VulkanDevice *vulkan, VkImage image)
{
    const Error error = vulkan_record(vulkan, QUEUE_COMPUTE);
    if (error)
        return error;
    const VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = whole_image,
    };
    vulkan->vk.CmdPipelineBarrier(
        vulkan->recorders[QUEUE_COMPUTE].commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    return complete_setup(vulkan);
}

static Error create_array(VulkanDevice *vulkan, Storage *array, const ObjectSpec *spec)
{
    array->element = spec->element;
    array->extent = (VkExtent3D){spec->width, spec->height, 1};
    const Sharing sharing = sharing_of(vulkan);
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format_of(spec->element),
        .extent = array->extent,
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = VK_IMAGE_TILING_OPTIMAL,
        .usage = COPY_USAGE_OF(IMAGE) | (spec->load_store ? VK_IMAGE_USAGE_STORAGE_BIT : 0),
        .sharingMode = sharing.mode,
        .queueFamilyIndexCount = sharing.count,
        .pQueueFamilyIndices = sharing.families,
    };
    Error error = VULKAN_CREATE(vulkan, Image, &info, &array->image);
    if (error)
        return error;

    VkMemoryRequirements needs;
    vulkan->vk.GetImageMemoryRequirements(vulkan->handle, array->image, &needs);
    if ((error = allocate(vulkan, array, &needs, false)) ||
        (error = VULKAN_CALL(vulkan, BindImageMemory, array->image, array->memory, 0)))
        return error;
    return enter_general_layout(vulkan, array->image);
}

static Error create_surface(VulkanDevice *vulkan, Storage *surface, const Storage *array)
{
    const VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = array->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = format_of(array->element),
        .subresourceRange = whole_image,
    };
    return VULKAN_CREATE(vulkan, ImageView, &info, &surface->view);
}

static Error create_linear(VulkanDevice *vulkan, Storage *storage, size_t size, bool pinned)
{
    if (size > vulkan->hardware.max_allocation)
        return too_large(vulkan, size);

    const Sharing sharing = sharing_of(vulkan);
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = COPY_USAGE_OF(BUFFER) | (pinned ? 0 : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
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
    if ((error = create_linear(vulkan, buffer, size, false)) ||
        (error = vulkan_record(vulkan, QUEUE_COMPUTE)))
        return error;
    vulkan->vk.CmdFillBuffer(vulkan->recorders[QUEUE_COMPUTE].commands, buffer->buffer, 0, size, 0);
    return complete_setup(vulkan);
}

/* Vulkan aligns a mapping to at least 64 bytes. */
static Error create_pinned(VulkanDevice *vulkan, Storage *pinned, size_t size, void **mapped)
{
    const Error error = create_linear(vulkan, pinned, size, true);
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
    case OBJECT_ARRAY:
        return create_array(vulkan, object, spec);
    case OBJECT_SURFACE:
        return create_surface(vulkan, object, spec->array);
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
        vulkan->vk.DestroyImageView(vulkan->handle, storage->view, NULL);
        vulkan->vk.DestroyImage(vulkan->handle, storage->image, NULL);
        vulkan->vk.DestroyBuffer(vulkan->handle, storage->buffer, NULL);
        vulkan->vk.FreeMemory(vulkan->handle, storage->memory, NULL);
    }
    free(object);
}
