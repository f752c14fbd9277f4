#include "src/denoise/api/self_test.h"

#include <math.h>

#include "base/common.h"
#include "src/denoise/api/clip.h"
#include "src/denoise/stream/denoiser.h"

typedef struct Trial {
    avd_format format;
    int frames, cut;
} Trial;

// clang-format off
#define YUV(width, height, depth, shift) \
    {sizeof(avd_format), width, height, AVD_COLOR_YUV, depth, shift, shift}
// clang-format on

static const Trial brief = {YUV(32, 24, 8, 1), 8, 8};

/* The scenes have tubes of every length. */
static const Trial trials[] = {
    {YUV(40, 32, 8, 1), TUBE_MAX + 3, TUBE_MAX + 1},
    {YUV(35, 21, 10, 1), 8, 8},
    {YUV(25, 18, 16, 0), 5, 5},
    {YUV(5, 3, 8, 0), 2, 2},
    {YUV(1, 1, 10, 1), 1, 1},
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

Error self_test_briefly(Processor *processor)
{
    return run_trial(processor, &brief, &(avd_settings)AVD_SETTINGS_INIT, &(double){INFINITY});
}

Error self_test(Processor *processor, const avd_format *format, const avd_settings *wanted,
                double *psnr)
{
    *psnr = INFINITY;
    if (format)
        return run_trial(processor, &(Trial){*format, trials[0].frames, trials[0].cut}, wanted,
                         psnr);
    Error error = OK;
    for (int i = 0; !error && i < COUNT_OF(trials); i++)
        error = run_trial(processor, &trials[i], wanted, psnr);
    return error;
}
