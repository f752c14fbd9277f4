/* Records copies and launches. */
#include "backends/vulkan/device.h"
#include "base/common.h"

#define DISPATCHED_GROUPS 65535 /* all that Vulkan promises */

/* The whole cache lines that hold the copy's bytes. */
static VkMappedMemoryRange lines_of(const VulkanDevice *vulkan, const Copy *copy)
{
    const Storage *pinned = copy->pinned;
    const VkDeviceSize line = vulkan->hardware.properties.limits.nonCoherentAtomSize;
    const VkDeviceSize start = copy->pinned_offset / line * line;
    const VkDeviceSize end = align_up(copy->pinned_offset + copy->size, line);
    return (VkMappedMemoryRange){
        .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
        .memory = pinned->memory,
        .offset = start,
        .size = (end < pinned->allocated ? end : pinned->allocated) - start,
    };
}

static Downloads *open_downloads(Recorder *recorder)
{
    return &recorder->downloads[recorder->submitted % BATCHES];
}

Error vulkan_copy(Device *device, Queue queue, const Copy *copy)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    Recorder *recorder = &vulkan->recorders[queue];
    const Storage *pinned = copy->pinned, *buffer = copy->buffer;
    const VkMappedMemoryRange lines = lines_of(vulkan, copy);
    Error error;
    if ((open_downloads(recorder)->count == BATCH_DOWNLOADS &&
         (error = vulkan_submit(vulkan, queue))) ||
        (error = vulkan_record(vulkan, queue)))
        return error;

    if (copy->to_device) {
        vulkan->vk.CmdCopyBuffer(
            recorder->commands, pinned->buffer, buffer->buffer, 1,
            &(VkBufferCopy){copy->pinned_offset, copy->buffer_offset, copy->size});
        return VULKAN_CALL(vulkan, FlushMappedMemoryRanges, 1, &lines);
    }
    vulkan->vk.CmdCopyBuffer(recorder->commands, buffer->buffer, pinned->buffer, 1,
                             &(VkBufferCopy){copy->buffer_offset, copy->pinned_offset, copy->size});
    Downloads *downloads = open_downloads(recorder);
    downloads->ranges[downloads->count++] = lines;
    return OK;
}

Error vulkan_clear(Device *device, Object buffer, size_t size)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    const Error error = vulkan_record(vulkan, QUEUE_COMPUTE);
    if (!error)
        vulkan->vk.CmdFillBuffer(vulkan->recorders[QUEUE_COMPUTE].commands,
                                 ((const Storage *)buffer)->buffer, 0, size, 0);
    return error;
}

static void write_set(const VulkanDevice *vulkan, VkDescriptorSet set, const Launch *launch)
{
    VkDescriptorBufferInfo buffers[KERNEL_BUFFERS];
    for (int i = 0; i < KERNEL_BUFFERS; i++) {
        const Storage *storage = launch->buffers[i] ? launch->buffers[i] : vulkan->spare_buffer;
        buffers[i] = (VkDescriptorBufferInfo){.buffer = storage->buffer, .range = VK_WHOLE_SIZE};
    }
    VkWriteDescriptorSet writes[KERNEL_BUFFERS];
    for (int i = 0; i < KERNEL_BUFFERS; i++)
        writes[i] = (VkWriteDescriptorSet){
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = &buffers[i],
        };
    vulkan->vk.UpdateDescriptorSets(vulkan->handle, KERNEL_BUFFERS, writes, 0, NULL);
}

static Error dispatch(VulkanDevice *vulkan, const Launch *launch, int32_t first, int groups)
{
    const Loader *vk = &vulkan->vk;
    Recorder *recorder = &vulkan->recorders[QUEUE_COMPUTE];
    const int64_t effort = (int64_t)groups * GROUP_SIZE * launch->effort;
    const bool full =
        recorder->launches == BATCH_LAUNCHES || recorder->effort + effort > BATCH_EFFORT;
    /* The slices of a launch are independent too, but the validation layers cannot know that. */
    const bool overlaps = launch->independent && !first;
    Error error;
    if ((full && (error = vulkan_submit(vulkan, QUEUE_COMPUTE))) ||
        (error = (overlaps ? vulkan_open_batch : vulkan_record)(vulkan, QUEUE_COMPUTE)))
        return error;

    VkDescriptorSet set =
        vulkan->sets[recorder->submitted % BATCHES * BATCH_LAUNCHES + recorder->launches++];
    recorder->effort += effort;
    write_set(vulkan, set, launch);
    vk->CmdBindPipeline(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                        vulkan->pipelines[launch->kernel]);
    vk->CmdBindDescriptorSets(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                              vulkan->pipeline_layout, 0, 1, &set, 0, NULL);
    vk->CmdPushConstants(recorder->commands, vulkan->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT,
                         0, sizeof(first), &first);
    vk->CmdPushConstants(recorder->commands, vulkan->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT,
                         sizeof(first), sizeof(launch->params), launch->params);
    vk->CmdDispatch(recorder->commands, groups, 1, 1);
    return OK;
}

/* In slices that each fit a batch. */
Error vulkan_launch(Device *device, const Launch *launch)
{
    const int64_t fitting = BATCH_EFFORT / GROUP_SIZE / imax(launch->effort, 1);
    const int slice = iclip((int)fitting, 1, DISPATCHED_GROUPS);
    Error error = OK;
    for (int first = 0; !error && first < launch->groups; first += slice)
        error =
            dispatch((VulkanDevice *)device, launch, first, imin(slice, launch->groups - first));
    return error;
}
