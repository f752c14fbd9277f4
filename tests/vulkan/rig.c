#include "tests/vulkan/rig.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "kernels/gpu/params.h"

const DeviceApi *const api = &device_api_vulkan;

ShimState *shim(void)
{
    void *library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    ShimState *state = library ? dlsym(library, "shim_state") : NULL;
    if (!state) {
        (void)fputs("the shim is not on LD_LIBRARY_PATH\n", stderr);
        abort();
    }
    return state;
}

long live_objects(void)
{
    return shim()->live + (shim()->instances ? shim()->instances - 1 : 0);
}

Error rig_open(Rig *rig, const char *cache_folder)
{
    *rig = (Rig){.host = {.reason = &rig->reason, .cache_folder = cache_folder}};
    if (!(rig->error = api->open(&rig->device, &rig->host, 0)))
        rig->error = api->enter(rig->device);
    return rig->error;
}

Error rig_close(Rig *rig)
{
    if (!rig->device)
        return rig->error;
    const Error finished = api->finish(rig->device);
    while (rig->count--)
        api->destroy(rig->device, rig->made[rig->count].kind, rig->made[rig->count].object);
    api->close(rig->device);
    return rig->error ? rig->error : finished;
}

Object rig_make(Rig *rig, ObjectSpec spec, void **mapped)
{
    Object object = NULL;
    if (rig->count == COUNT_OF(rig->made))
        abort();
    if (!RIG_STEP(rig, create, &spec, &object, mapped)) {
        rig->made[rig->count].kind = spec.kind;
        rig->made[rig->count++].object = object;
    }
    return object;
}

enum {
    SIDE = 4,
    STRIDE = 2 * SIDE,
    PICTURE_BYTES = SIDE * STRIDE,
    PITCH = BORDER_LEFT + 1,
    LEVEL_BYTES = 4 * PITCH,
};

/* One row of a pyramid level. Blurring leaves a flat picture's top eight bits as they are. */
static Launch blur_launch(Element element, Object surface, Object buffer)
{
    const PyramidParams params = {
        .level = {BORDER_ROWS * PITCH + BORDER_LEFT, PITCH, SIDE, SIDE},
        .depth = 8 * element_size(element),
    };
    Launch launch = {.kernel = KERNEL_blur, .element = element, .groups_x = 1, .groups_y = 1};
    launch.surfaces[0] = surface;
    launch.buffers[BUFFER_PYRAMIDS] = buffer;
    memcpy(launch.params, &params, sizeof(params));
    return launch;
}

static uint8_t shade_of(int round)
{
    return 1 + round % 255;
}

int rig_round_trips(Rig *rig, Element element, int rounds, int launches)
{
    void *in = NULL, *out = NULL;
    const ObjectSpec array = {OBJECT_ARRAY, element, SIDE, SIDE, .load_store = true};
    Copy up = {.to_device = true, .stride = STRIDE}, down = {.size = LEVEL_BYTES};
    up.array = rig_make(rig, array, NULL);
    up.pinned = rig_make(rig, (ObjectSpec){OBJECT_PINNED, .size = rounds * PICTURE_BYTES}, &in);
    down.buffer = rig_make(rig, (ObjectSpec){OBJECT_BUFFER, .size = LEVEL_BYTES}, NULL);
    down.pinned = rig_make(rig, (ObjectSpec){OBJECT_PINNED, .size = rounds * LEVEL_BYTES}, &out);
    Object surface = rig_make(rig, (ObjectSpec){OBJECT_SURFACE, element, .array = up.array}, NULL);
    const Launch launch = blur_launch(element, surface, down.buffer);
    Object fence = rig_make(rig, (ObjectSpec){.kind = OBJECT_FENCE}, NULL);
    RIG_STEP(rig, prepare, KERNEL_blur, element);

    for (int round = 0; round < rounds && !rig->error; round++) {
        up.pinned_offset = round * PICTURE_BYTES;
        down.pinned_offset = round * LEVEL_BYTES;
        memset((char *)in + up.pinned_offset, shade_of(round), PICTURE_BYTES);

        RIG_STEP(rig, copy, QUEUE_UPLOAD, &up);
        RIG_STEP(rig, signal, QUEUE_UPLOAD, fence);
        RIG_STEP(rig, follow, QUEUE_COMPUTE, fence);
        for (int i = 0; i < launches; i++)
            RIG_STEP(rig, launch, &launch);
        RIG_STEP(rig, signal, QUEUE_COMPUTE, fence);
        RIG_STEP(rig, follow, QUEUE_DOWNLOAD, fence);
        RIG_STEP(rig, copy, QUEUE_DOWNLOAD, &down);
        RIG_STEP(rig, signal, QUEUE_DOWNLOAD, fence);
        RIG_STEP(rig, follow, QUEUE_UPLOAD, fence);
    }
    RIG_STEP(rig, wait, fence);

    int right = 0;
    for (int round = 0; round < rounds && !rig->error; round++) {
        uint8_t expected[LEVEL_BYTES];
        memset(expected, shade_of(round), sizeof(expected));
        right += !memcmp((char *)out + round * LEVEL_BYTES, expected, sizeof(expected));
    }
    return right;
}
