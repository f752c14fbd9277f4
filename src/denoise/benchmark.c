/* Times the steady state of a long video: with the window full, a frame leaves for each sent. */
#include "src/denoise/benchmark.h"

#include "base/clock.h"
#include "src/denoise/clip.h"
#include "src/denoise/denoiser.h"

#define CLIP_FRAMES   12
#define SPEED_SECONDS 2.0
#define PASS_SECONDS  1.0

typedef struct Bench {
    Clip in, out;
    Denoiser denoiser;
} Bench;

/* Plays the clip forwards and backwards, which has neither repeats nor cuts. */
static int frame_to_send(int64_t sent)
{
    const int period = 2 * (CLIP_FRAMES - 1), phase = (int)(sent % period);
    return phase < CLIP_FRAMES ? phase : period - phase;
}

static Error produce_frame(Bench *bench)
{
    Denoiser *denoiser = &bench->denoiser;
    while (!denoiser_ready(denoiser)) {
        const avd_planes planes = clip_planes(&bench->in, frame_to_send(denoiser->sent));
        const Error error = denoiser_send(denoiser, &planes);
        if (error)
            return error;
    }
    const avd_planes planes = clip_planes(&bench->out, 0);
    return denoiser_receive(denoiser, &planes, &(avd_frame_info)AVD_FRAME_INFO_INIT);
}

/* Goes on until it has sent a frame and taken all that is ready, so that runs hold whole steps. */
static Error run_for(Bench *bench, double seconds, int64_t *frames, double *elapsed)
{
    const int64_t first = bench->denoiser.sent;
    const double start = clock_seconds();
    Error error;
    do {
        error = produce_frame(bench);
        *elapsed = clock_seconds() - start;
    } while (!error && (*elapsed < seconds || denoiser_ready(&bench->denoiser)));
    *frames = bench->denoiser.sent - first;
    return error;
}

static Error measure(Bench *bench, double *frames_per_second, avd_pass_callback *each_pass,
                     void *opaque)
{
    int64_t frames;
    double elapsed;
    Error error = run_for(bench, 0, &frames, &elapsed); /* fills the window */
    if (!error)
        error = run_for(bench, SPEED_SECONDS, &frames, &elapsed);
    if (error)
        return error;
    *frames_per_second = (double)frames / elapsed;
    if (!each_pass)
        return OK;

    /* Waiting for every pass stops copies from overlapping, so this is a run of its own. */
    double seconds[MAX_PASSES] = {0};
    bench->denoiser.engine->seconds = seconds;
    error = run_for(bench, PASS_SECONDS, &frames, &elapsed);
    bench->denoiser.engine->seconds = NULL;
    const Plan *plan = &bench->denoiser.plan;
    for (int i = 0; !error && i < plan->pass_count; i++)
        each_pass(opaque, plan->passes[i].name, seconds[i] / (double)frames);
    return error;
}

Error benchmark(Processor *processor, const avd_format *format, double *frames_per_second,
                avd_pass_callback *each_pass, void *opaque)
{
    Bench bench = {0};
    Error error = clip_create(&bench.in, format, CLIP_FRAMES);
    if (!error)
        error = clip_create(&bench.out, format, 1);
    if (!error) {
        clip_paint(&bench.in, CLIP_FRAMES);
        error =
            denoiser_open(&bench.denoiser, processor, processor->host->pool, &bench.in.settings);
        if (!error)
            error = measure(&bench, frames_per_second, each_pass, opaque);
        denoiser_close(&bench.denoiser);
    }
    clip_free(&bench.out);
    clip_free(&bench.in);
    return error;
}
