/* Turns the embedded SPIR-V into pipelines, which all have one layout. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/cache.h"
#include "backends/vulkan/device.h"
#include "base/common.h"

typedef struct Shader {
    const unsigned char *code;
    const size_t *size;
} Shader;

/* compile-kernels defines these. */
#define DECLARE_SHADERS(name, ...)                                                                 \
    extern const unsigned char spirv_##name##_plain[], spirv_##name##_rich[];                      \
    extern const size_t spirv_##name##_plain_size, spirv_##name##_rich_size;
GPU_KERNEL_LIST(DECLARE_SHADERS)

static const Shader *shader_of(const VulkanDevice *vulkan, Kernel kernel)
{
    /* clang-format off */
#define SHADER(symbol)      {symbol, &symbol##_size}
#define VARIANTS(name, ...) {SHADER(spirv_##name##_plain), SHADER(spirv_##name##_rich)},
    /* clang-format on */
    static const Shader shaders[GPU_KERNELS][2] = {GPU_KERNEL_LIST(VARIANTS)};
    return &shaders[kernel][vulkan_runs_rich_kernels(&vulkan->hardware)];
}

/* The shaders are part of it, or the file would keep the pipelines of every version. */
static uint64_t cache_key(const VulkanDevice *vulkan)
{
    const VkPhysicalDeviceProperties *properties = &vulkan->hardware.properties;
    uint64_t key =
        cache_checksum(properties->driverVersion, properties->pipelineCacheUUID, VK_UUID_SIZE);
    for (Kernel kernel = 0; kernel < GPU_KERNELS; kernel++)
        key =
            cache_checksum(key, shader_of(vulkan, kernel)->code, *shader_of(vulkan, kernel)->size);
    return key;
}

/* The cache only saves time, so its failures are no errors, and leave host->reason alone. */
static void open_cache(VulkanDevice *vulkan)
{
    const Host *host = vulkan->base.host;
    const VkPhysicalDeviceProperties *properties = &vulkan->hardware.properties;
    PipelineCache *cache = &vulkan->cache;
    if (!host->cache_folder ||
        (size_t)snprintf(cache->path, sizeof(cache->path), "%s/vulkan-%04x-%04x",
                         host->cache_folder, properties->vendorID,
                         properties->deviceID) >= sizeof(cache->path))
        return;

    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    cache->key = cache_key(vulkan);
    void *data = cache_read(cache->path, cache->key, &info.initialDataSize);
    info.pInitialData = data;
    cache->on_disk = cache_checksum(cache->key, data, info.initialDataSize);
    log_line(&host->log, LOG_DEBUG, "vulkan: %zu bytes of pipelines in %s", info.initialDataSize,
             cache->path);
    if (vulkan->vk.CreatePipelineCache(vulkan->handle, &info, NULL, &cache->handle) != VK_SUCCESS)
        cache->handle = VK_NULL_HANDLE;
    free(data);
}

static void save_cache(const VulkanDevice *vulkan)
{
    const PipelineCache *cache = &vulkan->cache;
    const PFN_vkGetPipelineCacheData get_data = vulkan->vk.GetPipelineCacheData;
    size_t size;
    if (get_data(vulkan->handle, cache->handle, &size, NULL) != VK_SUCCESS || !size)
        return;

    void *data = calloc(size, 1); /* a driver may skip padding, which the checksum covers */
    if (data && get_data(vulkan->handle, cache->handle, &size, data) == VK_SUCCESS &&
        cache_checksum(cache->key, data, size) != cache->on_disk &&
        !cache_write(cache->path, cache->key, data, size))
        log_line(&vulkan->base.host->log, LOG_DEBUG, "vulkan: cannot write %s: %s", cache->path,
                 strerror(errno));
    free(data);
}

static Error create_layouts(VulkanDevice *vulkan)
{
    VkDescriptorSetLayoutBinding bindings[KERNEL_BUFFERS];
    for (int i = 0; i < KERNEL_BUFFERS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){
            .binding = i,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .descriptorCount = 1,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        };
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = KERNEL_BUFFERS,
        .pBindings = bindings,
    };
    const Error error = VULKAN_CREATE(vulkan, DescriptorSetLayout, &set, &vulkan->set_layout);
    if (error)
        return error;

    const VkPushConstantRange params = {
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        .size = (1 + KERNEL_PARAMS) * sizeof(int32_t),
    };
    const VkPipelineLayoutCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &vulkan->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &params,
    };
    return VULKAN_CREATE(vulkan, PipelineLayout, &pipeline, &vulkan->pipeline_layout);
}

/* One for every launch that can be in flight. */
static Error create_sets(VulkanDevice *vulkan)
{
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, SETS * KERNEL_BUFFERS};
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = SETS,
        .poolSizeCount = 1,
        .pPoolSizes = &size,
    };
    const Error error = VULKAN_CREATE(vulkan, DescriptorPool, &pool, &vulkan->set_pool);
    if (error)
        return error;

    VkDescriptorSetLayout layouts[SETS];
    for (int i = 0; i < SETS; i++)
        layouts[i] = vulkan->set_layout;
    const VkDescriptorSetAllocateInfo sets = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = vulkan->set_pool,
        .descriptorSetCount = SETS,
        .pSetLayouts = layouts,
    };
    return VULKAN_CALL(vulkan, AllocateDescriptorSets, &sets, vulkan->sets);
}

Error vulkan_pipelines_open(VulkanDevice *vulkan)
{
    Error error;
    if (!(error = create_layouts(vulkan)) && !(error = create_sets(vulkan)))
        open_cache(vulkan);
    return error;
}

void vulkan_pipelines_close(VulkanDevice *vulkan)
{
    const Loader *vk = &vulkan->vk;
    if (vulkan->cache.handle && !vulkan->broken)
        save_cache(vulkan);
    for (int kernel = 0; kernel < GPU_KERNELS; kernel++)
        vk->DestroyPipeline(vulkan->handle, vulkan->pipelines[kernel], NULL);
    vk->DestroyPipelineCache(vulkan->handle, vulkan->cache.handle, NULL);
    vk->DestroyDescriptorPool(vulkan->handle, vulkan->set_pool, NULL);
    vk->DestroyPipelineLayout(vulkan->handle, vulkan->pipeline_layout, NULL);
    vk->DestroyDescriptorSetLayout(vulkan->handle, vulkan->set_layout, NULL);
}

Error vulkan_prepare(Device *device, Kernel kernel)
{
    VulkanDevice *vulkan = (VulkanDevice *)device;
    VkPipeline *pipeline = &vulkan->pipelines[kernel];
    if (*pipeline)
        return OK;

    const Shader *shader = shader_of(vulkan, kernel);
    const VkShaderModuleCreateInfo source = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = *shader->size,
        .pCode = (const void *)shader->code,
    };
    VkShaderModule module;
    Error error = VULKAN_CREATE(vulkan, ShaderModule, &source, &module);
    if (error)
        return error;

    const VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .module = module,
        .pName = "main",
    };
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage,
        .layout = vulkan->pipeline_layout,
    };
    /* Unlike the other creators, this one sets the handle to null if it fails. */
    error =
        VULKAN_CALL(vulkan, CreateComputePipelines, vulkan->cache.handle, 1, &info, NULL, pipeline);
    vulkan->vk.DestroyShaderModule(vulkan->handle, module, NULL);
    return error;
}
