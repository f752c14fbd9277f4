#include "backends/gpu/gpu.h"

#include <stdlib.h>
#include <string.h>

typedef struct GpuObject {
    Object object;
    ObjectSpec spec;
    uint32_t generation; /* changes when the handle is released */
    bool live;
    bool signalled; /* of a fence */
} GpuObject;

/* The number of the device that this thread has entered last. */
static _Thread_local uint32_t current;

static Error refuse(const Gpu *gpu, Error error, const char *why)
{
    return error_because(error, gpu->device->host->reason, "%s", why);
}

static Error check_device(const Gpu *gpu)
{
    if (!gpu->device)
        return ERROR_HANDLE;
    /* The reason is not for this thread to write. */
    return current == gpu->number ? OK : ERROR_THREAD;
}

static bool is_live(const Gpu *gpu, Handle handle)
{
    return handle.index < gpu->capacity && gpu->objects[handle.index].live &&
           gpu->objects[handle.index].generation == handle.generation;
}

/* Does nothing if *error is set already, so that a run of look-ups needs one check. */
static GpuObject *look_up(const Gpu *gpu, Handle handle, unsigned kinds, Error *error)
{
    if (*error || (*error = check_device(gpu)))
        return NULL;
    if (handle.device != gpu->number)
        *error = refuse(gpu, ERROR_HANDLE, error_string(ERROR_HANDLE));
    else if (!is_live(gpu, handle))
        *error = refuse(gpu, ERROR_HANDLE, "a handle has been released");
    else if (!(kinds >> gpu->objects[handle.index].spec.kind & 1))
        *error = refuse(gpu, ERROR_ARGUMENT, "a handle is of the wrong kind");
    return *error ? NULL : &gpu->objects[handle.index];
}

Error gpu_open(Gpu *gpu, const DeviceApi *api, const Host *host, int index)
{
    static atomic_uint opened;
    Device *device;
    *gpu = (Gpu){0};
    const Error error = api->open(&device, host, index);
    if (!error)
        *gpu = (Gpu){.api = api, .device = device, .number = ++opened};
    return error;
}

Error gpu_enter(Gpu *gpu)
{
    const void *user = NULL;
    if (!gpu->device)
        return ERROR_HANDLE;
    const bool outside = atomic_compare_exchange_strong(&gpu->user, &user, &current);
    if (!outside && user != &current)
        return ERROR_THREAD;
    if (!outside)
        gpu->api->leave(gpu->device);
    current = gpu->number;
    return gpu->api->enter(gpu->device);
}

void gpu_leave(Gpu *gpu)
{
    if (gpu->user != &current)
        return;
    gpu->api->leave(gpu->device);
    if (current == gpu->number)
        current = 0;
    gpu->user = NULL;
}

void gpu_settle(Gpu *gpu)
{
    const void *user = gpu->user;
    if (!gpu->device || (user && user != &current))
        return;
    Reason *reason = gpu->device->host->reason;
    const Reason earlier = *reason;
    if (gpu_enter(gpu) == ERROR_THREAD)
        return;
    if (gpu->busy)
        (void)gpu->api->finish(gpu->device);
    gpu->busy = false;
    *reason = earlier;
}

static void destroy(Gpu *gpu, GpuObject *entry)
{
    gpu->api->destroy(gpu->device, entry->spec.kind, entry->object);
    entry->live = false;
    entry->generation++;
}

void gpu_close(Gpu *gpu)
{
    gpu_settle(gpu);
    if (check_device(gpu) != OK)
        return;
    for (uint32_t i = 0; i < gpu->capacity; i++)
        if (gpu->objects[i].live)
            destroy(gpu, &gpu->objects[i]);
    gpu_leave(gpu);
    gpu->api->close(gpu->device);
    free(gpu->objects);
    *gpu = (Gpu){0};
}

static GpuObject *free_entry(Gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->capacity; i++)
        if (!gpu->objects[i].live)
            return &gpu->objects[i];

    const uint32_t added = gpu->capacity + 256;
    GpuObject *objects = realloc(gpu->objects, (gpu->capacity + added) * sizeof(*objects));
    if (!objects)
        return NULL;
    GpuObject *first = memset(objects + gpu->capacity, 0, added * sizeof(*objects));
    gpu->objects = objects;
    gpu->capacity += added;
    return first;
}

static Error add_object(Gpu *gpu, const ObjectSpec *spec, Handle *handle, void **mapped)
{
    GpuObject *entry = free_entry(gpu);
    if (!entry)
        return ERROR_MEMORY;
    Object object;
    void *unused;
    gpu->busy = true; /* a new object may have its clearing queued */
    const Error error = gpu->api->create(gpu->device, spec, &object, mapped ? mapped : &unused);
    if (error)
        return error;
    *entry =
        (GpuObject){.object = object, .spec = *spec, .generation = entry->generation, .live = true};
    *handle = (Handle){gpu->number, (uint32_t)(entry - gpu->objects), entry->generation};
    return OK;
}

static Error check_spec(const Gpu *gpu, const ObjectSpec *spec)
{
    const Device *device = gpu->device;
    if (spec->kind != OBJECT_FENCE && (!spec->size || spec->size % 4))
        return refuse(gpu, ERROR_ARGUMENT, "an object is described wrongly");
    /* Kernels count words in an int. */
    if (spec->kind == OBJECT_BUFFER &&
        (spec->size > device->max_buffer || spec->size / 4 > INT32_MAX))
        return error_because(ERROR_DEVICE_MEMORY, device->host->reason,
                             "a buffer of %zu MiB is larger than the device allows",
                             spec->size >> 20);
    return OK;
}

Error gpu_create(Gpu *gpu, const ObjectSpec *spec, Handle *handle, void **mapped)
{
    Error error = check_device(gpu);
    if (error || (error = check_spec(gpu, spec)))
        return error;
    return add_object(gpu, spec, handle, mapped);
}

Error gpu_release(Gpu *gpu, Handle *handle)
{
    if (handle->device && (handle->device != gpu->number || is_live(gpu, *handle))) {
        Error error = OK;
        GpuObject *entry = look_up(gpu, *handle, ~0u, &error);
        if (!entry)
            return error;
        if (gpu->busy)
            gpu_settle(gpu);
        destroy(gpu, entry);
    }
    *handle = (Handle){0};
    return OK;
}

Error gpu_prepare(Gpu *gpu, Kernel kernel)
{
    const Error error = check_device(gpu);
    return error ? error : gpu->api->prepare(gpu->device, kernel);
}

static bool fits(size_t offset, size_t size, size_t room)
{
    return size && offset % 4 == 0 && size % 4 == 0 && offset <= room && size <= room - offset;
}

Error gpu_copy(Gpu *gpu, Queue queue, const GpuCopy *copy)
{
    Error error = OK;
    const GpuObject *pinned = look_up(gpu, copy->pinned, 1 << OBJECT_PINNED, &error);
    const GpuObject *buffer = look_up(gpu, copy->buffer, 1 << OBJECT_BUFFER, &error);
    if (!pinned || !buffer)
        return error;
    if (!fits(copy->buffer_offset, copy->size, buffer->spec.size) ||
        !fits(copy->pinned_offset, copy->size, pinned->spec.size))
        return refuse(gpu, ERROR_ARGUMENT, "a copy is out of range or misaligned");
    const Copy raw = {copy->to_device,     pinned->object,      buffer->object,
                      copy->pinned_offset, copy->buffer_offset, copy->size};
    gpu->busy = true;
    return gpu->api->copy(gpu->device, queue, &raw);
}

Error gpu_clear(Gpu *gpu, Handle buffer)
{
    Error error = OK;
    const GpuObject *entry = look_up(gpu, buffer, 1 << OBJECT_BUFFER, &error);
    if (!entry)
        return error;
    gpu->busy = true;
    return gpu->api->clear(gpu->device, entry->object, entry->spec.size);
}

Error gpu_launch(Gpu *gpu, const GpuLaunch *launch)
{
    Error error = check_device(gpu);
    Launch raw = {launch->kernel, launch->groups, launch->effort,
                  .independent = launch->independent};
    for (int i = 0; i < KERNEL_BUFFERS; i++) {
        const Handle handle = launch->buffers[i];
        const GpuObject *buffer =
            handle.device ? look_up(gpu, handle, 1 << OBJECT_BUFFER, &error) : NULL;
        raw.buffers[i] = buffer ? buffer->object : NULL;
    }
    if (error)
        return error;
    if (raw.groups < 1 || raw.groups > MAX_GROUPS)
        return refuse(gpu, ERROR_ARGUMENT, "a kernel's grid is empty or too large");
    memcpy(raw.params, launch->params, sizeof(raw.params));
    gpu->busy = true;
    return gpu->api->launch(gpu->device, &raw);
}

Error gpu_signal(Gpu *gpu, Queue queue, Handle fence)
{
    Error error = OK;
    GpuObject *entry = look_up(gpu, fence, 1 << OBJECT_FENCE, &error);
    if (!entry)
        return error;
    gpu->busy = true;
    error = gpu->api->signal(gpu->device, queue, entry->object);
    entry->signalled = !error;
    return error;
}

static Object signalled_fence(const Gpu *gpu, Handle fence, bool timed, Error *error)
{
    const GpuObject *entry = look_up(gpu, fence, 1 << OBJECT_FENCE, error);
    if (entry && (!entry->signalled || (timed && !entry->spec.timed)))
        *error = refuse(gpu, ERROR_ARGUMENT, "a fence has not been signalled, or is not timed");
    return entry ? entry->object : NULL;
}

Error gpu_follow(Gpu *gpu, Queue queue, Handle fence)
{
    Error error = OK;
    Object object = signalled_fence(gpu, fence, false, &error);
    if (error)
        return error;
    gpu->busy = true;
    return gpu->api->follow(gpu->device, queue, object);
}

Error gpu_wait(Gpu *gpu, Handle fence)
{
    Error error = OK;
    Object object = signalled_fence(gpu, fence, false, &error);
    return error ? error : gpu->api->wait(gpu->device, object);
}

Error gpu_finish(Gpu *gpu)
{
    const Error error = check_device(gpu);
    return error ? error : gpu->api->finish(gpu->device);
}

Error gpu_elapsed(Gpu *gpu, Handle first, Handle second, double *seconds)
{
    Error error = OK;
    Object start = signalled_fence(gpu, first, true, &error);
    Object end = signalled_fence(gpu, second, true, &error);
    return error ? error : gpu->api->elapsed(gpu->device, start, end, seconds);
}
