/* An open Vulkan device, as the files of this folder share it. */
#ifndef BACKENDS_VULKAN_DEVICE_H
#define BACKENDS_VULKAN_DEVICE_H

#include <limits.h>

#include "backends/gpu/device.h"
#include "backends/vulkan/hardware.h"
#include "backends/vulkan/loader.h"

#define BATCHES         32 /* of a queue in flight, before the host waits for the oldest */
#define BATCH_LAUNCHES  32
#define SETS            (BATCHES * BATCH_LAUNCHES)
#define BATCH_DOWNLOADS 8
/* Drivers reset a device that spends 2 s on one batch. This many instructions of single threads
 * take about a tenth of that on the slowest integrated GPUs. */
#define BATCH_EFFORT ((int64_t)1 << 33)

/* A buffer, or pinned memory. */
typedef struct Storage {
    VkDeviceMemory memory;
    VkDeviceSize allocated;
    VkBuffer buffer;
} Storage;

/* What a batch copies to the host, whose caches may hold older contents. */
typedef struct Downloads {
    uint32_t count;
    VkMappedMemoryRange ranges[BATCH_DOWNLOADS];
} Downloads;

typedef struct Fence {
    Queue queue;
    uint64_t batches;      /* stands for the first so many of that queue */
    VkQueryPool timestamp; /* if it is timed and the device has a clock */
} Fence;

/* A Queue. Its work is recorded into a ring of batches, and a timeline counts those done. */
typedef struct Recorder {
    VkQueue queue; /* other recorders may share it */
    VkSemaphore timeline;
    VkCommandPool pool;
    VkCommandBuffer ring[BATCHES];
    Downloads downloads[BATCHES];
    uint64_t submitted;
    uint64_t done;             /* as far as the host knows */
    uint64_t followed[QUEUES]; /* batches of other recorders that new work comes after */

    /* The open batch. */
    VkCommandBuffer commands; /* NULL if there is none */
    unsigned waits;           /* a bit for each recorder whose `followed` it is the first to need */
    int launches;
    int64_t effort;
} Recorder;

typedef struct PipelineCache {
    VkPipelineCache handle; /* null if there is none */
    uint64_t key;
    uint64_t on_disk; /* checksum of what was read */
    char path[PATH_MAX];
} PipelineCache;

typedef struct VulkanDevice {
    Device base;
    Loader vk;
    Hardware hardware;
    VkDevice handle;
    QueuePlace places[QUEUES];
    Recorder recorders[QUEUES];
    Error broken; /* once queued work has been lost, no more is taken */
    Reason why_broken;

    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet sets[SETS];
    VkPipeline pipelines[GPU_KERNELS];
    PipelineCache cache;

    /* For empty slots. A recycled set could otherwise name a destroyed buffer, and some drivers
     * look at all of a set. */
    Object spare_buffer;
} VulkanDevice;

/* Calls a function that takes the VkDevice first, and gives an Error. */
#define VULKAN_CALL(vulkan, function, ...)                                                         \
    vulkan_check((vulkan)->vk.function((vulkan)->handle, __VA_ARGS__), "vk" #function,             \
                 (vulkan)->base.host->reason)

/* Calls vkCreate<type>(). A failure leaves *made undefined, so this makes it null. */
#define VULKAN_CREATE(vulkan, type, info, made)                                                    \
    vulkan_check_created(vulkan, (vulkan)->vk.Create##type((vulkan)->handle, info, NULL, made),    \
                         "vkCreate" #type, made)
Error vulkan_check_created(const VulkanDevice *vulkan, VkResult result, const char *function,
                           void *made);

/* queues.c. Each close function here also cleans up after its open function has failed. */
Error vulkan_queues_open(VulkanDevice *vulkan);
void vulkan_queues_close(VulkanDevice *vulkan);
/* Opens a batch if need be. The next command in its `commands` comes after all earlier ones. */
Error vulkan_record(VulkanDevice *vulkan, Queue queue);
Error vulkan_open_batch(VulkanDevice *vulkan, Queue queue); /* the same, without the barrier */
Error vulkan_submit(VulkanDevice *vulkan, Queue queue);
/* All of the next batch to be submitted waits, which costs less than splitting an open one. */
void vulkan_order_after(VulkanDevice *vulkan, Queue queue, const Fence *fence);
Error vulkan_signal(Device *device, Queue queue, Object object);
Error vulkan_follow(Device *device, Queue queue, Object object);
Error vulkan_wait(Device *device, Object object);
Error vulkan_finish(Device *device);
Error vulkan_elapsed(Device *device, Object first, Object second, double *seconds);

/* objects.c */
Error vulkan_create(Device *device, const ObjectSpec *spec, Object *object, void **mapped);
void vulkan_destroy(Device *device, ObjectKind kind, Object object);

/* pipelines.c */
Error vulkan_pipelines_open(VulkanDevice *vulkan);
void vulkan_pipelines_close(VulkanDevice *vulkan);
Error vulkan_prepare(Device *device, Kernel kernel);

/* commands.c */
Error vulkan_copy(Device *device, Queue queue, const Copy *copy);
Error vulkan_clear(Device *device, Object buffer, size_t size);
Error vulkan_launch(Device *device, const Launch *launch);

#endif
