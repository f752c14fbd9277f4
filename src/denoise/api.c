/* The public API: checks what callers pass, once, and keeps the insides out of the header. */
#include "src/avdenoise.h"

#include <stdlib.h>
#include <string.h>

#include "backends/registry.h"
#include "base/common.h"
#include "config.h"
#include "kernels/cpu/dsp.h"
#include "src/denoise/denoiser.h"

#define SAME(public, private) _Static_assert((int)(public) == (int)(private), #public)
SAME(AVD_ERROR_ARGUMENT, ERROR_ARGUMENT);
SAME(AVD_ERROR_MEMORY, ERROR_MEMORY);
SAME(AVD_ERROR_SYSTEM, ERROR_SYSTEM);
SAME(AVD_ERROR_UNSUPPORTED, ERROR_UNSUPPORTED);
SAME(AVD_ERROR_TOO_LARGE, ERROR_TOO_LARGE);
SAME(AVD_ERROR_NO_BACKEND, ERROR_NO_BACKEND);
SAME(AVD_LOG_WARNING, LOG_WARNING);
SAME(AVD_LOG_NOTICE, LOG_NOTICE);
SAME(AVD_LOG_DEBUG, LOG_DEBUG);
SAME(AVD_MAX_PLANES, MAX_PLANES);

struct avd_device {
    avd_device_options options;
    Host host;
    Reason reason;
    ProcessorList list;
    Processor *processor;
    int references;
};

struct avd_denoiser {
    avd_device *device;
    Denoiser core;
    Error failure;
};

/* Copies the members that the caller's version of a structure has over our defaults. */
static bool import(void *ours, size_t our_size, const void *theirs)
{
    size_t size;
    if (!theirs)
        return false;
    memcpy(&size, theirs, sizeof(size));
    if (size < sizeof(size) || size > our_size)
        return false;
    memcpy(ours, theirs, size);
    return true;
}

const char *avd_version(void)
{
    return PACKAGE_VERSION;
}

const char *avd_status_string(avd_status status)
{
    return status == AVD_AGAIN ? "not ready yet"
           : status == AVD_END ? "no more frames"
                               : error_string((Error)status);
}

avd_status avd_check_backends(const char *backends)
{
    BackendList list;
    return (avd_status)backends_parse(&list, backends);
}

static void forward_log(void *opaque, LogLevel level, const char *line)
{
    const avd_device_options *options = opaque;
    options->log(options->log_opaque, (avd_log_level)level, line);
}

static Error open_device(avd_device *device, const avd_device_options *options)
{
    BackendList list;
    if (!import(&device->options, sizeof(device->options), options) ||
        backends_parse(&list, device->options.backends) != OK)
        return ERROR_ARGUMENT;
    const int threads = device->options.threads;
    if (threads < 0 || threads > AVD_MAX_THREADS)
        return ERROR_ARGUMENT;

    device->host = (Host){
        .log = {device->options.log ? forward_log : NULL, &device->options},
        .reason = &device->reason,
        .threads = threads ? threads : imin(pool_processors(), AVD_MAX_THREADS),
        .cpu_features = cpu_features(),
    };
    backend_cpu.list(&backend_cpu, &device->list, &device->host);
    const Error error = backends_open(&device->processor, &list, &device->host);
    return error ? error : pool_create(&device->host.pool, device->host.threads);
}

static void release_device(avd_device *device)
{
    if (--device->references > 0)
        return;
    if (device->processor)
        device->processor->backend->close(device->processor);
    pool_destroy(&device->host.pool);
    free(device);
}

avd_status avd_device_open(avd_device **device, const avd_device_options *options)
{
    if (!device)
        return AVD_ERROR_ARGUMENT;
    *device = malloc(sizeof(**device));
    if (!*device)
        return AVD_ERROR_MEMORY;
    **device = (avd_device){.options = AVD_DEVICE_OPTIONS_INIT, .references = 1};
    const Error error = open_device(*device, options);
    if (error)
        avd_device_close(device);
    return (avd_status)error;
}

void avd_device_close(avd_device **device)
{
    if (!device || !*device)
        return;
    release_device(*device);
    *device = NULL;
}

const char *avd_device_backend(const avd_device *device)
{
    return device->processor->backend->name;
}

const char *avd_device_name(const avd_device *device)
{
    return device->list.processors[0].name;
}

static Error import_settings(Settings *out, const avd_format *format, const avd_settings *settings)
{
    avd_format our_format = AVD_FORMAT_INIT;
    avd_settings our_settings = AVD_SETTINGS_INIT;
    if (!import(&our_format, sizeof(our_format), format) ||
        !import(&our_settings, sizeof(our_settings), settings))
        return ERROR_ARGUMENT;
    return settings_init(out, &our_format, &our_settings);
}

avd_status avd_denoiser_create(avd_denoiser **denoiser, avd_device *device,
                               const avd_format *format, const avd_settings *settings)
{
    if (!denoiser)
        return AVD_ERROR_ARGUMENT;
    *denoiser = NULL;
    Settings checked;
    Error error = device ? import_settings(&checked, format, settings) : ERROR_ARGUMENT;
    if (error)
        return (avd_status)error;

    *denoiser = calloc(1, sizeof(**denoiser));
    if (!*denoiser)
        return AVD_ERROR_MEMORY;
    (*denoiser)->device = device;
    device->references++;
    error = denoiser_open(&(*denoiser)->core, device->processor, device->host.pool, &checked);
    if (error)
        avd_denoiser_destroy(denoiser);
    return (avd_status)error;
}

void avd_denoiser_destroy(avd_denoiser **denoiser)
{
    if (!denoiser || !*denoiser)
        return;
    denoiser_close(&(*denoiser)->core);
    release_device((*denoiser)->device);
    free(*denoiser);
    *denoiser = NULL;
}

void avd_denoiser_context(const avd_denoiser *denoiser, int *before, int *after)
{
    (void)denoiser;
    denoiser_context(before, after);
}

static bool planes_valid(const avd_denoiser *denoiser, const avd_planes *frame)
{
    if (!denoiser || !frame)
        return false;
    const Settings *settings = &denoiser->core.settings;
    for (int p = 0; p < settings->planes; p++) {
        const PlaneShape *shape = &settings->shapes[p];
        const int bytes = shape->width * element_size(sample_element(shape->depth));
        if (!frame->data[p] || (frame->stride[p] < bytes && frame->stride[p] > -bytes))
            return false;
    }
    return true;
}

avd_status avd_denoiser_send(avd_denoiser *denoiser, const avd_planes *frame)
{
    if (!planes_valid(denoiser, frame) || denoiser->core.finished)
        return AVD_ERROR_ARGUMENT;
    if (denoiser->failure)
        return (avd_status)denoiser->failure;
    if (denoiser_ready(&denoiser->core))
        return AVD_AGAIN;
    denoiser->failure = denoiser_send(&denoiser->core, frame);
    return (avd_status)denoiser->failure;
}

avd_status avd_denoiser_finish(avd_denoiser *denoiser)
{
    if (!denoiser)
        return AVD_ERROR_ARGUMENT;
    denoiser->core.finished = true;
    return (avd_status)denoiser->failure;
}

avd_status avd_denoiser_receive(avd_denoiser *denoiser, const avd_planes *frame,
                                avd_frame_info *info)
{
    avd_frame_info ours = AVD_FRAME_INFO_INIT;
    if (!planes_valid(denoiser, frame) || (info && !import(&ours, sizeof(ours), info)))
        return AVD_ERROR_ARGUMENT;
    Denoiser *core = &denoiser->core;
    if (!denoiser->failure && core->finished)
        denoiser->failure = denoiser_drain(core);
    if (denoiser->failure)
        return (avd_status)denoiser->failure;
    if (!denoiser_ready(core))
        return core->finished ? AVD_END : AVD_AGAIN;

    denoiser->failure = denoiser_receive(core, frame, &ours);
    if (info && !denoiser->failure)
        memcpy(info, &ours, ours.size);
    return (avd_status)denoiser->failure;
}
