/* One suite for every back end: that named by AVD_TEST_BACKEND, against the C reference.
 * Tests loop by themselves, since a driver compiles the kernels again in every process. */
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "kernels/cpu/tubes/dsp.h"
#include "src/denoise/noise/noise_table.h"
#include "src/denoise/noise/trained_gain.h"
#include "src/denoise/plan/planner.h"
#include "src/denoise/stream/denoiser.h"
#include "src/denoise/stream/transfer.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

#define EXPECT_OK(rig, call)                                                                       \
    do {                                                                                           \
        const Error error = (call);                                                                \
        ck_assert_msg(!error, "%s: %s", error_string(error), (rig)->reason.text);                  \
    } while (0)

typedef struct Rig {
    Reason reason;
    Host host;
    Processor *processor;
    bool restarts;
} Rig;

static const Backend *backend;
static Rig tested, reference;

static void open_rig(Rig *rig, const Backend *on, unsigned features)
{
    ProcessorList list;
    rig->host = (Host){.reason = &rig->reason, .threads = 2, .cpu_features = features};
    EXPECT_OK(rig, on->list(on, &list, &rig->host));
    int index = 0;
    while (index < list.count && list.processors[index].unusable.text[0])
        index++;
    ck_assert_msg(index < list.count, "%s has no usable device", on->name);
    EXPECT_OK(rig, on->open(on, &rig->processor, &rig->host, index));
    EXPECT_OK(rig, pool_create(&rig->host.pool, rig->host.threads));
}

static void close_rig(Rig *rig)
{
    rig->processor->backend->close(rig->processor);
    pool_destroy(&rig->host.pool);
}

static void set_up(void)
{
    open_rig(&tested, backend, cpu_features());
    open_rig(&reference, &backend_cpu, 0);
}

static void tear_down(void)
{
    close_rig(&tested);
    close_rig(&reference);
}

static Video denoise(Rig *rig, const Video *in, const avd_settings *wanted)
{
    Settings settings;
    Denoiser *denoiser = malloc(sizeof(*denoiser));
    Video out = video_blank(in->format, in->frames);
    ck_assert_ptr_nonnull(denoiser);
    EXPECT_OK(rig, settings_init(&settings, &in->format, wanted));
    EXPECT_OK(rig, denoiser_open(denoiser, rig->processor, rig->host.pool, &settings));
    /* What was under way before a restart must leave no trace. */
    for (int i = 0; rig->restarts && !denoiser_ready(denoiser); i++) {
        const avd_planes planes = video_planes(in, (3 * i + 1) % in->frames);
        EXPECT_OK(rig, denoiser_send(denoiser, &planes));
    }
    if (rig->restarts)
        EXPECT_OK(rig, denoiser_restart(denoiser, wanted->first_frame));
    for (int sent = 0, received = 0; received < in->frames;) {
        if (denoiser_ready(denoiser)) {
            const avd_planes planes = video_planes(&out, received);
            EXPECT_OK(rig, denoiser_receive(denoiser, &planes, &out.info[received++]));
        } else if (sent < in->frames) {
            const avd_planes planes = video_planes(in, sent++);
            EXPECT_OK(rig, denoiser_send(denoiser, &planes));
        } else {
            EXPECT_OK(rig, denoiser_drain(denoiser));
        }
    }
    denoiser_close(denoiser);
    free(denoiser);
    return out;
}

typedef struct Case {
    avd_preset preset;
    int width, height, depth, shift_x, shift_y, frames;
    int cuts[4];  /* ends with 0 */
    double noise; /* under 2, deep tubes are zoomed */
    double luma_strength, chroma_strength, sigma;
} Case;

static const Case cases[] = {
    {AVD_PRESET_MEDIUM, 48, 40, 8, 1, 1, 10, {0}, 10, 1, 1, -1},
    {AVD_PRESET_MEDIUM, 35, 29, 10, 1, 1, 15, {1, 3, 7}, 10, 1, 1, -1}, /* tubes of every length */
    {AVD_PRESET_MEDIUM, 21, 19, 16, 1, 0, 9, {0}, 0.3, 1, 1, -1},
    {AVD_PRESET_MEDIUM, 2, 2, 8, 1, 1, 3, {0}, 10, 1, 1, 10},
    {AVD_PRESET_MEDIUM, 24, 16, 12, 0, 0, 8, {0}, 1, 0, 1.5, -1},
    {AVD_PRESET_VERYFAST, 17, 9, 8, 0, 0, 70, {30}, 10, 1, 1, 10}, /* every ring goes round */
    {AVD_PRESET_VERYFAST, 1, 1, 16, 1, 1, 1, {0}, 10, 1, 1, -1},
    {AVD_PRESET_FAST, 70, 11, 8, 1, 1, 8, {0}, 10, 0.6, 0, -1},
    {AVD_PRESET_SLOW, 19, 17, 8, 1, 1, 18, {0}, 10, 1, 0.5, -1},
    {AVD_PRESET_SLOW, 13, 10, 14, 1, 1, 7, {1, 3}, 0.5, 2, 1, 0.5},
    {AVD_PRESET_VERYSLOW, 9, 8, 10, 1, 1, 16, {0}, 5, 1, 0, 5},
    {AVD_PRESET_MEDIUM, 137, 75, 8, 1, 1, 4, {0}, 10, 1, 1, -1},
    {AVD_PRESET_VERYFAST, 2100, 8, 8, 1, 1, 2, {0}, 10, 1, 0, 10}, /* two tiles, and many groups */
};

static const struct {
    Case c;
    int temporal_radius, search_radius, patch_radius;
} nlmeans_cases[] = {
    {{AVD_PRESET_VERYFAST, 70, 35, 10, 1, 0, 1, {0}, 4, 1.5, 1, -1}, -1, -1, -1},
    {{AVD_PRESET_MEDIUM, 35, 21, 8, 1, 1, 9, {0}, 10, 1, 0.6, -1}, -1, -1, -1}, /* grain */
    {{AVD_PRESET_FAST, 137, 75, 8, 1, 1, 2, {0}, 10, 1, 0, 10}, -1, -1, -1},
    {{AVD_PRESET_MEDIUM, 1, 1, 8, 1, 1, 2, {0}, 10, 1, 1, 10}, 1, 1, 1},
    {{AVD_PRESET_VERYSLOW, 19, 17, 16, 0, 0, 18, {0}, 0.5, 1, 0, -1}, 8, 1, 0},
    {{AVD_PRESET_FAST, 17, 9, 12, 2, 2, 3, {0}, 8, 1, 0, 20}, 1, 7, 4},
    {{AVD_PRESET_FAST, 16, 9, 8, 0, 0, 70, {1, 30}, 10, 0, 1, -1}, 2, 0, 3}, /* rings go round */
};

static Video make_clip(const Case *c, int seed)
{
    avd_format format = format_420(c->width, c->height, c->depth);
    format.chroma_shift_x = c->shift_x;
    format.chroma_shift_y = c->shift_y;
    Video clean = video_scene(format, c->frames, 0);
    for (const int *cut = c->cuts; *cut; cut++) {
        Video scene = video_scene(format, clean.frames, 2 * *cut);
        for (int frame = *cut; frame < clean.frames; frame++)
            video_copy_frame(&clean, frame, &scene, frame);
        video_free(&scene);
    }
    Video noisy = video_noisy(&clean, c->noise, seed & 1, seed);
    video_free(&clean);
    return noisy;
}

/* Returns whether the reference changed anything, without which agreeing would mean little. */
static bool expect_the_same_pictures(const Case *c, avd_settings settings, int seed)
{
    settings.preset = c->preset;
    settings.luma_strength = c->luma_strength;
    settings.chroma_strength = c->chroma_strength;
    settings.sigma = c->sigma;
    Video noisy = make_clip(c, seed);
    Video expected = denoise(&reference, &noisy, &settings);
    Video found = denoise(&tested, &noisy, &settings);

    bool changed = false;
    for (int frame = 0; frame < noisy.frames; frame++) {
        ck_assert_msg(video_frames_equal(&found, frame, &expected, frame) &&
                          found.info[frame].flags == expected.info[frame].flags,
                      "case %d differs in frame %d", seed, frame);
        changed |= !video_frames_equal(&expected, frame, &noisy, frame);
    }
    video_free(&noisy);
    video_free(&expected);
    video_free(&found);
    return changed;
}

static Case random_case(int seed)
{
    Random random = random_seeded(seed);
    Case c = {.preset = AVD_PRESET_VERYFAST + seed % 5, .depth = 8};
    const bool slow = c.preset >= AVD_PRESET_SLOW;
    c.width = random_int(&random, 1, slow ? 32 : 100);
    c.height = random_int(&random, 1, slow ? 24 : 60);
    c.depth += seed & 1 ? random_int(&random, 1, 8) : 0;
    c.shift_x = random_int(&random, 0, 1);
    c.shift_y = random_int(&random, 0, c.shift_x);
    c.frames = random_int(&random, 1, c.width * c.height < 200 ? 90 : 24);
    c.cuts[0] = random_int(&random, 0, c.frames - 1);
    c.noise = (1 << random_int(&random, 0, 9)) / 8.0;
    c.luma_strength = random_int(&random, 0, 8) / 4.0;
    c.chroma_strength = random_int(&random, 0, 8) / 4.0;
    c.sigma = seed % 3 ? -1 : c.noise;
    return c;
}

START_TEST(pictures_are_identical)
{
    const avd_settings tubes = AVD_SETTINGS_INIT;
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(expect_the_same_pictures(&cases[i], tubes, i) || cases[i].width < BLOCK,
                      "case %d is not filtered", i);
    for (int i = 0; getenv("AVD_TEST_FULL") && i < 40; i++) {
        const Case c = random_case(100 + i);
        expect_the_same_pictures(&c, tubes, 100 + i);
    }
}
END_TEST

START_TEST(a_restart_leaves_no_trace)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    tested.restarts = true;
    for (int i = 0; i < 2; i++) {
        settings.dust = settings.deflicker = i;
        const Case c = {AVD_PRESET_MEDIUM, 16, 16, 8, 1, 1, 10, {0}, 10, 1, 1, -1};
        ck_assert(expect_the_same_pictures(&c, settings, i));
    }
}
END_TEST

/* Flicker that is only matched along the tubes, in two rounds; and then that is repaired. */
START_TEST(flicker_and_dust_are_identical)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.preset = _i ? AVD_PRESET_MEDIUM : AVD_PRESET_SLOW;
    settings.dust = settings.deflicker = _i;
    Video video =
        make_clip(&(Case){0, 104, 72, _i ? 8 : 10, 1, 1, _i ? 10 : 4, {0}, .noise = 1.5}, 0);
    for (int frame = 0; frame < video.frames; frame++)
        FOR_EACH_SAMPLE (&video, 0, x, y)
            video_set(&video, frame, 0, x, y,
                      hypot(x - frame * 37 % 90, y - frame * 29 % 60) < 3
                          ? 255
                          : video_get(&video, frame, 0, x, y) * (1 - 0.04 * (frame % 3)));
    Video expected = denoise(&reference, &video, &settings),
          found = denoise(&tested, &video, &settings);
    int specks = 0;
    for (int frame = 0; frame < video.frames; frame++) {
        ck_assert_msg(video_frames_equal(&found, frame, &expected, frame), "frame %d", frame);
        specks += found.info[frame].specks;
    }
    ck_assert_int_eq(specks > 0, _i);
    FREE_VIDEOS(&video, &expected, &found);
}
END_TEST

START_TEST(the_coarse_scale_is_identical)
{
    avd_format format = format_420(129, 128, 10);
    format.color = AVD_COLOR_GRAY;
    Video clean = video_scene(format, 4, 0), noisy = video_coarse_grain(&clean);
    const avd_settings settings = AVD_SETTINGS_INIT;
    Video expected = denoise(&reference, &noisy, &settings),
          found = denoise(&tested, &noisy, &settings);
    ck_assert_double_gt(expected.info[0].noise[0].coarseness, 0.85); /* which calls for it */
    for (int frame = 0; frame < noisy.frames; frame++)
        ck_assert(video_frames_equal(&found, frame, &expected, frame));
    FREE_VIDEOS(&clean, &noisy, &expected, &found);
}
END_TEST

START_TEST(non_local_means_are_identical)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.algorithm = AVD_ALGORITHM_NLMEANS;
    for (int i = 0; getenv("AVD_TEST_FULL") && i < 10; i++) {
        const Case c = random_case(200 + i);
        expect_the_same_pictures(&c, settings, 200 + i);
    }
    for (int i = 0; i < COUNT_OF(nlmeans_cases); i++) {
        const Case *c = &nlmeans_cases[i].c;
        settings.temporal_radius = nlmeans_cases[i].temporal_radius;
        settings.search_radius = nlmeans_cases[i].search_radius;
        settings.patch_radius = nlmeans_cases[i].patch_radius;
        ck_assert_msg(expect_the_same_pictures(c, settings, i) || c->width < BLOCK,
                      "case %d is not filtered", i);
    }
}
END_TEST

/* An engine that has taken in all frames of a clip, and a job that spans them. */
typedef struct Staged {
    Settings settings;
    Plan plan;
    Engine *engine;
    StageJob job;
} Staged;

static void run_job(Rig *rig, Staged *staged, const StageJob *job)
{
    EXPECT_OK(rig, staged->engine->backend->run(staged->engine, job));
}

static void stage_clip(Staged *staged, Rig *rig, const Video *video)
{
    const Backend *on = rig->processor->backend;
    avd_settings wanted = AVD_SETTINGS_INIT;
    wanted.preset = AVD_PRESET_VERYFAST;
    EXPECT_OK(rig, settings_init(&staged->settings, &video->format, &wanted));
    plan_build(&staged->plan, &staged->settings, (PictureCounts){video->frames, video->frames},
               on->api);
    EXPECT_OK(rig, on->compile(&staged->engine, rig->processor, &staged->plan));
    staged->job = (StageJob){.count = video->frames};
    Picture **pictures = staged->job.pictures;
    for (int i = 0; i < video->frames; i++) {
        const avd_planes planes = video_planes(video, i);
        pictures[i] = on->picture(staged->engine, i);
        pictures[i]->sequence = 3 + i;
        transfer_in(pictures[i], &planes, &staged->settings, rig->host.pool);
        run_job(rig, staged, &(StageJob){STAGE_INGEST, .count = 1, .pictures = {pictures[i]}});
        if (i > 0)
            run_job(
                rig, staged,
                &(StageJob){STAGE_MOTION, .count = 2, .pictures = {pictures[i - 1], pictures[i]}});
    }
}

static void finish_stage(Rig *rig, Staged *staged, Stage stage)
{
    staged->job.stage = stage;
    run_job(rig, staged, &staged->job);
    EXPECT_OK(rig, staged->engine->backend->wait(staged->engine, staged->job.pictures[0], stage));
}

/* The pictures would hide a difference in the last bits. */
static void expect_the_same_samples(int kind)
{
    const Case c = {0, 30, 21, 8 + kind * 8 / 3, 1, 1, 1 << kind, .noise = kind == 2 ? 40 : 1};
    Video video = make_clip(&c, kind);
    for (int frame = 0; frame < video.frames; frame++)
        FOR_EACH_SAMPLE (&video, 0, x, y)
            if (x < 5)
                video_set(&video, frame, 0, x, y, 16);

    Rig *const rigs[] = {&reference, &tested};
    static Staged staged[2];
    for (int i = 0; i < 2; i++) {
        stage_clip(&staged[i], rigs[i], &video);
        for (int p = 0; p < video.planes; p++)
            staged[i].job.grids[p][0] = plan_measure_grid(&staged[i].plan.shapes[p], c.frames / 2,
                                                          staged[i].plan.noise_samples);
        finish_stage(rigs[i], &staged[i], STAGE_MEASURE);
    }
    const StageJob *expected = &staged[0].job, *found = &staged[1].job;
    for (int p = 0; p < video.planes; p++)
        ck_assert_mem_eq(found->pictures[0]->samples[p], expected->pictures[0]->samples[p],
                         sizeof(NoiseSample) * found->grids[p]->columns * found->grids[p]->rows);
    for (int i = 0; i < 2; i++)
        staged[i].engine->backend->release(staged[i].engine);
    video_free(&video);
}

/* Tubes pile up on one block until its middle is full. The rest of the picture gets none. */
static Video fill_holes(Rig *rig, const Video *video)
{
    static Staged staged;
    static NoiseTable noise[MAX_PLANES];
    NoiseModel model;
    noise_white(&model, 30, false);
    stage_clip(&staged, rig, video);
    staged.job.stage = STAGE_FILTER;
    staged.job.noise = noise;
    for (int p = 0; p < video->planes; p++) {
        noise_table(&noise[p], &model, 1, 1);
        gain_fit(&noise[p], &trained_gains[MODEL_QUICK], &model, 1);
        staged.job.amounts[p] = AMOUNT_ALL;
        staged.job.grids[p][0] = (Grid){0, 3, 2, BLOCK, 1, 1};
    }
    for (int i = 0; i < 150; i++)
        run_job(rig, &staged, &staged.job);
    finish_stage(rig, &staged, STAGE_RESOLVE);

    Video out = video_blank(video->format, 1);
    for (int p = 0; p < out.planes; p++)
        FOR_EACH_SAMPLE (&out, p, x, y)
            video_set(&out, 0, p, x, y, surface_sample(&staged.job.pictures[0]->planes[p], x, y));
    staged.engine->backend->release(staged.engine);
    return out;
}

START_TEST(noise_samples_and_filled_holes_are_identical)
{
    for (int kind = 0; kind < 4; kind++)
        expect_the_same_samples(kind);

    Video noisy = make_clip(&(Case){0, 21, 19, 8, 1, 1, 1, .noise = 10}, 0);
    Video expected = fill_holes(&reference, &noisy), found = fill_holes(&tested, &noisy);
    ck_assert(video_frames_equal(&found, 0, &expected, 0));
    ck_assert_double_lt(video_psnr(&expected, &noisy, 0, 0, 1), 35);
    video_free(&noisy);
    video_free(&expected);
    video_free(&found);
}
END_TEST

static Pass *pass_of(Plan *plan, Kernel kernel)
{
    Pass *pass = plan->graph.passes;
    while (pass->kernel != kernel)
        pass++;
    return pass;
}

/* Both fields of vectors between the two frames, followed by their matches. */
static void *find_motion(Rig *rig, const Video *video, MotionEffort effort, bool inherits,
                         size_t *size)
{
    const Backend *on = rig->processor->backend;
    Settings settings;
    Plan plan;
    Engine *engine;
    double seconds[MAX_PASSES] = {0};
    EXPECT_OK(rig, settings_init(&settings, &video->format, &(avd_settings)AVD_SETTINGS_INIT));
    settings.preset.motion = effort;
    settings.full_size_from = inherits ? MOTION_THOROUGH : MOTION_QUICK;
    plan_build(&plan, &settings, (PictureCounts){2, 2}, on->api);
    EXPECT_OK(rig, on->compile(&engine, rig->processor, &plan));
    engine->seconds = seconds;

    StageJob motion = {
        .stage = STAGE_MOTION, .count = 2, .camera = {video->width[0] & 1, {21, -9}}};
    for (int i = 0; i < 2; i++) {
        Picture *picture = motion.pictures[i] = on->picture(engine, i);
        const avd_planes planes = video_planes(video, i);
        picture->sequence = 5 + i;
        transfer_in(picture, &planes, &settings, rig->host.pool);
        const StageJob ingest = {.stage = STAGE_INGEST, .count = 1, .pictures = {picture}};
        EXPECT_OK(rig, on->run(engine, &ingest));
    }
    EXPECT_OK(rig, on->run(engine, &motion));
    EXPECT_OK(rig, on->wait(engine, motion.pictures[1], STAGE_MOTION));
    ck_assert_double_gt(seconds[pass_of(&plan, KERNEL_search) - plan.graph.passes], 0);

    const Level *coarse = &plan.pyramid[plan.match_level];
    const size_t cells = (size_t)plan.pyramid[0].columns * plan.pyramid[0].rows;
    const size_t matches_size = sizeof(CellMatch) * coarse->columns * coarse->rows;
    *size = DIRECTIONS * cells * sizeof(Vector) + matches_size;
    Vector *result = malloc(*size);
    ck_assert_ptr_nonnull(result);
    memcpy(result + DIRECTIONS * cells, motion.pictures[1]->matches, matches_size);
    for (int direction = 0; direction < DIRECTIONS; direction++)
        EXPECT_OK(rig, on->read_vectors(engine, motion.pictures[direction], direction,
                                        result + direction * cells));
    on->release(engine);
    return result;
}

#define PAIRS 8

/* For each effort: a pan, a jump with flicker, and unrelated pictures, whose vectors run far out of
 * the frame. */
static void expect_the_same_motion(int trial)
{
    Random random = random_seeded(trial);
    const int largest = trial % 4 == 3 ? 20 : 260;
    const int width = random_int(&random, largest / 10, largest);
    const int height = random_int(&random, largest / 10, largest);
    Video clean =
        video_scene(format_420(width, height, trial & 1 ? 8 : 10 + 6 * (trial / 2 % 2)), 16, 0);
    if (trial % 3)
        FOR_EACH_SAMPLE (&clean, 0, x, y)
            video_set(&clean, 1, 0, x, y,
                      trial % 3 == 1 ? video_get(&clean, 15, 0, x, y) + 70
                                     : 255 * ((x / 9 ^ y / 14) & 1));
    Video pair = video_slice(&clean, 0, 2);
    Video noisy = video_noisy(&pair, 5 * (trial % 5), false, trial);

    size_t size;
    void *expected = find_motion(&reference, &noisy, trial / PAIRS, trial % PAIRS == 4, &size);
    void *found = find_motion(&tested, &noisy, trial / PAIRS, trial % PAIRS == 4, &size);
    ck_assert_msg(!memcmp(found, expected, size), "trial %d differs", trial);
    free(expected);
    free(found);
    video_free(&clean);
    video_free(&pair);
    video_free(&noisy);
}

START_TEST(motion_is_identical)
{
    for (int trial = 0; trial < PAIRS * MOTION_EFFORTS; trial++)
        expect_the_same_motion(trial);
}
END_TEST

/* Each case spoils the first search, which reads the top of the pyramid. */
START_TEST(a_graph_that_cannot_work_is_refused)
{
    const avd_format format = format_420(16, 16, 8);
    Settings settings;
    Plan plan;
    Engine *engine;
    EXPECT_OK(&tested, settings_init(&settings, &format, &(avd_settings)AVD_SETTINGS_INIT));
    plan_build(&plan, &settings, (PictureCounts){2, 2}, backend->api);
    Pass *search = pass_of(&plan, KERNEL_search);
    const ResourceId level = search->reads[RESOURCE_PYRAMID];
    if (_i == 0)
        search->kernel = KERNELS;
    else if (_i == 1) /* nothing writes it */
        search[-1].writes[RESOURCE_PYRAMID] = 0;
    else if (_i == 2) /* it is written too late */
        search->reads[RESOURCE_VECTORS] = graph_find(&plan.graph, RESOURCE_VECTORS, 1);
    else /* it does not last */
        plan.graph.resources[level].lifetime = LIFETIME_JOB;
    ck_assert_int_eq(backend->compile(&engine, tested.processor, &plan),
                     _i ? ERROR_ARGUMENT : ERROR_UNSUPPORTED);
    ck_assert_ptr_nonnull(strstr(tested.reason.text, search->name));
}
END_TEST

const char *add_tests(TCase *tests)
{
    const Backend *const all[] = {&backend_cpu, &backend_cuda, &backend_rocm, &backend_vulkan};
    const char *name = getenv("AVD_TEST_BACKEND");
    for (int i = 0; i < COUNT_OF(all); i++)
        if (!strcmp(all[i]->name, name ? name : "cpu"))
            backend = all[i];

    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, pictures_are_identical);
    tcase_add_test(tests, a_restart_leaves_no_trace);
    tcase_add_loop_test(tests, flicker_and_dust_are_identical, 0, 2);
    tcase_add_test(tests, the_coarse_scale_is_identical);
    tcase_add_test(tests, non_local_means_are_identical);
    tcase_add_test(tests, noise_samples_and_filled_holes_are_identical);
    tcase_add_test(tests, motion_is_identical);
    tcase_add_loop_test(tests, a_graph_that_cannot_work_is_refused, 0, 4);
    return backend && backend->list ? NULL : "that back end is not in this build";
}
