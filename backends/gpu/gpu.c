#include "backends/gpu/gpu.h"

#include <stdlib.h>
#include <string.h>

#define MAX_GROUPS 65535

typedef struct GpuObject {
    Object object;
    ObjectSpec spec;
    uint32_t generation; /* changes when the handle is released */
    int references;      /* the handle, and any surfaces; 0 if the entry is free */
    uint32_t backing;    /* of a surface */
    bool signalled;      /* of a fence */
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
    return handle.index < gpu->capacity && gpu->objects[handle.index].references &&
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

static Error occupy(Gpu *gpu)
{
    const void *user = NULL;
    if (!gpu->device)
        return ERROR_HANDLE;
    if (!atomic_compare_exchange_strong(&gpu->user, &user, &current) && user != &current)
        return ERROR_THREAD;
    current = gpu->number;
    return OK;
}

Error gpu_enter(Gpu *gpu)
{
    const Error error = occupy(gpu);
    return error ? error : gpu->api->enter(gpu->device);
}

void gpu_leave(Gpu *gpu)
{
    const void *user = &current;
    if (atomic_compare_exchange_strong(&gpu->user, &user, NULL) && current == gpu->number)
        current = 0;
}

void gpu_settle(Gpu *gpu)
{
    if (occupy(gpu) != OK)
        return;
    Reason *reason = gpu->device->host->reason;
    const Reason earlier = *reason;
    (void)gpu->api->enter(gpu->device);
    if (gpu->busy)
        (void)gpu->api->finish(gpu->device);
    gpu->busy = false;
    *reason = earlier;
}

static void drop_reference(Gpu *gpu, GpuObject *entry)
{
    if (--entry->references)
        return;
    gpu->api->destroy(gpu->device, entry->spec.kind, entry->object);
    if (entry->spec.kind == OBJECT_SURFACE)
        drop_reference(gpu, &gpu->objects[entry->backing]);
}

void gpu_close(Gpu *gpu)
{
    gpu_settle(gpu);
    if (check_device(gpu) != OK)
        return;
    for (uint32_t i = 0; i < gpu->capacity; i++)
        if (gpu->objects[i].references && gpu->objects[i].spec.kind == OBJECT_SURFACE)
            drop_reference(gpu, &gpu->objects[i]);
    for (uint32_t i = 0; i < gpu->capacity; i++)
        if (gpu->objects[i].references)
            drop_reference(gpu, &gpu->objects[i]);
    gpu->api->close(gpu->device);
    free(gpu->objects);
    *gpu = (Gpu){0};
}

static GpuObject *free_entry(Gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->capacity; i++)
        if (!gpu->objects[i].references)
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
    *entry = (GpuObject){
        .object = object, .spec = *spec, .generation = entry->generation, .references = 1};
    *handle = (Handle){gpu->number, (uint32_t)(entry - gpu->objects), entry->generation};
    return OK;
}

static Error check_spec(const Gpu *gpu, const ObjectSpec *spec)
{
    const Device *device = gpu->device;
    const bool sized = spec->kind == OBJECT_BUFFER || spec->kind == OBJECT_PINNED;
    if (spec->kind == OBJECT_SURFACE || (sized && (!spec->size || spec->size % 4)) ||
        (spec->kind == OBJECT_ARRAY &&
         (spec->width < 1 || spec->height < 1 || spec->element > ELEMENT_U16)))
        return refuse(gpu, ERROR_ARGUMENT, "an object is described wrongly");
    if (spec->width > device->max_side || spec->height > device->max_side)
        return refuse(gpu, ERROR_DEVICE_MEMORY, "the picture is larger than the device allows");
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

Error gpu_view(Gpu *gpu, Handle array, Handle *surface)
{
    Error error = OK;
    const GpuObject *backing = look_up(gpu, array, 1 << OBJECT_ARRAY, &error);
    if (!backing)
        return error;
    if (!backing->spec.load_store)
        return refuse(gpu, ERROR_ARGUMENT, "the array was not made for load and store");

    ObjectSpec spec = backing->spec;
    spec.kind = OBJECT_SURFACE;
    spec.array = backing->object;
    if ((error = add_object(gpu, &spec, surface, NULL)))
        return error;
    gpu->objects[surface->index].backing = array.index;
    gpu->objects[array.index].references++;
    return OK;
}

Error gpu_release(Gpu *gpu, Handle *handle)
{
    if (handle->device && (handle->device != gpu->number || is_live(gpu, *handle))) {
        Error error = OK;
        GpuObject *entry = look_up(gpu, *handle, ~0u, &error);
        if (!entry)
            return error;
        if (gpu->busy && entry->references == 1)
            gpu_settle(gpu);
        entry->generation++;
        drop_reference(gpu, entry);
    }
    *handle = (Handle){0};
    return OK;
}

Error gpu_prepare(Gpu *gpu, Kernel kernel, Element element)
{
    const Error error = check_device(gpu);
    return error ? error : gpu->api->prepare(gpu->device, kernel, element);
}

static bool fits(size_t offset, size_t size, size_t room)
{
    return size && offset % 4 == 0 && size % 4 == 0 && offset <= room && size <= room - offset;
}

Error gpu_copy(Gpu *gpu, Queue queue, const GpuCopy *copy)
{
    Error error = OK;
    const GpuObject *pinned = look_up(gpu, copy->pinned, 1 << OBJECT_PINNED, &error);
    const GpuObject *target =
        look_up(gpu, copy->target, 1 << OBJECT_SURFACE | 1 << OBJECT_BUFFER, &error);
    if (!pinned || !target)
        return error;

    const ObjectSpec *spec = &target->spec;
    Copy raw = {.to_device = copy->to_device,
                .pinned = pinned->object,
                .pinned_offset = copy->pinned_offset};
    bool valid;
    if (spec->kind == OBJECT_SURFACE) {
        raw.array = spec->array;
        raw.stride = copy->stride;
        valid = copy->stride % 4 == 0 &&
                copy->stride >= (size_t)spec->width * element_size(spec->element) &&
                fits(copy->pinned_offset, copy->stride * spec->height, pinned->spec.size);
    } else {
        raw.buffer = target->object;
        raw.buffer_offset = copy->buffer_offset;
        raw.size = copy->size;
        valid = fits(copy->buffer_offset, copy->size, spec->size) &&
                fits(copy->pinned_offset, copy->size, pinned->spec.size);
    }
    if (!valid)
        return refuse(gpu, ERROR_ARGUMENT, "a copy is out of range or misaligned");
    gpu->busy = true;
    return gpu->api->copy(gpu->device, queue, &raw);
}

Error gpu_launch(Gpu *gpu, const GpuLaunch *launch)
{
    Error error = check_device(gpu);
    Launch raw = {.kernel = launch->kernel,
                  .groups_x = launch->groups_x,
                  .groups_y = launch->groups_y,
                  .independent = launch->independent};
    unsigned elements = 0;
    for (int i = 0; i < KERNEL_SURFACES; i++) {
        const Handle handle = launch->surfaces[i];
        const GpuObject *surface =
            handle.device ? look_up(gpu, handle, 1 << OBJECT_SURFACE, &error) : NULL;
        if (surface) {
            raw.surfaces[i] = surface->object;
            raw.element = surface->spec.element;
            elements |= 1u << raw.element;
        }
    }
    for (int i = 0; i < KERNEL_BUFFERS; i++) {
        const Handle handle = launch->buffers[i];
        const GpuObject *buffer =
            handle.device ? look_up(gpu, handle, 1 << OBJECT_BUFFER, &error) : NULL;
        raw.buffers[i] = buffer ? buffer->object : NULL;
    }
    if (error)
        return error;
    if (elements & (elements - 1))
        return refuse(gpu, ERROR_ARGUMENT, "a kernel's surfaces are of different types");
    if (raw.groups_x < 1 || raw.groups_x > MAX_GROUPS || raw.groups_y < 1 ||
        raw.groups_y > MAX_GROUPS)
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

Error gpu_elapsed(Gpu *gpu, Handle first, Handle second, double *seconds)
{
    Error error = OK;
    Object start = signalled_fence(gpu, first, true, &error);
    Object end = signalled_fence(gpu, second, true, &error);
    return error ? error : gpu->api->elapsed(gpu->device, start, end, seconds);
}
