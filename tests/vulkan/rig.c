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
    *rig = (Rig){
        .host = {.reason = &rig->reason, .cache_folder = cache_folder}, .groups = 1, .effort = 1};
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
    PICTURE_BYTES = PINNED_LINE,
};

/* Copies a picture of one row. */
static Launch pack_launch(const Rig *rig, Object from, Object to)
{
    const PlaneParams params = {{.width = PICTURE_BYTES, .height = 1, .depth = 8, .slots = 1}};
    Launch launch = {.kernel = KERNEL_pack, .groups = rig->groups, .effort = rig->effort};
    launch.buffers[BUFFER_SAMPLES] = from;
    launch.buffers[BUFFER_OUTPUT] = to;
    memcpy(launch.params, &params, sizeof(params));
    return launch;
}

static uint8_t shade_of(int round)
{
    return 1 + round % 255;
}

int rig_round_trips(Rig *rig, int rounds, int launches)
{
    void *in = NULL, *out = NULL;
    const ObjectSpec buffer = {OBJECT_BUFFER, .size = PICTURE_BYTES};
    const ObjectSpec pinned = {OBJECT_PINNED, .size = rounds * PICTURE_BYTES};
    Copy up = {.to_device = true, .size = PICTURE_BYTES}, down = {.size = PICTURE_BYTES};
    up.buffer = rig_make(rig, buffer, NULL);
    up.pinned = rig_make(rig, pinned, &in);
    down.buffer = rig_make(rig, buffer, NULL);
    down.pinned = rig_make(rig, pinned, &out);
    const Launch launch = pack_launch(rig, up.buffer, down.buffer);
    Object fence = rig_make(rig, (ObjectSpec){.kind = OBJECT_FENCE}, NULL);
    RIG_STEP(rig, prepare, KERNEL_pack);

    for (int round = 0; round < rounds && !rig->error; round++) {
        up.pinned_offset = round * PICTURE_BYTES;
        down.pinned_offset = round * PICTURE_BYTES;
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
        uint8_t expected[PICTURE_BYTES];
        memset(expected, shade_of(round), sizeof(expected));
        right += !memcmp((char *)out + round * PICTURE_BYTES, expected, sizeof(expected));
    }
    return right;
}
