#include "src/denoise/api/self_test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "src/denoise/api/clip.h"
#include "src/denoise/stream/denoiser.h"

typedef struct Trial {
    avd_format format;
    int frames, cut;
    bool as_if_large;
} Trial;

// clang-format off
#define YUV(width, height, depth, shift) \
    {sizeof(avd_format), width, height, AVD_COLOR_YUV, depth, shift, shift}
// clang-format on

/* The scenes have tubes of every length. */
static const Trial trials[] = {
    {YUV(40, 32, 8, 1), TUBE_MAX + 3, TUBE_MAX + 1, false},
    {YUV(35, 21, 10, 1), 8, 8, false},
    {YUV(25, 18, 16, 0), 5, 5, true},
    {YUV(5, 3, 8, 0), 2, 2, false},
    {YUV(1, 1, 10, 1), 1, 1, false},
};

static Error pass_through(Denoiser *denoiser, const Clip *in, Clip *out)
{
    Error error = OK;
    for (int sent = 0, received = 0; !error && received < in->frames;) {
        if (denoiser_ready(denoiser)) {
            const avd_planes planes = clip_planes(out, received++);
            error = denoiser_receive(denoiser, &planes, &(avd_frame_info)AVD_FRAME_INFO_INIT);
        } else if (sent < in->frames) {
            const avd_planes planes = clip_planes(in, sent++);
            error = denoiser_send(denoiser, &planes);
        } else {
            error = denoiser_drain(denoiser);
        }
    }
    return error;
}

static Error denoise(Processor *processor, const Trial *trial, const avd_settings *wanted,
                     const Clip *in, Clip *out)
{
    Settings settings;
    Error error;
    if ((error = settings_init(&settings, &trial->format, wanted)) ||
        (error = clip_create(out, &trial->format, trial->frames)))
        return error;
    if (trial->as_if_large)
        settings.full_size_from = MOTION_THOROUGH;
    Denoiser denoiser;
    error = denoiser_open(&denoiser, processor, processor->host->pool, &settings);
    if (!error)
        error = pass_through(&denoiser, in, out);
    denoiser_close(&denoiser);
    return error;
}

static Error denoise_in_plain_c(Host host, const Trial *trial, const avd_settings *wanted,
                                const Clip *in, Clip *out)
{
    Processor *reference;
    host.cpu_features = 0;
    Error error = backend_cpu.open(&backend_cpu, &reference, &host, 0);
    if (error)
        return error;
    error = denoise(reference, trial, wanted, in, out);
    backend_cpu.close(reference);
    return error;
}

static Error run_trial(Processor *processor, const Trial *trial, const avd_settings *wanted,
                       double *psnr)
{
    const avd_format *format = &trial->format;
    Reason *reason = processor->host->reason;
    Clip in, expected = {0}, found = {0};
    Error error = clip_create(&in, format, trial->frames);
    if (!error) {
        clip_paint(&in, trial->cut);
        error = denoise(processor, trial, wanted, &in, &found);
    }
    if (!error)
        error = denoise_in_plain_c(*processor->host, trial, wanted, &in, &expected);
    if (!error && (*psnr = clip_psnr(&found, &expected)) < INFINITY)
        error = error_because(ERROR_DEVICE, reason,
                              "wrong answer at %dx%d, %d bits: %.1f dB from the reference",
                              format->width, format->height, format->depth, *psnr);
    clip_free(&found);
    clip_free(&expected);
    clip_free(&in);
    return error;
}

/* Strengths and a given noise level only leave kernels out. */
Error self_test_describe(char job[PROBE_JOB_SIZE], const avd_settings *settings)
{
    const Error error = settings_init(&(Settings){0}, &trials->format, settings);
    if (!error)
        snprintf(job, PROBE_JOB_SIZE, "%d %d %d %d %d %d", settings->preset, settings->algorithm,
                 settings->temporal_radius, settings->search_radius, settings->patch_radius,
                 settings->dust > 0 || settings->deflicker > 0);
    return error;
}

static int next_number(const char **text)
{
    char *end;
    const long number = strtol(*text, &end, 10);
    *text = end;
    return (int)number;
}

Error self_test_briefly(Processor *processor, const char *job)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.preset = next_number(&job);
    settings.algorithm = next_number(&job);
    settings.temporal_radius = next_number(&job);
    settings.search_radius = next_number(&job);
    settings.patch_radius = next_number(&job);
    settings.dust = next_number(&job);

    const int frames = settings.preset >= AVD_PRESET_SLOW ? TUBE_MAX : MEASURE_LENGTH;
    const Trial brief[] = {
        {YUV(32, 24, 8, 1), MEASURE_LENGTH, MEASURE_LENGTH, false},
        {YUV(16, 8, 16, 1), frames, frames, true},
    };
    Error error = OK;
    for (int i = 0; !error && i < COUNT_OF(brief); i++)
        error = run_trial(processor, &brief[i], &settings, &(double){INFINITY});
    return error;
}

Error self_test(Processor *processor, const avd_format *format, const avd_settings *wanted,
                double *psnr)
{
    *psnr = INFINITY;
    if (format)
        return run_trial(processor, &(Trial){*format, trials[0].frames, trials[0].cut, false},
                         wanted, psnr);
    Error error = OK;
    for (int i = 0; !error && i < COUNT_OF(trials); i++)
        error = run_trial(processor, &trials[i], wanted, psnr);
    return error;
}
