#include "src/cli/device.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/console/message.h"

typedef struct Request {
    avd_device_options options;
    char cache_folder[PATH_MAX];
} Request;

static void log_from_library(void *opaque, avd_log_level level, const char *line)
{
    static const MediaLevel levels[] = {
        [AVD_LOG_WARNING] = MEDIA_WARNING,
        [AVD_LOG_NOTICE] = MEDIA_NOTICE,
        [AVD_LOG_DEBUG] = MEDIA_DEBUG,
    };
    (void)opaque;
    message_print(levels[level], NULL, line);
}

static bool prepare(Request *request, const avd_device_options *options)
{
    request->options = *options;
    request->options.log = log_from_library;
    request->options.cache_folder = avd_cache_folder(request->cache_folder, PATH_MAX);
    return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 ||
           message_fail("standard output", strerror(errno));
}

bool device_open(avd_device **device, const avd_device_options *options)
{
    Request request;
    if (!prepare(&request, options))
        return false;
    const avd_status status = avd_device_open(device, &request.options);
    if (status != AVD_OK) {
        message_format(MEDIA_ERROR, "cannot open a device", "%s%s", avd_status_string(status),
                       status == AVD_ERROR_NO_BACKEND ? "; see --list-devices" : "");
        return false;
    }
    message_format(MEDIA_DEBUG, NULL, "denoising on %s: %s", avd_device_backend(*device),
                   avd_device_name(*device));
    return true;
}

typedef struct Listener {
    avd_device_callback *each_device;
    void *opaque;
} Listener;

static bool is_gpu(const avd_device_info *info)
{
    return info->index >= 0 && strcmp(info->backend, "cpu") != 0;
}

static void pass_on_gpus(void *opaque, const avd_device_info *info)
{
    const Listener *listener = opaque;
    if (listener && is_gpu(info))
        listener->each_device(listener->opaque, info);
}

static bool list_at(const DeviceWish *wish, int position, avd_device_callback *each_device,
                    void *opaque)
{
    Request request;
    if (!prepare(&request, &wish->options))
        return false;
    request.options.index = position < wish->count ? wish->indices[position] : AVD_BEST_DEVICE;
    const avd_status status = avd_device_list(&request.options, each_device, opaque);
    return status == AVD_OK || message_fail("cannot list the devices", avd_status_string(status));
}

bool device_list(const DeviceWish *wish, avd_device_callback *each_device, void *opaque)
{
    /* The callback may open a device, after which none can be probed. */
    bool ok = true;
    for (int i = 1; ok && i < wish->count; i++)
        ok = list_at(wish, i, pass_on_gpus, NULL);
    ok = ok && list_at(wish, 0, each_device, opaque);
    for (int i = 1; ok && i < wish->count; i++)
        ok = list_at(wish, i, pass_on_gpus, &(Listener){each_device, opaque});
    return ok;
}

typedef struct Gpu {
    char backend[16], obstacle[160];
    int index;
    bool software;
} Gpu;

typedef struct Inventory {
    Gpu gpus[3 * MEDIA_MAX_DEVICES];
    size_t count;
} Inventory;

static void take_stock(void *opaque, const avd_device_info *info)
{
    Inventory *inventory = opaque;
    if (!is_gpu(info) || inventory->count == sizeof(inventory->gpus) / sizeof(Gpu))
        return;
    Gpu *gpu = &inventory->gpus[inventory->count++];
    *gpu = (Gpu){.index = info->index, .software = info->flags & AVD_DEVICE_SOFTWARE};
    snprintf(gpu->backend, sizeof(gpu->backend), "%s", info->backend);
    snprintf(gpu->obstacle, sizeof(gpu->obstacle), "%s", info->obstacle ? info->obstacle : "");
}

static int first_usable(const Inventory *inventory, int otherwise)
{
    for (const Gpu *gpu = inventory->gpus; gpu < inventory->gpus + inventory->count; gpu++)
        if (!gpu->obstacle[0] && !gpu->software)
            return gpu->index;
    return otherwise;
}

static void add_beside_first(Devices *devices, const DeviceWish *wish, const Inventory *inventory,
                             int index)
{
    const char *backend = avd_device_backend(devices->list[0]), *wanted = wish->options.backends;
    const Gpu *gpu = inventory->gpus, *end = gpu + inventory->count;
    while (gpu < end && (gpu->index != index || strcmp(gpu->backend, backend) != 0))
        gpu++;
    if (wish->all && (gpu == end || gpu->software))
        return;
    if (gpu == end || gpu->obstacle[0]) {
        message_format(MEDIA_NOTICE, NULL, "%s device %d skipped: %s", backend, index,
                       gpu == end ? "there is none" : gpu->obstacle);
        return;
    }

    /* Like the first, it leaves frames that are too large for it to the CPU if that is allowed. */
    char backends[32];
    const bool cpu = !wanted || !strcmp(wanted, "auto") || strstr(wanted, "cpu");
    snprintf(backends, sizeof(backends), "%s%s", backend, cpu ? ",cpu" : "");
    avd_device_options options = wish->options;
    options.backends = backends;
    options.index = index;
    avd_device **device = &devices->list[devices->count];
    if (device_open(device, &options) && !strcmp(avd_device_backend(*device), backend))
        devices->count++;
    else
        avd_device_close(device);
}

static void add_others(Devices *devices, const DeviceWish *wish, const Inventory *inventory,
                       int first)
{
    for (int i = 0; i < (wish->all ? MEDIA_MAX_DEVICES : wish->count); i++) {
        const int index = wish->all ? i : wish->indices[i];
        if (index != first && devices->count < MEDIA_MAX_DEVICES)
            add_beside_first(devices, wish, inventory, index);
    }
}

/* The first that opens settles the back end. */
bool devices_open(Devices *devices, const DeviceWish *wish)
{
    Inventory inventory = {0};
    if ((wish->all || wish->count > 1) && !device_list(wish, take_stock, &inventory))
        return false;
    avd_device_options options = wish->options;
    options.index = first_usable(&inventory, wish->count ? wish->indices[0] : AVD_BEST_DEVICE);
    if (!device_open(devices->list, &options))
        return false;
    devices->count = 1;
    if (inventory.count && strcmp(avd_device_backend(devices->list[0]), "cpu") != 0)
        add_others(devices, wish, &inventory, options.index);

    for (int i = 0; i < devices->count; i++) {
        const size_t length = strlen(devices->names);
        snprintf(devices->names + length, sizeof(devices->names) - length, "%s%s", i ? " + " : "",
                 avd_device_name(devices->list[i]));
    }
    return true;
}

void devices_close(Devices *devices)
{
    while (devices->count)
        avd_device_close(&devices->list[--devices->count]);
}

void devices_rotate(Devices *devices)
{
    for (int i = 1; i < devices->count; i++) {
        avd_device *earlier = devices->list[i - 1];
        devices->list[i - 1] = devices->list[i];
        devices->list[i] = earlier;
    }
}
