#include "src/cli/diagnostics.h"

#include <inttypes.h>
#include <stdio.h>

#include "src/cli/console/message.h"
#include "src/cli/console/results.h"
#include "src/cli/device.h"

typedef struct Diagnosis {
    const DeviceWish *wish;
    const avd_format *format;
    const avd_settings *settings;
    FILE *out;
    int passed, failed;
} Diagnosis;

/* Back end, index and state are one word each, for scripts. */
static void print_device(FILE *out, const avd_device_info *info, const char *state,
                         const char *remark)
{
    if (info->name)
        fprintf(out, "%-6s %2d  %-11s  %s", info->backend, info->index, state, info->name);
    else
        fprintf(out, "%-6s  -  %-11s  ", info->backend, state);
    if (info->flags & AVD_DEVICE_INTEGRATED)
        fputs(", integrated", out);
    if (info->memory)
        fprintf(out, ", %" PRIu64 " MiB", info->memory >> 20);
    fprintf(out, "%s%s\n", info->name && remark ? ": " : "", remark ? remark : "");
}

static void list_device(void *opaque, const avd_device_info *info)
{
    const Diagnosis *diagnosis = opaque;
    const char *state = info->flags & AVD_DEVICE_FAULTY     ? "faulty"
                        : info->obstacle                    ? "unavailable"
                        : info->flags & AVD_DEVICE_SOFTWARE ? "software"
                                                            : "ready";
    print_device(diagnosis->out, info, state, info->obstacle);
}

static const char *cause_of(const avd_device *device, avd_status status)
{
    const char *reason = avd_device_reason(device);
    return reason[0] ? reason : avd_status_string(status);
}

static void record(Diagnosis *diagnosis, const avd_device_info *info, bool ok, const char *remark)
{
    ++*(ok ? &diagnosis->passed : &diagnosis->failed);
    print_device(diagnosis->out, info, ok ? "passed" : "failed", remark);
}

static void test_usable_device(Diagnosis *diagnosis, const avd_device_info *info)
{
    avd_device *device;
    avd_device_options options = diagnosis->wish->options;
    options.backends = info->backend;
    options.index = info->index;
    if (!device_open(&device, &options)) {
        record(diagnosis, info, false, "it cannot be opened");
        return;
    }

    double psnr;
    const avd_status status =
        avd_device_self_test(device, diagnosis->format, diagnosis->settings, &psnr);
    record(diagnosis, info, status == AVD_OK,
           status == AVD_OK ? "equal to the reference" : cause_of(device, status));
    avd_device_close(&device);
}

static void test_device(void *opaque, const avd_device_info *info)
{
    Diagnosis *diagnosis = opaque;
    if (!info->obstacle)
        test_usable_device(diagnosis, info);
    else if (info->flags & AVD_DEVICE_FAULTY)
        record(diagnosis, info, false, info->obstacle);
    else
        print_device(diagnosis->out, info, "skipped", info->obstacle);
}

static bool self_test(Diagnosis *diagnosis)
{
    if (!device_list(diagnosis->wish, test_device, diagnosis))
        return false;
    if (diagnosis->failed)
        return message_fail(NULL, "the self-test failed");
    return diagnosis->passed || message_fail(NULL, "there is no device to test");
}

static void print_pass(void *out, const char *name, double seconds)
{
    fprintf(out, "  %-12s %10.3f ms\n", name, 1e3 * seconds);
}

static void print_speed(FILE *out, const avd_speed *speed, const avd_format *format)
{
    if (speed->serial_share >= 0)
        fprintf(out,
                "%.1f ms of work for a frame, of which %.1f%% is on the critical path\n"
                "Simulated, 8 threads would be %.1f times as fast as one, 16 %.1f and 64 %.1f\n",
                1e3 * speed->work, 100 * speed->serial_share, speed->speedups[0],
                speed->speedups[1], speed->speedups[2]);
    fprintf(out, "%.2f frames per second at %dx%d, copies included\n", speed->frames_per_second,
            format->width, format->height);
}

static bool time_device(const Diagnosis *diagnosis, avd_device *device)
{
    avd_format format = AVD_FORMAT_INIT;
    format.width = 1920;
    format.height = 1080;
    if (diagnosis->format)
        format = *diagnosis->format;

    FILE *out = diagnosis->out;
    fprintf(out, "%s: %s\n", avd_device_backend(device), avd_device_name(device));

    avd_speed speed = AVD_SPEED_INIT;
    const avd_status status =
        avd_device_benchmark(device, &format, diagnosis->settings, &speed, print_pass, out);
    if (status == AVD_OK)
        print_speed(out, &speed, &format);
    else
        message_fail("the benchmark failed", cause_of(device, status));
    return status == AVD_OK;
}

static bool benchmark(const Diagnosis *diagnosis)
{
    Devices devices = {0};
    bool ok = devices_open(&devices, diagnosis->wish);
    for (int i = 0; ok && i < devices.count; i++)
        ok = time_device(diagnosis, devices.list[i]);
    devices_close(&devices);
    return ok;
}

bool diagnostics_run(const Options *options, const avd_format *format)
{
    Diagnosis diagnosis = {
        .wish = &options->device,
        .format = format,
        .settings = &options->settings,
        .out = results_open(),
    };
    if (!diagnosis.out)
        return false;

    const bool ok = options->action == ACTION_BENCHMARK ? benchmark(&diagnosis)
                    : options->action == ACTION_SELF_TEST
                        ? self_test(&diagnosis)
                        : device_list(diagnosis.wish, list_device, &diagnosis);
    return results_close(diagnosis.out) && ok;
}
