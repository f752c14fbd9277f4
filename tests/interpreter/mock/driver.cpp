/*
 * The driver's calls. Work is done at once, so streams and events have nothing to do. To add a
 * call, define it as cuda.h declares it; the header supplies the _v2 suffixes.
 */
#include <cuda.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>

#include "machine.h"

#define LOCK const std::lock_guard<std::mutex> lock(device_mutex)

static std::mutex device_mutex;
static thread_local CUcontext current_context;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        fail("%s is not set: run this through `emulate`", name);
    return value;
}

static int architecture()
{
    return atoi(setting("EMULATE_ARCH"));
}

template <typename Type, typename Value> static CUresult answer(Type *result, Value value)
{
    *result = (Type)value;
    return CUDA_SUCCESS;
}

/* ---- Devices and contexts ---- */

CUresult cuInit(unsigned)
{
    return CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int *version)
{
    return answer(version, CUDA_VERSION);
}
CUresult cuDeviceGetCount(int *count)
{
    return answer(count, 1);
}
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice)
{
    return answer(bytes, u64(8) << 30);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice)
{
    return answer(context, 8);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice)
{
    return CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext *context)
{
    return answer(context, current_context);
}
CUresult cuCtxSetCurrent(CUcontext context)
{
    return answer(&current_context, context);
}
CUresult cuCtxSynchronize()
{
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index)
{
    return index ? CUDA_ERROR_INVALID_DEVICE : answer(device, 0);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice)
{
    snprintf(name, size, "SASS emulator sm_%d", architecture());
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice)
{
    const int arch = architecture();
    const std::map<int, int> values = {
        {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, CU_COMPUTEMODE_DEFAULT},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, arch / 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, arch % 10},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, arch == 90 ? 132 : 28}, /* H100, RTX 3060 */
    };
    if (!values.count(attribute))
        fail("unknown device attribute %d: add it to mock/driver.cpp", attribute);
    return answer(value, values.at(attribute));
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    if (error == CUDA_ERROR_NOT_FOUND)
        return answer(name, "CUDA_ERROR_NOT_FOUND");
    return CUDA_ERROR_INVALID_VALUE;
}

/* ---- Modules and launches ---- */

/* It runs the listing, so the image must be the fatbin that the listing was made from. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    LOCK;
    const char *path = setting("EMULATE_FATBIN"), *next = (const char *)image;
    std::ifstream fatbin(path, std::ios::binary);
    for (char byte; fatbin.get(byte);)
        if (byte != *next++)
            fail("the program's kernels are not those of %s: rebuild it", path);
    return answer(module, load_listing(setting("EMULATE_LISTING")));
}

CUresult cuModuleUnload(CUmodule handle)
{
    LOCK;
    write_counts();
    for (u64 block : ((Module *)handle)->blocks)
        release(block);
    delete (Module *)handle;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    auto &kernels = ((Module *)module)->kernels;
    return kernels.count(name) ? answer(function, &kernels.at(name)) : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    const auto &variables = ((Module *)module)->variables;
    if (!variables.count(name))
        return CUDA_ERROR_NOT_FOUND;
    if (size)
        *size = variables.at(name).size;
    return address ? answer(address, variables.at(name).start) : CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        ((Kernel *)function)->max_dynamic_shared = value;
    return CUDA_SUCCESS;
}

static std::vector<u8> gather_arguments(const Kernel &kernel, void **list, void **extra)
{
    std::vector<u8> bytes(kernel.arguments.size);
    if (list) {
        for (const Span &parameter : kernel.parameters)
            memcpy(&bytes[parameter.start], *list++, parameter.size);
        return bytes;
    }
    const u8 *buffer = nullptr;
    size_t size = 0;
    for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = (const u8 *)extra[1];
        else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = *(const size_t *)extra[1];
    }
    if (size != bytes.size() || (size && !buffer))
        fail("%s takes %zu bytes of arguments, not %zu", kernel.name.c_str(), bytes.size(), size);
    return {buffer, buffer + size};
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned x,
                        unsigned y, unsigned z, unsigned shared, CUstream, void **list,
                        void **extra)
{
    LOCK;
    Kernel &kernel = *(Kernel *)function;
    const u64 threads = u64(x) * y * z;
    if (!threads || threads > kernel.max_threads || !gx || gy - 1 >= 65535 || gz - 1 >= 65535 ||
        shared > kernel.max_dynamic_shared)
        fail("%s cannot be launched as %u x %u x %u groups of %u threads and %u dynamic bytes",
             kernel.name.c_str(), gx, gy, gz, u32(threads), shared);
    run({&kernel, {gx, gy, gz}, {x, y, z}, shared, gather_arguments(kernel, list, extra)});
    return CUDA_SUCCESS;
}

/* ---- Streams and events ---- */

CUresult cuStreamCreate(CUstream *stream, unsigned)
{
    return answer(stream, 8);
}
CUresult cuStreamDestroy(CUstream)
{
    return CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream)
{
    return CUDA_SUCCESS;
}
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned)
{
    return CUDA_SUCCESS;
}
CUresult cuEventCreate(CUevent *event, unsigned)
{
    return answer(event, 8);
}
CUresult cuEventDestroy(CUevent)
{
    return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent, CUstream)
{
    return CUDA_SUCCESS;
}
CUresult cuEventSynchronize(CUevent)
{
    return CUDA_SUCCESS;
}

/* Without its suffix, as the project loads it. */
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *milliseconds, CUevent, CUevent)
{
    return answer(milliseconds, 0);
}

/* ---- Memory ---- */

static std::map<void *, u64> pinned; /* with its device address */

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    LOCK;
    return size ? answer(address, allocate(size)) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree(CUdeviceptr address)
{
    LOCK;
    release(address);
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **memory, size_t size, unsigned)
{
    LOCK;
    if (posix_memalign(memory, 4096, size))
        return CUDA_ERROR_OUT_OF_MEMORY;
    pinned[*memory] = allocate(size, (u8 *)*memory);
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *memory, unsigned)
{
    LOCK;
    return pinned.count(memory) ? answer(address, pinned[memory]) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeHost(void *memory)
{
    LOCK;
    release(pinned[memory]);
    pinned.erase(memory);
    free(memory);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t count, CUstream)
{
    LOCK;
    memset(device_bytes(to, count), byte, count);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t count, CUstream)
{
    LOCK;
    std::fill_n((u32 *)device_bytes(to, 4 * count), count, word);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream)
{
    LOCK;
    memcpy(device_bytes(to, size), from, size);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream)
{
    LOCK;
    memcpy(to, device_bytes(from, size), size);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream)
{
    LOCK;
    memmove(device_bytes(to, size), device_bytes(from, size), size);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size)
{
    return cuMemcpyHtoDAsync(to, from, size, nullptr);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size)
{
    return cuMemcpyDtoHAsync(to, from, size, nullptr);
}
