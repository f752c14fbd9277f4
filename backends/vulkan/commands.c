/* Records copies and launches. */
#include "backends/vulkan/device.h"

/* Always the whole image, which suits a copy engine of any granularity. */
static void copy_array(const Loader *vk, VkCommandBuffer commands, const Copy *copy)
{
    const Storage *pinned = copy->pinned, *array = copy->array;
    const VkBufferImageCopy region = {
        .bufferOffset = copy->pinned_offset,
        .bufferRowLength = copy->stride / element_size(array->element),
        .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
        .imageExtent = array->extent,
    };
    if (copy->to_device)
        vk->CmdCopyBufferToImage(commands, pinned->buffer, array->image, VK_IMAGE_LAYOUT_GENERAL, 1,
                                 &region);
    else
        vk->CmdCopyImageToBuffer(commands, array->image, VK_IMAGE_LAYOUT_GENERAL, pinned->buffer, 1,
                                 &region);
}

static void copy_range(const Loader *vk, VkCommandBuffer commands, const Copy *copy)
{
    const Storage *pinned = copy->pinned, *buffer = copy->buffer;
    if (copy->to_device)
        vk->CmdCopyBuffer(commands, pinned->buffer, buffer->buffer, 1,
                          &(VkBufferCopy){copy->pinned_offset, copy->buffer_offset, copy->size});
    else
        vk->CmdCopyBuffer(commands, buffer->buffer, pinned->buffer, 1,
                          &(VkBufferCopy){copy->buffer_offset, copy->pinned_offset, copy->size});
}

Error vulkan_copy(Device *device, Queue queue, const Copy *copy)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    Recorder *recorder = &vulkan->recorders[queue];
    const Error error = vulkan_record(vulkan, queue);
    if (error)
        return error;

    if (copy->array)
        copy_array(&vulkan->vk, recorder->commands, copy);
    else
        copy_range(&vulkan->vk, recorder->commands, copy);
    recorder->downloads |= !copy->to_device;
    return OK;
}

/* A shader may name a slot that a launch leaves empty. Its first object stands in, being of the
 * right format. */
static const Storage *storage_in(const Object *slots, int count, int slot, Object spare)
{
    if (slots[slot])
        return slots[slot];
    for (int i = 0; i < count; i++)
        if (slots[i])
            return slots[i];
    return spare;
}

static void write_set(const VulkanDevice *vulkan, VkDescriptorSet set, const Launch *launch)
{
    VkDescriptorImageInfo images[KERNEL_SURFACES];
    VkDescriptorBufferInfo buffers[KERNEL_BUFFERS];
    for (int i = 0; i < KERNEL_SURFACES; i++)
        images[i] = (VkDescriptorImageInfo){
            .imageView =
                storage_in(launch->surfaces, KERNEL_SURFACES, i, vulkan->spare_surface)->view,
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        };
    for (int i = 0; i < KERNEL_BUFFERS; i++)
        buffers[i] = (VkDescriptorBufferInfo){
            .buffer = storage_in(launch->buffers, KERNEL_BUFFERS, i, vulkan->spare_buffer)->buffer,
            .range = VK_WHOLE_SIZE,
        };

    VkWriteDescriptorSet writes[BINDINGS];
    for (int i = 0; i < BINDINGS; i++)
        writes[i] = (VkWriteDescriptorSet){
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = vulkan_binding_type(i),
            .pImageInfo = i < KERNEL_SURFACES ? &images[i] : NULL,
            .pBufferInfo = i < KERNEL_SURFACES ? NULL : &buffers[i - KERNEL_SURFACES],
        };
    vulkan->vk.UpdateDescriptorSets(vulkan->handle, BINDINGS, writes, 0, NULL);
}

Error vulkan_launch(Device *device, const Launch *launch)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    const Loader *vk = &vulkan->vk;
    Recorder *recorder = &vulkan->recorders[QUEUE_COMPUTE];
    Error error;
    if ((recorder->launches == BATCH_LAUNCHES && (error = vulkan_submit(vulkan, QUEUE_COMPUTE))) ||
        (error = (launch->independent ? vulkan_open_batch : vulkan_record)(vulkan, QUEUE_COMPUTE)))
        return error;

    VkDescriptorSet set =
        vulkan->sets[recorder->submitted % BATCHES * BATCH_LAUNCHES + recorder->launches++];
    write_set(vulkan, set, launch);
    vk->CmdBindPipeline(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                        *vulkan_pipeline(vulkan, launch->kernel, launch->element));
    vk->CmdBindDescriptorSets(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                              vulkan->pipeline_layout, 0, 1, &set, 0, NULL);
    vk->CmdPushConstants(recorder->commands, vulkan->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT,
                         0, sizeof(launch->params), launch->params);
    vk->CmdDispatch(recorder->commands, launch->groups_x, launch->groups_y, 1);
    return OK;
}
