/* The public API of devices. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/processors.h"
#include "kernels/cpu/tubes/dsp.h"
#include "src/denoise/api/api.h"
#include "src/denoise/api/benchmark.h"
#include "src/denoise/api/self_test.h"

avd_status avd_backends_check(const char *backends)
{
    BackendList list;
    return (avd_status)backends_parse(&list, backends);
}

static void forward_log(void *opaque, LogLevel level, const char *line)
{
    const avd_device_options *options = opaque;
    options->log(options->log_opaque, (avd_log_level)level, line);
}

/* Sets the device's options and host, and says what to look for. */
static bool import_options(avd_device *device, BackendList *list, const avd_device_options *theirs)
{
    *device = (avd_device){.options = AVD_DEVICE_OPTIONS_INIT, .references = 1};
    avd_device_options *options = &device->options;
    if (!api_import(options, sizeof(*options), theirs) ||
        backends_parse(list, options->backends) != OK || options->threads < 0 ||
        options->threads > AVD_MAX_THREADS || options->index < AVD_BEST_DEVICE ||
        !isfinite(options->probe_timeout) || options->probe_timeout < 0)
        return false;

    device->host = (Host){
        .log = {options->log ? forward_log : NULL, options},
        .reason = &device->reason,
        .threads =
            options->threads ? options->threads : imin(processors_available(), AVD_MAX_THREADS),
        .cpu_features = cpu_features(),
        .cache_folder = options->cache_folder,
    };
    device->probe = (Probe){
        .index = options->index,
        .software = list->named,
        .check = self_test_briefly,
        .timeout = options->probe_timeout,
        .helper = options->probe_helper,
    };
    avd_settings settings = AVD_SETTINGS_INIT;
    return (!options->settings || api_import(&settings, sizeof(settings), options->settings)) &&
           self_test_describe(device->probe.job, &settings) == OK;
}

typedef struct Listener {
    avd_device_callback *each_device;
    void *opaque;
} Listener;

static void forward_device(void *context, const Backend *backend, int index,
                           const ProcessorInfo *processor, const Verdict *verdict)
{
    avd_device_info info = {
        .size = sizeof(info),
        .backend = backend->name,
        .name = processor ? processor->name : NULL,
        .obstacle = verdict->health == HEALTH_GOOD ? NULL : verdict->reason.text,
        .memory = processor ? processor->memory : 0,
        .index = index,
        .flags = verdict->health == HEALTH_FAULTY ? AVD_DEVICE_FAULTY : 0,
    };
    if (processor && processor->software)
        info.flags |= AVD_DEVICE_SOFTWARE;
    if (processor && processor->integrated)
        info.flags |= AVD_DEVICE_INTEGRATED;
    const Listener *listener = context;
    listener->each_device(listener->opaque, &info);
}

avd_status avd_device_list(const avd_device_options *options, avd_device_callback *each_device,
                           void *opaque)
{
    avd_device unopened;
    BackendList list;
    if (!each_device || !import_options(&unopened, &list, options))
        return AVD_ERROR_ARGUMENT;
    backends_survey(&list, &unopened.probe, &unopened.host, forward_device,
                    &(Listener){each_device, opaque});
    return AVD_OK;
}

/* The CPU comes first, since another API would mostly lead to the same GPU. */
Processor *api_replace_lost(void *opaque)
{
    avd_device *device = opaque;
    if (device->lost.processor)
        return device->choice.processor;
    const Reason cause = device->reason;
    if (!device->fallback.processor)
        (void)backends_open(&device->fallback, &device->others, &device->probe, &device->host);
    device->reason = device->fallback.processor ? (Reason){""} : cause;
    if (!device->fallback.processor)
        return NULL;

    device->lost = device->choice;
    device->choice = device->fallback;
    device->fallback = (Choice){0};
    log_line(&device->host.log, LOG_NOTICE, "%s lost: %s; going on with %s",
             device->lost.processor->backend->name, cause.text, avd_device_backend(device));
    return device->choice.processor;
}

static Error prepare_for_loss(avd_device *device, const BackendList *list)
{
    Processor *gpu = device->choice.processor;
    device->others = backends_after(list, gpu->backend);
    device->probe.index = ANY_PROCESSOR;
    if (!device->probe.helper)
        device->probe.timeout = 0; /* it is too late to fork */
    const bool cpu = backends_include(list, &backend_cpu);
    if (cpu || device->others.count)
        understudied_init(&device->understudied, gpu, api_replace_lost, device);
    return cpu ? backends_open(&device->fallback, &(BackendList){1, {&backend_cpu}, true},
                               &device->probe, &device->host)
               : OK;
}

static bool own_text(char **copy, const char **text)
{
    return !*text || (*text = *copy = strdup(*text));
}

static Error open_device(avd_device *device, const avd_device_options *options)
{
    BackendList list;
    Host *host = &device->host;
    if (!import_options(device, &list, options))
        return ERROR_ARGUMENT;
    if (!own_text(&device->cache_folder, &host->cache_folder) ||
        !own_text(&device->probe_helper, &device->probe.helper))
        return ERROR_MEMORY;

    Error error = backends_open(&device->choice, &list, &device->probe, host);
    if (!error && device->choice.processor->backend != &backend_cpu)
        error = prepare_for_loss(device, &list);
    /* Threads come last, since probes fork. */
    return error ? error : pool_create(&host->pool, host->threads);
}

avd_status avd_device_open(avd_device **device, const avd_device_options *options)
{
    if (!device)
        return AVD_ERROR_ARGUMENT;
    *device = malloc(sizeof(**device));
    if (!*device)
        return AVD_ERROR_MEMORY;
    const Error error = open_device(*device, options);
    if (error)
        avd_device_close(device);
    return (avd_status)error;
}

static void close_choice(const Choice *choice)
{
    if (choice->processor)
        choice->processor->backend->close(choice->processor);
}

static void free_device(avd_device *device)
{
    close_choice(&device->fallback);
    close_choice(&device->choice);
    close_choice(&device->lost);
    pool_destroy(&device->host.pool);
    free(device->cache_folder);
    free(device->probe_helper);
    free(device);
}

void avd_device_close(avd_device **device)
{
    if (!device || !*device)
        return;
    if (--(*device)->references == 0)
        free_device(*device);
    *device = NULL;
}

const char *avd_device_backend(const avd_device *device)
{
    return device ? device->choice.processor->backend->name : "";
}

const char *avd_device_name(const avd_device *device)
{
    return device ? device->choice.info.name : "";
}

const char *avd_device_reason(const avd_device *device)
{
    return device ? device->failure.text : "";
}

avd_status avd_device_self_test(avd_device *device, const avd_format *format,
                                const avd_settings *settings, double *psnr)
{
    avd_format our_format = AVD_FORMAT_INIT;
    avd_settings our_settings = AVD_SETTINGS_INIT;
    if (!device || !psnr || (format && !api_import(&our_format, sizeof(our_format), format)) ||
        !api_import(&our_settings, sizeof(our_settings), settings))
        return AVD_ERROR_ARGUMENT;
    return api_result(device, self_test(device->choice.processor, format ? &our_format : NULL,
                                        &our_settings, psnr));
}

avd_status avd_device_benchmark(avd_device *device, avd_format *format,
                                const avd_settings *settings, avd_speed *speed,
                                avd_pass_callback *each_pass, void *opaque)
{
    avd_format our_format = AVD_FORMAT_INIT;
    avd_settings our_settings = AVD_SETTINGS_INIT;
    avd_speed our_speed = AVD_SPEED_INIT;
    if (!device || !api_import(&our_format, sizeof(our_format), format) ||
        !api_import(&our_settings, sizeof(our_settings), settings) ||
        !api_import(&our_speed, sizeof(our_speed), speed))
        return AVD_ERROR_ARGUMENT;
    const Error error = benchmark(device->choice.processor, &our_format, &our_settings, &our_speed,
                                  each_pass, opaque);
    if (!error) {
        memcpy(format, &our_format, our_format.size);
        memcpy(speed, &our_speed, our_speed.size);
    }
    return api_result(device, error);
}
