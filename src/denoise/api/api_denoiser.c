/* The public API of denoisers. */
#include <stdlib.h>
#include <string.h>

#include "src/denoise/api/api.h"
#include "src/denoise/plan/explain.h"
#include "src/denoise/stream/splitter.h"

struct avd_denoiser {
    avd_device *device;
    Choice choice; /* one of the device's */
    Plan plan;     /* of the lane that was opened last, on that choice */
    Splitter splitter;
    avd_hints hints; /* for the next frame */
    bool started;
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
    if (error)
        return (avd_status)error;
    denoiser_context(&checked, before, after);
    *before += SCAN_HOLD + 2 * SCAN_AHEAD;
    *after += 2 * SCAN_AHEAD;
    return AVD_OK;
}

static Error open_on(avd_denoiser *denoiser, const Choice *choice, Denoiser *lane,
                     const Settings *settings)
{
    avd_device *device = denoiser->device;
    Processor *processor = choice->processor == device->understudied.lead
                               ? &device->understudied.base
                               : choice->processor;
    const Error error = denoiser_open(lane, processor, device->host.pool, settings);
    denoiser->choice = *choice;
    denoiser->plan = lane->plan;
    return error;
}

static Error open_where_it_fits(void *opaque, Denoiser *lane, const Settings *settings)
{
    avd_denoiser *denoiser = opaque;
    avd_device *device = denoiser->device;
    const Error error = open_on(denoiser, &device->choice, lane, settings);
    if (error == ERROR_DEVICE && device->choice.processor == device->understudied.lead &&
        api_replace_lost(device)) {
        denoiser_close(lane);
        return open_on(denoiser, &device->choice, lane, settings);
    }
    if (error != ERROR_DEVICE_MEMORY || !device->fallback.processor)
        return error;

    const avd_status status = api_result(device, error);
    log_line(&device->host.log, LOG_NOTICE, "%s skipped: %s%s%s; using the CPU",
             avd_device_backend(device), avd_status_string(status),
             device->failure.text[0] ? ": " : "", device->failure.text);
    denoiser_close(lane);
    api_result(device, OK);
    return open_on(denoiser, &device->fallback, lane, settings);
}

static avd_status keep_failure(avd_denoiser *denoiser, Error error)
{
    return denoiser->failure = api_result(denoiser->device, error);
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
    (*denoiser)->splitter.settings = checked;
    (*denoiser)->splitter.open = open_where_it_fits;
    (*denoiser)->splitter.opaque = *denoiser;
    device->references++;
    const avd_status status = avd_denoiser_hint(*denoiser, &(avd_hints)AVD_HINTS_INIT);
    if (status != AVD_OK)
        avd_denoiser_destroy(denoiser);
    return status;
}

avd_status avd_denoiser_restart(avd_denoiser *denoiser, int64_t first_frame)
{
    if (!denoiser || first_frame < 0 || first_frame > LAST_FIRST_FRAME)
        return AVD_ERROR_ARGUMENT;
    if (denoiser->failure)
        return denoiser->failure;
    denoiser->started = false;
    denoiser->hints = (avd_hints)AVD_HINTS_INIT;
    return keep_failure(denoiser, splitter_restart(&denoiser->splitter, first_frame));
}

void avd_denoiser_destroy(avd_denoiser **denoiser)
{
    if (!denoiser || !*denoiser)
        return;
    splitter_close(&(*denoiser)->splitter);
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
    explain(&denoiser->choice, &denoiser->plan, each_line, opaque);
    return AVD_OK;
}

static bool planes_valid(const avd_denoiser *denoiser, const avd_planes *frame)
{
    if (!denoiser || !frame)
        return false;
    const Settings *settings = &denoiser->splitter.settings;
    for (int p = 0; p < settings->planes; p++) {
        const PlaneShape *shape = &settings->shapes[p];
        const int bytes = shape->width * element_size(sample_element(shape->depth));
        if (!frame->data[p] || (frame->stride[p] < bytes && frame->stride[p] > -bytes))
            return false;
    }
    return true;
}

avd_status avd_denoiser_hint(avd_denoiser *denoiser, const avd_hints *hints)
{
    avd_hints ours = AVD_HINTS_INIT;
    if (!denoiser || denoiser->splitter.finished || !api_import(&ours, sizeof(ours), hints) ||
        (unsigned)ours.scan > AVD_SCAN_UNKNOWN ||
        !zones_are_valid(&ours, denoiser->splitter.settings.shapes))
        return AVD_ERROR_ARGUMENT;
    denoiser->hints = ours;
    if (denoiser->failure || denoiser->splitter.taken)
        return denoiser->failure;
    return keep_failure(denoiser, splitter_prepare(&denoiser->splitter, &ours));
}

/* AVD_OK if a result is ready. */
static avd_status settle(avd_denoiser *denoiser)
{
    bool ready;
    if (denoiser->failure || keep_failure(denoiser, splitter_settle(&denoiser->splitter, &ready)))
        return denoiser->failure;
    return ready ? AVD_OK : denoiser->splitter.finished ? AVD_END : AVD_AGAIN;
}

static avd_status take(avd_denoiser *denoiser, const avd_planes *frame, bool wanted)
{
    const avd_status status = settle(denoiser);
    if (status != AVD_AGAIN)
        return status == AVD_OK ? AVD_AGAIN : status;
    const avd_hints hints = denoiser->hints;
    denoiser->hints = (avd_hints)AVD_HINTS_INIT;
    keep_failure(denoiser, splitter_take(&denoiser->splitter, frame, &hints, wanted));
    return settle(denoiser) < 0 ? denoiser->failure : AVD_OK;
}

avd_status avd_denoiser_prime(avd_denoiser *denoiser, const avd_planes *frame)
{
    if (!planes_valid(denoiser, frame) || denoiser->splitter.finished || denoiser->started)
        return AVD_ERROR_ARGUMENT;
    return take(denoiser, frame, false);
}

avd_status avd_denoiser_send(avd_denoiser *denoiser, const avd_planes *frame)
{
    if (!planes_valid(denoiser, frame) || denoiser->splitter.finished)
        return AVD_ERROR_ARGUMENT;
    denoiser->started = true;
    return take(denoiser, frame, true);
}

avd_status avd_denoiser_finish(avd_denoiser *denoiser)
{
    if (!denoiser)
        return AVD_ERROR_ARGUMENT;
    denoiser->splitter.finished = true;
    return denoiser->failure;
}

avd_status avd_denoiser_receive(avd_denoiser *denoiser, const avd_planes *frame,
                                avd_frame_info *info)
{
    avd_frame_info ours = AVD_FRAME_INFO_INIT;
    if (!planes_valid(denoiser, frame) || (info && !api_import(&ours, sizeof(ours), info)))
        return AVD_ERROR_ARGUMENT;
    const avd_status status = settle(denoiser);
    if (status != AVD_OK)
        return status;
    if (!keep_failure(denoiser, splitter_receive(&denoiser->splitter, frame, &ours)) && info)
        memcpy(info, &ours, ours.size);
    return denoiser->failure;
}
