/* The GPU back ends differ only in their DeviceApi. */
#include <stdlib.h>

#include "backends/gpu/engine.h"
#include "config.h"

#if defined(HAVE_CUDA) || defined(HAVE_ROCM) || defined(HAVE_VULKAN)

static Error list_processors(const Backend *backend, ProcessorList *list, const Host *host)
{
    return backend->api->list(list, host);
}

static Error open_processor(const Backend *backend, Processor **result, const Host *host, int index)
{
    GpuProcessor *processor = malloc(sizeof(*processor));
    if (!processor)
        return ERROR_MEMORY;
    processor->base = (Processor){backend, host, GPU_LAG};
    const Error error = gpu_open(&processor->gpu, backend->api, host, index);
    if (error)
        free(processor);
    else
        *result = &processor->base;
    return error;
}

static void close_processor(Processor *processor)
{
    gpu_close(&((GpuProcessor *)processor)->gpu);
    free(processor);
}

#endif

#define BUILT_WITH(device_api)                                                                     \
    .api = &(device_api), .list = list_processors, .open = open_processor,                         \
    .close = close_processor, .compile = gpu_engine_compile, .release = gpu_engine_release,        \
    .restart = gpu_engine_restart, .picture = gpu_engine_picture, .run = gpu_engine_run,           \
    .wait = gpu_engine_wait, .read_vectors = gpu_engine_read_vectors

const Backend backend_cuda = {
    .name = "cuda",
#ifdef HAVE_CUDA
    BUILT_WITH(device_api_cuda),
#endif
};

const Backend backend_rocm = {
    .name = "rocm",
#ifdef HAVE_ROCM
    BUILT_WITH(device_api_rocm),
#endif
};

const Backend backend_vulkan = {
    .name = "vulkan",
#ifdef HAVE_VULKAN
    BUILT_WITH(device_api_vulkan),
#endif
};
