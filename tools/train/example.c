#include "tools/train/example.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/plan/planner.h"
#include "src/denoise/stream/camera.h"
#include "src/denoise/stream/denoiser.h"
#include "src/denoise/stream/transfer.h"

void *allocate(size_t size)
{
    void *memory = aligned_alloc(CACHE_LINE, align_up(size, CACHE_LINE));
    if (!memory)
        errx(1, "out of memory");
    return memset(memory, 0, size);
}

static int header_number(const char *header, const char *key)
{
    const char *field = strstr(header, key);
    return field ? (int)strtol(field + strlen(key), NULL, 10) : 0;
}

void clip_free(Clip *clip)
{
    while (clip->frames)
        free(clip->planes[--clip->frames].data[0]);
}

void clip_read(Clip *clip, const char *path)
{
    char line[256];
    FILE *file = fopen(path, "rb");
    if (!file || !fgets(line, sizeof(line), file))
        err(1, "%s", path);
    const int width = header_number(line, " W"), height = header_number(line, " H");
    if (width < 128 || height < 128 || width > 8192 || height > 8192 || (width | height) & 1 ||
        !strstr(line, " C420") || strstr(line, " C420p1"))
        errx(1, "%s: not 8-bit 4:2:0 y4m with even sides of 128 to 8192", path);

    *clip = (Clip){.width = width, .height = height};
    const size_t area = (size_t)width * height;
    while (clip->frames < CLIP_FRAMES && fgets(line, sizeof(line), file)) {
        uint8_t *frame = allocate(area * 3 / 2);
        if (fread(frame, area * 3 / 2, 1, file) != 1)
            errx(1, "%s: cut short", path);
        clip->planes[clip->frames++] = (avd_planes){
            {frame, frame + area, frame + area * 5 / 4},
            {width, width / 2, width / 2},
        };
    }
    if (fclose(file) || !clip->frames)
        errx(1, "%s: no frames", path);
}

void check(Error error)
{
    if (error)
        errx(1, "%s", error_string(error));
}

static void add_errors(Example *example, const avd_planes *result, int64_t frame)
{
    const avd_planes *clean = &example->clean.planes[frame];
    for (int p = 0; p < AVD_MAX_PLANES; p++) {
        const int width = example->plan.shapes[p].width, height = example->plan.shapes[p].height;
        for (int i = 0; i < height * ERROR_CELLS; i++) {
            const int y = i / ERROR_CELLS, column = i % ERROR_CELLS;
            const uint8_t *own = (uint8_t *)result->data[p] + y * result->stride[p];
            const uint8_t *truth = (uint8_t *)clean->data[p] + y * clean->stride[p];
            int squares = 0;
            for (int x = column * width / ERROR_CELLS; x < (column + 1) * width / ERROR_CELLS; x++)
                squares += (own[x] - truth[x]) * (own[x] - truth[x]);
            const float share = (float)squares / (float)(width * height);
            example->errors[p][frame][y * ERROR_CELLS / height][column] +=
                share * ERROR_CELLS * ERROR_CELLS;
            example->usual_error[p] += share / (float)example->clean.frames;
        }
    }
}

static void receive_pilots(Example *example, Denoiser *denoiser, bool wanted)
{
    while (denoiser_ready(denoiser)) {
        Picture *picture = &example->engine->pictures[denoiser->received];
        picture->sequence = denoiser->received;
        avd_planes planes;
        for (int p = 0; p < AVD_MAX_PLANES; p++) {
            const ResourceId id =
                graph_find(&example->plan.graph, wanted ? RESOURCE_PILOT : RESOURCE_PLANE, p);
            const Surface *surface = cpu_surface(example->engine, id, picture);
            planes.data[p] = surface->data;
            planes.stride[p] = surface->stride;
        }
        check(denoiser_receive(denoiser, &planes, &(avd_frame_info)AVD_FRAME_INFO_INIT));
        add_errors(example, &planes, picture->sequence);
    }
}

/* Runs the rounds before this one. The first round has none, and any run measures its noise. */
static void run_denoiser(Example *example, const Clip *noisy, Settings settings, int round,
                         Processor *processor)
{
    static Denoiser denoiser;
    settings.preset.round_count = imax(round, 1);
    if (round == 0)
        settings.preset.rounds[0] = presets[AVD_PRESET_VERYFAST].rounds[0];
    check(denoiser_open(&denoiser, processor, processor->host->pool, &settings));
    for (int frame = 0; frame < noisy->frames; frame++) {
        check(denoiser_send(&denoiser, &noisy->planes[frame]));
        receive_pilots(example, &denoiser, round > 0);
    }
    while (denoiser.received < denoiser.sent) {
        check(denoiser_drain(&denoiser));
        receive_pilots(example, &denoiser, round > 0);
    }
    memcpy(example->noise, denoiser.window.noise[0].models, sizeof(example->noise));
    denoiser_close(&denoiser);
}

Settings clip_settings(const Clip *clean, const Clip *noisy, const avd_settings *wanted)
{
    avd_format format = AVD_FORMAT_INIT;
    format.width = clean->width;
    format.height = clean->height;
    if (noisy->width != clean->width || noisy->height != clean->height ||
        noisy->frames != clean->frames)
        errx(1, "a noisy clip differs from its clean one in size or length");
    Settings settings;
    check(settings_init(&settings, &format, wanted));
    return settings;
}

void example_prepare(Example *out, const Clip *clean, const Clip *noisy, avd_preset preset,
                     int round, bool with_noise, Processor *processor)
{
    memset(out, 0, sizeof(*out));
    avd_settings wanted = AVD_SETTINGS_INIT;
    wanted.preset = preset;
    Settings settings = clip_settings(clean, noisy, &wanted);
    settings.preset.coarse_scale = false;
    plan_build(&out->plan, &settings, (PictureCounts){clean->frames, clean->frames}, false);
    Engine *engine;
    check(backend_cpu.compile(&engine, processor, &out->plan));
    out->clean = *clean;
    out->engine = (CpuEngine *)engine;
    for (out->length = out->plan.rounds[round].length; out->length > clean->frames;)
        out->length /= 2;
    if (with_noise)
        run_denoiser(out, noisy, settings, round, processor);

    Stripe *stripes = allocate(stripes_scratch_size(out->plan.shapes));
    Speckle speckle = {0};
    Region region = {0};
    speckle_carve(&speckle, &region, out->plan.shapes);
    check(region_commit(&region));
    speckle_carve(&speckle, &region, out->plan.shapes);
    Picture *previous = NULL;
    for (int frame = 0; frame < clean->frames; frame++) {
        Picture *picture = backend_cpu.picture(engine, frame);
        picture->sequence = frame;
        transfer_in(picture, &noisy->planes[frame], &settings, processor->host->pool);
        stripes_remove(picture->planes, settings.shapes->depth, 1, stripes, out->engine->pool);
        speckle_learn(&speckle, picture->planes, frame, out->engine->pool);
        speckle_remove(&speckle, picture->planes, 1, out->engine->pool);
        const StageJob ingest = {.stage = STAGE_INGEST, .count = 1, .pictures = {picture}};
        StageJob motion = {.stage = STAGE_MOTION, .count = 2, .pictures = {previous, picture}};
        if (previous)
            motion.camera = camera_motion(previous->planes, picture->planes, settings.shapes->depth,
                                          out->engine->pool);
        check(backend_cpu.run(engine, &ingest));
        if (previous)
            check(backend_cpu.run(engine, &motion));
        previous = picture;
    }
    free(stripes);
    region_free(&region);
}

void example_free(Example *example)
{
    if (example->engine)
        backend_cpu.release(&example->engine->base);
    example->engine = NULL;
}

const Pass *example_pass(const Example *example, Stage stage, int round, int plane)
{
    const Pass *pass = example->plan.graph.passes;
    while (pass->stage != stage || pass->round != round || pass->index != plane)
        pass++;
    return pass;
}
