#include "tests/vulkan/shim.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/vulkan/loader.h"
#include "base/common.h"
#include "config.h"
#include "tests/vulkan/copy_engine.h"

#ifdef WITHOUT_ENTRY_POINT
#define vkGetInstanceProcAddr vkMisnamed
#endif
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name);

typedef const VkAllocationCallbacks *Allocator;

ShimState shim_state = {.failure = VK_ERROR_DEVICE_LOST};

static PFN_vkGetInstanceProcAddr find_real;
static Loader real;

__attribute__((constructor)) static void read_failing_call(void)
{
    const char *number = getenv("AVD_STANDIN_FAIL_CALL");
    if (number)
        shim_state.failing_call = strtol(number, NULL, 10);
}

static bool has_fault(const char *name)
{
    const char *fault = getenv("AVD_STANDIN_FAULT");
    return fault && !strcmp(fault, name);
}

static void misbehave_at_start(void)
{
    if (has_fault("crash") && signal(SIGSEGV, SIG_DFL) != SIG_ERR) /* not a sanitizer's handler */
        (void)raise(SIGSEGV);
    if (has_fault("abort"))
        abort();
    if (has_fault("exit"))
        exit(EXIT_SUCCESS);
    while (has_fault("hang"))
        pause();
    if (has_fault("print") && (puts("the Vulkan shim says hello") < 0 || fflush(stdout)))
        abort();
}

static bool fails(const char *function)
{
    if (++shim_state.calls != shim_state.failing_call)
        return false;
    shim_state.failed = function;
    return true;
}

/* What a failed call leaves in its output is undefined, so the caller must not destroy it. */
static VkResult fail_with_junk(void *output, size_t size)
{
    memset(output, 0x5a, size);
    return shim_state.failure;
}

static VkResult count_created(VkResult result)
{
    shim_state.created += result == VK_SUCCESS;
    shim_state.live += result == VK_SUCCESS;
    return result;
}

#define FALLIBLE(name, parameters, ...)                                                            \
    static VkResult name parameters                                                                \
    {                                                                                              \
        return fails("vk" #name) ? shim_state.failure : real.name(__VA_ARGS__);                    \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define CREATOR(name, Parent, Info, Type)                                                          \
    static VkResult name(Parent parent, const Info *info, Allocator allocator, Type *made)         \
    {                                                                                              \
        return fails("vk" #name) ? fail_with_junk(made, sizeof(*made))                             \
                                 : count_created(real.name(parent, info, allocator, made));        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define DESTROYER(name, Type)                                                                      \
    static void name(VkDevice device, Type object, Allocator allocator)                            \
    {                                                                                              \
        shim_state.live -= object != VK_NULL_HANDLE;                                               \
        real.name(device, object, allocator);                                                      \
    }

#define COUNTED(type)                                                                              \
    CREATOR(Create##type, VkDevice, Vk##type##CreateInfo, Vk##type)                                \
    DESTROYER(Destroy##type, Vk##type)

/* clang-format off */
COUNTED(Buffer)
COUNTED(CommandPool)
COUNTED(DescriptorPool)
COUNTED(DescriptorSetLayout)
COUNTED(PipelineLayout)
COUNTED(QueryPool)
COUNTED(Semaphore)
CREATOR(CreateDevice, VkPhysicalDevice, VkDeviceCreateInfo, VkDevice)
DESTROYER(DestroyPipeline, VkPipeline)
DESTROYER(DestroyPipelineCache, VkPipelineCache)
DESTROYER(DestroyShaderModule, VkShaderModule)

FALLIBLE(AllocateCommandBuffers,
         (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *made),
         device, info, made)
FALLIBLE(AllocateDescriptorSets,
         (VkDevice device, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *made),
         device, info, made)
FALLIBLE(BeginCommandBuffer, (VkCommandBuffer commands, const VkCommandBufferBeginInfo *info),
         commands, info)
FALLIBLE(BindBufferMemory,
         (VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset),
         device, buffer, memory, offset)
FALLIBLE(DeviceWaitIdle, (VkDevice device), device)
FALLIBLE(EndCommandBuffer, (VkCommandBuffer commands), commands)
FALLIBLE(GetPipelineCacheData, (VkDevice device, VkPipelineCache cache, size_t *size, void *data),
         device, cache, size, data)
FALLIBLE(GetQueryPoolResults,
         (VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
          void *data, VkDeviceSize stride, VkQueryResultFlags flags),
         device, pool, first, count, size, data, stride, flags)
FALLIBLE(GetSemaphoreCounterValue, (VkDevice device, VkSemaphore semaphore, uint64_t *value),
         device, semaphore, value)
FALLIBLE(WaitSemaphores, (VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout),
         device, info, timeout)
/* clang-format on */

typedef struct Allocation {
    VkDeviceMemory memory; /* null if it is free */
    size_t size;
    char *mapped, *cached;
} Allocation;

static Allocation *allocation_of(VkDeviceMemory memory)
{
    static Allocation allocations[4096];
    for (int i = 0; i < COUNT_OF(allocations); i++)
        if (allocations[i].memory == memory)
            return &allocations[i];
    abort();
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               Allocator allocator, VkDeviceMemory *made)
{
    if (fails("vkAllocateMemory"))
        return fail_with_junk(made, sizeof(*made));
    const VkResult result = count_created(real.AllocateMemory(device, info, allocator, made));
    if (result == VK_SUCCESS)
        *allocation_of(VK_NULL_HANDLE) = (Allocation){*made, .size = info->allocationSize};
    return result;
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory, Allocator allocator)
{
    Allocation *allocation = allocation_of(memory);
    free(allocation->cached);
    *allocation = (Allocation){0};
    shim_state.live -= memory != VK_NULL_HANDLE;
    real.FreeMemory(device, memory, allocator);
}

static VkResult MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                          VkDeviceSize size, VkMemoryMapFlags flags, void **mapped)
{
    if (fails("vkMapMemory"))
        return shim_state.failure;
    Allocation *allocation = allocation_of(memory);
    const VkResult result = real.MapMemory(device, memory, offset, size, flags, mapped);
    allocation->mapped = *mapped;
    if (result != VK_SUCCESS || offset || posix_memalign(mapped, 64, allocation->size))
        abort();
    allocation->cached = memset(*mapped, 0xa7, allocation->size);
    return VK_SUCCESS;
}

static void exchange(uint32_t count, const VkMappedMemoryRange *ranges, bool flush)
{
    for (const VkMappedMemoryRange *range = ranges; range < ranges + count; range++) {
        const Allocation *allocation = allocation_of(range->memory);
        char *mapped = allocation->mapped + range->offset;
        char *cached = allocation->cached + range->offset;
        memcpy(flush ? mapped : cached, flush ? cached : mapped, range->size);
    }
}

static VkResult FlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                        const VkMappedMemoryRange *ranges)
{
    if (fails("vkFlushMappedMemoryRanges"))
        return shim_state.failure;
    exchange(count, ranges, true);
    return real.FlushMappedMemoryRanges(device, count, ranges);
}

static VkResult InvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                             const VkMappedMemoryRange *ranges)
{
    if (fails("vkInvalidateMappedMemoryRanges"))
        return shim_state.failure;
    exchange(count, ranges, false);
    return real.InvalidateMappedMemoryRanges(device, count, ranges);
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    if ((shim_state.groups += x) > shim_state.most_groups)
        shim_state.most_groups = shim_state.groups;
    real.CmdDispatch(commands, x, y, z);
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, Allocator allocator,
                               VkInstance *made)
{
    misbehave_at_start();
    if (fails("vkCreateInstance"))
        return fail_with_junk(made, sizeof(*made));
    const PFN_vkCreateInstance create = (PFN_vkCreateInstance)find_real(NULL, "vkCreateInstance");
    const VkResult result = create(info, allocator, made);
    if (result == VK_SUCCESS) {
        shim_state.instances++;
#define FIND(name) real.name = (PFN_vk##name)find_real(*made, "vk" #name);
        VULKAN_FUNCTIONS(FIND)
        if (shim_state.copy_engine)
            pretend_copy_engine(&real);
    }
    return result;
}

static void DestroyInstance(VkInstance instance, Allocator allocator)
{
    shim_state.instances -= instance != NULL;
    real.DestroyInstance(instance, allocator);
}

static void DestroyDevice(VkDevice device, Allocator allocator)
{
    shim_state.live -= device != NULL;
    real.DestroyDevice(device, allocator);
}

static VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t *count,
                                         VkPhysicalDevice *devices)
{
    if (fails("vkEnumeratePhysicalDevices"))
        return shim_state.failure;
    if (!has_fault("no-device"))
        return real.EnumeratePhysicalDevices(instance, count, devices);
    *count = 0;
    return VK_SUCCESS;
}

static VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                                    Allocator allocator, VkPipelineCache *made)
{
    shim_state.cache_size = info->initialDataSize;
    if (fails("vkCreatePipelineCache"))
        return fail_with_junk(made, sizeof(*made));
    return count_created(real.CreatePipelineCache(device, info, allocator, made));
}

/* clang-format off */
static const uint32_t empty_kernel[] = {
    0x07230203, 0x00010000, 0, 5, 0,        /* SPIR-V 1.0, with names below 5 */
    2 << 16 | 17, 1,                        /* Capability Shader */
    3 << 16 | 14, 0, 1,                     /* MemoryModel Logical GLSL450 */
    5 << 16 | 15, 5, 1, 0x6e69616d, 0,      /* EntryPoint GLCompute %1 "main" */
    6 << 16 | 16, 1, 17, 1, 1, 1,           /* ExecutionMode %1 LocalSize 1 1 1 */
    2 << 16 | 19, 2,                        /* %2 = TypeVoid */
    3 << 16 | 33, 3, 2,                     /* %3 = TypeFunction %2 */
    5 << 16 | 54, 2, 1, 0, 3,               /* %1 = Function %2 None %3 */
    2 << 16 | 248, 4,                       /* %4 = Label */
    1 << 16 | 253,                          /* Return */
    1 << 16 | 56,                           /* FunctionEnd */
};
/* clang-format on */

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                   Allocator allocator, VkShaderModule *made)
{
    if (fails("vkCreateShaderModule"))
        return fail_with_junk(made, sizeof(*made));
    VkShaderModuleCreateInfo chosen = *info;
    if (shim_state.empty_kernels || has_fault("wrong")) {
        chosen.pCode = empty_kernel;
        chosen.codeSize = sizeof(empty_kernel);
    }
    return count_created(real.CreateShaderModule(device, &chosen, allocator, made));
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       Allocator allocator, VkPipeline *made)
{
    if (count != 1)
        abort();
    *made = VK_NULL_HANDLE;
    if (fails("vkCreateComputePipelines"))
        return shim_state.failure;
    return count_created(real.CreateComputePipelines(device, cache, 1, infos, allocator, made));
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    shim_state.submissions++;
    shim_state.groups = 0;
    if (fails("vkQueueSubmit"))
        return shim_state.failure;
    return real.QueueSubmit(queue, count, infos, fence);
}

static void CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                               VkPipelineStageFlags after, VkDependencyFlags flags,
                               uint32_t memory_count, const VkMemoryBarrier *memory,
                               uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                               uint32_t image_count, const VkImageMemoryBarrier *images)
{
    if (!has_fault("no-barriers"))
        real.CmdPipelineBarrier(commands, before, after, flags, memory_count, memory, buffer_count,
                                buffers, image_count, images);
}

static bool load_real(void)
{
    void *loader = dlopen(REAL_VULKAN_LOADER, RTLD_NOW | RTLD_LOCAL);
    void *entry = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    memcpy(&find_real, &entry, sizeof(entry));
    return entry;
}

/* Going by the back end's own lists, the shim does not compile while it misses a function. */
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
    (void)instance;
    if (!find_real && !load_real())
        return NULL;
#define INTERCEPT(function)                                                                        \
    if (!strcmp(name, "vk" #function))                                                             \
        return (PFN_vkVoidFunction)(PFN_vk##function){function};
    VULKAN_FALLIBLE_FUNCTIONS(INTERCEPT)
    VULKAN_RELEASING_FUNCTIONS(INTERCEPT)
    INTERCEPT(CreateInstance)
    INTERCEPT(CmdDispatch)
    INTERCEPT(CmdPipelineBarrier)
#define FORWARD(function)                                                                          \
    if (!strcmp(name, "vk" #function))                                                             \
        return (PFN_vkVoidFunction)real.function;
    VULKAN_FUNCTIONS(FORWARD)
    return NULL;
}
