/* Times the steady state of a long video: with the window full, a frame leaves for each sent. */
#include "src/denoise/api/benchmark.h"

#include <stdlib.h>

#include "backends/cpu/engine.h"
#include "base/clock.h"
#include "base/common.h"
#include "src/denoise/api/clip.h"
#include "src/denoise/stream/denoiser.h"

#define CLIP_FRAMES   12
#define SMALLEST_SIDE 32
#define FILL_SECONDS  2.0 /* a window that takes longer to fill is not tried with larger frames */
#define SPEED_SECONDS 2.0
#define PASS_SECONDS  1.0
/* A replay starts and ends with idle workers, which only this many frames make up for. */
#define REPLAYED_FRAMES 48
#define REPLAY_SECONDS  7.0

typedef struct Bench {
    Clip in, out;
    Denoiser denoiser;
    bool opened;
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

static void replay(avd_speed *speed, TaskLog *log, int64_t frames)
{
    static const int workers[COUNT_OF(speed->speedups)] = {8, 16, MOST_REPLAYED_WORKERS};
    const double work = task_log_work(log);
    speed->work = work / (double)frames;
    speed->serial_share = task_log_critical_path(log) / work;
    for (int i = 0; i < COUNT_OF(workers); i++)
        speed->speedups[i] = work / task_log_replay(log, workers[i]);
}

static Error measure(Bench *bench, avd_speed *speed, avd_pass_callback *each_pass, void *opaque)
{
    int64_t frames;
    double elapsed;
    TaskLog *log = task_log_create();
    if (!log)
        return ERROR_MEMORY;
    pool_log(bench->denoiser.pool, log);
    Error error = run_for(bench, SPEED_SECONDS, &frames, &elapsed);
    const bool replays = bench->denoiser.engine->backend == &backend_cpu;
    while (!error && replays && frames < REPLAYED_FRAMES && elapsed < REPLAY_SECONDS) {
        int64_t more;
        double longer;
        error = run_for(bench, 0, &more, &longer);
        frames += more;
        elapsed += longer;
    }
    pool_log(bench->denoiser.pool, NULL);
    *speed = (avd_speed){speed->size, (double)frames / elapsed, -1, -1, {-1, -1, -1}};
    if (!error && replays)
        replay(speed, log, frames);
    free(log);
    if (error || !each_pass)
        return error;

    /* Waiting for every pass stops copies from overlapping, so this is a run of its own. */
    double seconds[MAX_PASSES] = {0};
    bench->denoiser.engine->seconds = seconds;
    error = run_for(bench, PASS_SECONDS, &frames, &elapsed);
    bench->denoiser.engine->seconds = NULL;
    const Graph *graph = &bench->denoiser.plan.graph;
    for (int i = 0; !error && i < graph->pass_count; i++)
        each_pass(opaque, graph->passes[i].name, seconds[i] / (double)frames);
    return error;
}

static void bench_close(Bench *bench)
{
    if (bench->opened)
        denoiser_close(&bench->denoiser);
    clip_free(&bench->out);
    clip_free(&bench->in);
}

/* Fills the window, in *seconds. The bench is to be closed even after an error. */
static Error bench_open(Bench *bench, Processor *processor, const avd_format *format,
                        const avd_settings *wanted, double *seconds)
{
    *bench = (Bench){0};
    Settings settings;
    Error error;
    if ((error = settings_init(&settings, format, wanted)) ||
        (error = clip_create(&bench->in, format, CLIP_FRAMES)) ||
        (error = clip_create(&bench->out, format, 1)))
        return error;
    clip_paint(&bench->in, CLIP_FRAMES);
    bench->opened = true;
    error = denoiser_open(&bench->denoiser, processor, processor->host->pool, &settings);
    return error ? error : run_for(bench, 0, &(int64_t){0}, seconds);
}

Error benchmark(Processor *processor, avd_format *format, const avd_settings *wanted,
                avd_speed *speed, avd_pass_callback *each_pass, void *opaque)
{
    /* The replay is of the tasks as a machine with many threads would have them. */
    Processor lagging = {processor->backend, processor->host, MOST_LAG};
    if (processor->backend == &backend_cpu)
        processor = &lagging;
    const int width = format->width, height = format->height;
    Error error = settings_init(&(Settings){0}, format, wanted);
    int divisor = 1;
    while (imin(width, height) / divisor >= 2 * SMALLEST_SIDE)
        divisor *= 2;

    /* A software device could take minutes over one large frame, so the size grows by steps. */
    for (bool last = false; !error && !last; divisor /= 2) {
        Bench bench;
        double seconds = 0;
        format->width = ceil_div(width, divisor);
        format->height = ceil_div(height, divisor);
        error = bench_open(&bench, processor, format, wanted, &seconds);
        last = divisor == 1 || seconds > FILL_SECONDS;
        if (!error && last)
            error = measure(&bench, speed, each_pass, opaque);
        bench_close(&bench);
    }
    return error;
}
