/* The public API of denoisers. */
#include <stdlib.h>
#include <string.h>

#include "src/denoise/api/api.h"
#include "src/denoise/plan/explain.h"
#include "src/denoise/stream/denoiser.h"

struct avd_denoiser {
    avd_device *device;
    const Choice *choice; /* one of the device's two */
    Denoiser core;
    avd_status failure;
};

static Error import_settings(Settings *out, const avd_format *format, const avd_settings *settings)
{
    avd_format our_format = AVD_FORMAT_INIT;
    avd_settings our_settings = AVD_SETTINGS_INIT;
    if (!api_import(&our_format, sizeof(our_format), format) ||
        !api_import(&our_settings, sizeof(our_settings), settings))
        return ERROR_ARGUMENT;
    return settings_init(out, &our_format, &our_settings);
}

avd_status avd_settings_context(const avd_settings *settings, int *before, int *after)
{
    static const avd_format any = {sizeof(avd_format), 1, 1, AVD_COLOR_GRAY, 8, 0, 0};
    Settings checked;
    const Error error =
        before && after ? import_settings(&checked, &any, settings) : ERROR_ARGUMENT;
    if (!error)
        denoiser_context(&checked, before, after);
    return (avd_status)error;
}

static avd_status open_on(avd_denoiser *denoiser, const Choice *choice, const Settings *settings)
{
    avd_device *device = denoiser->device;
    denoiser->choice = choice;
    return api_result(
        device, denoiser_open(&denoiser->core, choice->processor, device->host.pool, settings));
}

static avd_status open_where_it_fits(avd_denoiser *denoiser, const Settings *settings)
{
    avd_device *device = denoiser->device;
    const avd_status status = open_on(denoiser, &device->choice, settings);
    if (status != AVD_ERROR_DEVICE_MEMORY || !device->fallback.processor)
        return status;

    log_line(&device->host.log, LOG_NOTICE, "%s skipped: %s%s%s; using the CPU",
             avd_device_backend(device), avd_status_string(status),
             device->failure.text[0] ? ": " : "", device->failure.text);
    denoiser_close(&denoiser->core);
    api_result(device, OK);
    return open_on(denoiser, &device->fallback, settings);
}

avd_status avd_denoiser_create(avd_denoiser **denoiser, avd_device *device,
                               const avd_format *format, const avd_settings *settings)
{
    if (!denoiser)
        return AVD_ERROR_ARGUMENT;
    *denoiser = NULL;
    Settings checked;
    if (!device)
        return AVD_ERROR_ARGUMENT;
    const Error error = import_settings(&checked, format, settings);
    if (error)
        return api_result(device, error);

    *denoiser = calloc(1, sizeof(**denoiser));
    if (!*denoiser)
        return api_result(device, ERROR_MEMORY);
    (*denoiser)->device = device;
    device->references++;
    const avd_status status = open_where_it_fits(*denoiser, &checked);
    if (status != AVD_OK)
        avd_denoiser_destroy(denoiser);
    return status;
}

void avd_denoiser_destroy(avd_denoiser **denoiser)
{
    if (!denoiser || !*denoiser)
        return;
    denoiser_close(&(*denoiser)->core);
    api_result((*denoiser)->device, OK);
    avd_device_close(&(*denoiser)->device);
    free(*denoiser);
    *denoiser = NULL;
}

avd_status avd_denoiser_explain(const avd_denoiser *denoiser, avd_line_callback *each_line,
                                void *opaque)
{
    if (!denoiser || !each_line)
        return AVD_ERROR_ARGUMENT;
    explain(denoiser->choice, &denoiser->core.plan, each_line, opaque);
    return AVD_OK;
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

avd_status avd_denoiser_prime(avd_denoiser *denoiser, const avd_planes *frame)
{
    if (!planes_valid(denoiser, frame) || denoiser->core.finished ||
        denoiser->core.sent > denoiser->core.primed)
        return AVD_ERROR_ARGUMENT;
    if (!denoiser->failure)
        denoiser->failure = api_result(denoiser->device, denoiser_prime(&denoiser->core, frame));
    return denoiser->failure;
}

avd_status avd_denoiser_send(avd_denoiser *denoiser, const avd_planes *frame)
{
    if (!planes_valid(denoiser, frame) || denoiser->core.finished)
        return AVD_ERROR_ARGUMENT;
    if (denoiser->failure)
        return denoiser->failure;
    if (denoiser_ready(&denoiser->core))
        return AVD_AGAIN;
    denoiser->failure = api_result(denoiser->device, denoiser_send(&denoiser->core, frame));
    return denoiser->failure;
}

avd_status avd_denoiser_finish(avd_denoiser *denoiser)
{
    if (!denoiser)
        return AVD_ERROR_ARGUMENT;
    denoiser->core.finished = true;
    return denoiser->failure;
}

avd_status avd_denoiser_receive(avd_denoiser *denoiser, const avd_planes *frame,
                                avd_frame_info *info)
{
    avd_frame_info ours = AVD_FRAME_INFO_INIT;
    if (!planes_valid(denoiser, frame) || (info && !api_import(&ours, sizeof(ours), info)))
        return AVD_ERROR_ARGUMENT;
    Denoiser *core = &denoiser->core;
    if (!denoiser->failure && core->finished)
        denoiser->failure = api_result(denoiser->device, denoiser_drain(core));
    if (denoiser->failure)
        return denoiser->failure;
    if (!denoiser_ready(core))
        return core->finished ? AVD_END : AVD_AGAIN;

    denoiser->failure = api_result(denoiser->device, denoiser_receive(core, frame, &ours));
    if (info && !denoiser->failure)
        memcpy(info, &ours, ours.size);
    return denoiser->failure;
}
