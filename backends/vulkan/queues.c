/*
 * Batches and their order. A fence is only a point on a recorder's timeline. It is submitted before
 * anything can follow it, so recorders that share a VkQueue cannot block one another for ever.
 */
#include "backends/vulkan/device.h"

static Error open_recorder(VulkanDevice *vulkan, Recorder *recorder, QueuePlace place)
{
    const VkSemaphoreTypeCreateInfo timeline = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
    };
    const VkSemaphoreCreateInfo semaphore = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
        .pNext = &timeline,
    };
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = place.family,
    };
    vulkan->vk.GetDeviceQueue(vulkan->handle, place.family, place.index, &recorder->queue);
    Error error;
    if ((error = VULKAN_CREATE(vulkan, Semaphore, &semaphore, &recorder->timeline)) ||
        (error = VULKAN_CREATE(vulkan, CommandPool, &pool, &recorder->pool)))
        return error;

    const VkCommandBufferAllocateInfo ring = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = recorder->pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = BATCHES,
    };
    return VULKAN_CALL(vulkan, AllocateCommandBuffers, &ring, recorder->ring);
}

Error vulkan_queues_open(VulkanDevice *vulkan)
{
    Error error = OK;
    for (int queue = 0; queue < QUEUES && !error; queue++)
        error = open_recorder(vulkan, &vulkan->recorders[queue], vulkan->places[queue]);
    return error;
}

/* For cleaning up, which has to go on whatever the result. A lost device counts as idle. */
static void drain(VulkanDevice *vulkan)
{
    (void)vulkan->vk.DeviceWaitIdle(vulkan->handle);
}

void vulkan_queues_close(VulkanDevice *vulkan)
{
    drain(vulkan);
    for (int queue = 0; queue < QUEUES; queue++) {
        vulkan->vk.DestroyCommandPool(vulkan->handle, vulkan->recorders[queue].pool, NULL);
        vulkan->vk.DestroySemaphore(vulkan->handle, vulkan->recorders[queue].timeline, NULL);
    }
}

static Error refuse_if_broken(const VulkanDevice *vulkan)
{
    if (vulkan->broken)
        *vulkan->base.host->reason = vulkan->why_broken;
    return vulkan->broken;
}

/* A failure leaves the device idle for good, so that any object can be destroyed. */
static Error check_queued(VulkanDevice *vulkan, VkResult result, const char *function)
{
    vulkan->broken = vulkan_check(result, function, &vulkan->why_broken);
    if (vulkan->broken)
        drain(vulkan);
    return refuse_if_broken(vulkan);
}

/* Shows the host what those batches have downloaded. */
static Error retire_batches(VulkanDevice *vulkan, Recorder *recorder, uint64_t batches)
{
    Error error = OK;
    for (; !error && recorder->done < batches; recorder->done++) {
        Downloads *downloads = &recorder->downloads[recorder->done % BATCHES];
        if (downloads->count)
            error = check_queued(vulkan,
                                 vulkan->vk.InvalidateMappedMemoryRanges(
                                     vulkan->handle, downloads->count, downloads->ranges),
                                 "vkInvalidateMappedMemoryRanges");
        downloads->count = 0;
    }
    return error;
}

static Error wait_for_batches(VulkanDevice *vulkan, Recorder *recorder, uint64_t batches)
{
    if (vulkan->broken || batches <= recorder->done)
        return refuse_if_broken(vulkan);

    const VkSemaphoreWaitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &recorder->timeline,
        .pValues = &batches,
    };
    const Error error = check_queued(
        vulkan, vulkan->vk.WaitSemaphores(vulkan->handle, &info, UINT64_MAX), "vkWaitSemaphores");
    return error ? error : retire_batches(vulkan, recorder, batches);
}

Error vulkan_open_batch(VulkanDevice *vulkan, Queue queue)
{
    Recorder *recorder = &vulkan->recorders[queue];
    if (vulkan->broken || recorder->commands)
        return refuse_if_broken(vulkan);
    if (recorder->submitted >= BATCHES) {
        const Error error = wait_for_batches(vulkan, recorder, recorder->submitted - BATCHES + 1);
        if (error)
            return error;
    }

    const VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    recorder->commands = recorder->ring[recorder->submitted % BATCHES];
    return check_queued(vulkan, vulkan->vk.BeginCommandBuffer(recorder->commands, &info),
                        "vkBeginCommandBuffer");
}

Error vulkan_record(VulkanDevice *vulkan, Queue queue)
{
    Recorder *recorder = &vulkan->recorders[queue];
    const Error error = vulkan_open_batch(vulkan, queue);
    if (error)
        return error;

    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
    };
    if (queue == QUEUE_COMPUTE) { /* a copy engine may not even name this stage */
        stages |= VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
        barrier.srcAccessMask |= VK_ACCESS_SHADER_WRITE_BIT;
        barrier.dstAccessMask |= VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
    }
    vulkan->vk.CmdPipelineBarrier(recorder->commands, stages, stages, 0, 1, &barrier, 0, NULL, 0,
                                  NULL);
    return OK;
}

/* Waiting for a semaphore does not by itself show the device's writes to the host. */
static void publish_downloads(const VulkanDevice *vulkan, const Recorder *recorder)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT,
    };
    vulkan->vk.CmdPipelineBarrier(recorder->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                  VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static VkResult submit_batch(const VulkanDevice *vulkan, const Recorder *recorder)
{
    VkSemaphore timelines[QUEUES];
    uint64_t values[QUEUES];
    VkPipelineStageFlags stages[QUEUES];
    uint32_t waits = 0;
    for (int other = 0; other < QUEUES; other++) {
        if (recorder->waits >> other & 1) {
            timelines[waits] = vulkan->recorders[other].timeline;
            values[waits] = recorder->followed[other];
            stages[waits++] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        }
    }

    const uint64_t batches = recorder->submitted + 1;
    const VkTimelineSemaphoreSubmitInfo points = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = waits,
        .pWaitSemaphoreValues = values,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &batches,
    };
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .pNext = &points,
        .waitSemaphoreCount = waits,
        .pWaitSemaphores = timelines,
        .pWaitDstStageMask = stages,
        .commandBufferCount = 1,
        .pCommandBuffers = &recorder->commands,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &recorder->timeline,
    };
    return vulkan->vk.QueueSubmit(recorder->queue, 1, &info, VK_NULL_HANDLE);
}

Error vulkan_submit(VulkanDevice *vulkan, Queue queue)
{
    Recorder *recorder = &vulkan->recorders[queue];
    if (vulkan->broken || !recorder->commands)
        return refuse_if_broken(vulkan);
    if (recorder->downloads[recorder->submitted % BATCHES].count)
        publish_downloads(vulkan, recorder);

    const VkResult ended = vulkan->vk.EndCommandBuffer(recorder->commands);
    Error error;
    if ((error = check_queued(vulkan, ended, "vkEndCommandBuffer")) ||
        (error = check_queued(vulkan, submit_batch(vulkan, recorder), "vkQueueSubmit")))
        return error;

    recorder->submitted++;
    recorder->commands = NULL;
    recorder->waits = 0;
    recorder->launches = 0;
    recorder->effort = 0;
    return OK;
}

Error vulkan_signal(Device *device, Queue queue, Object object)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    Recorder *recorder = &vulkan->recorders[queue];
    Fence *fence = object;
    Error error;

    if (fence->timestamp && queue == QUEUE_COMPUTE) {
        if ((error = vulkan_open_batch(vulkan, queue)))
            return error;
        vulkan->vk.CmdResetQueryPool(recorder->commands, fence->timestamp, 0, 1);
        vulkan->vk.CmdWriteTimestamp(recorder->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                     fence->timestamp, 0);
    }
    if ((error = vulkan_submit(vulkan, queue)))
        return error;
    fence->queue = queue;
    fence->batches = recorder->submitted;
    return OK;
}

void vulkan_order_after(VulkanDevice *vulkan, Queue queue, const Fence *fence)
{
    Recorder *recorder = &vulkan->recorders[queue];
    if (fence->queue != queue && fence->batches > recorder->followed[fence->queue]) {
        recorder->followed[fence->queue] = fence->batches;
        recorder->waits |= 1u << fence->queue;
    }
}

/* Opens a batch, so that the next signal covers the wait even if no work comes between. */
Error vulkan_follow(Device *device, Queue queue, Object object)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    Recorder *recorder = &vulkan->recorders[queue];
    vulkan_order_after(vulkan, queue, object);
    return recorder->waits ? vulkan_open_batch(vulkan, queue) : OK;
}

/* The fence also stands for what its queue has followed. */
Error vulkan_wait(Device *device, Object object)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    const Fence *fence = object;
    Error error = wait_for_batches(vulkan, &vulkan->recorders[fence->queue], fence->batches);
    for (Recorder *other = vulkan->recorders; !error && other < vulkan->recorders + QUEUES;
         other++) {
        uint64_t done = 0;
        if (other->done < other->submitted &&
            !(error = check_queued(
                  vulkan,
                  vulkan->vk.GetSemaphoreCounterValue(vulkan->handle, other->timeline, &done),
                  "vkGetSemaphoreCounterValue")))
            /* A lost device may give any number. */
            error =
                retire_batches(vulkan, other, done < other->submitted ? done : other->submitted);
    }
    return error;
}

Error vulkan_finish(Device *device)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    Error error = OK;
    for (int queue = 0; queue < QUEUES && !error; queue++) {
        Recorder *recorder = &vulkan->recorders[queue];
        if (!(error = vulkan_submit(vulkan, queue)))
            error = wait_for_batches(vulkan, recorder, recorder->submitted);
    }
    return error;
}

static Error read_timestamp(VulkanDevice *vulkan, const Fence *fence, uint64_t *ticks)
{
    if (!fence->timestamp)
        return error_because(ERROR_DEVICE, vulkan->base.host->reason, "the device has no clock");
    return VULKAN_CALL(vulkan, GetQueryPoolResults, fence->timestamp, 0, 1, sizeof(*ticks), ticks,
                       sizeof(*ticks), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

Error vulkan_elapsed(Device *device, Object first, Object second, double *seconds)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    uint64_t start = 0, end = 0;
    Error error;
    if ((error = refuse_if_broken(vulkan)) || (error = read_timestamp(vulkan, first, &start)) ||
        (error = read_timestamp(vulkan, second, &end)))
        return error;

    /* The clock may have as few as 36 bits, and wrap. */
    const Hardware *hardware = &vulkan->hardware;
    const int bits = hardware->families[vulkan->places[QUEUE_COMPUTE].family].timestampValidBits;
    const uint64_t ticks = (end - start) & UINT64_MAX >> (64 - bits);
    *seconds = 1e-9 * hardware->properties.limits.timestampPeriod * (double)ticks;
    return OK;
}
