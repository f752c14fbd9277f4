/* One suite for every back end: that named by AVD_TEST_BACKEND, against the C reference. */
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "kernels/cpu/dsp.h"
#include "src/denoise/denoiser.h"
#include "src/denoise/motion_planner.h"
#include "src/denoise/planner.h"
#include "src/denoise/transfer.h"
#include "tests/unit/runner.h"
#include "tests/unit/video.h"

#define AGREEMENT 54.0 /* dB */

#define EXPECT_OK(rig, call)                                                                       \
    do {                                                                                           \
        const Error error = (call);                                                                \
        ck_assert_msg(!error, "%s: %s", error_string(error), (rig)->reason.text);                  \
    } while (0)

typedef struct Rig {
    Reason reason;
    Host host;
    Processor *processor;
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

static const struct {
    int width, height, depth, shift, frames;
    int cuts[4]; /* ends with 0 */
    double luma_strength, chroma_strength, sigma;
} clips[] = {
    {64, 48, 8, 1, 10, {0}, 1, 1, -1},
    {67, 45, 10, 1, 15, {1, 3, 7}, 1, 1, -1}, /* tubes of every length */
    {41, 35, 16, 0, 9, {0}, 1, 1, -1},
    {17, 9, 8, 0, 70, {30}, 1, 1, 10}, /* every ring goes round */
    {2, 2, 8, 1, 3, {0}, 1, 1, 10},
    {1, 1, 16, 1, 1, {0}, 1, 1, -1},
    {40, 32, 10, 0, 8, {0}, 0, 1.5, -1},
    {40, 32, 8, 1, 8, {0}, 1, 0, -1},
};

static Video make_clip(int index)
{
    avd_format format = format_420(clips[index].width, clips[index].height, clips[index].depth);
    format.chroma_shift_x = format.chroma_shift_y = clips[index].shift;
    Video clean = video_scene(format, clips[index].frames, 0);
    for (const int *cut = clips[index].cuts; *cut; cut++) {
        Video scene = video_scene(format, clean.frames, 2 * *cut);
        for (int frame = *cut; frame < clean.frames; frame++)
            video_copy_frame(&clean, frame, &scene, frame);
        video_free(&scene);
    }
    Video noisy = video_noisy(&clean, 10, index & 1, index);
    video_free(&clean);
    return noisy;
}

START_TEST(pictures_agree_and_repeat)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.luma_strength = clips[_i].luma_strength;
    settings.chroma_strength = clips[_i].chroma_strength;
    settings.sigma = clips[_i].sigma;
    Video noisy = make_clip(_i);
    Video expected = denoise(&reference, &noisy, &settings);
    Video first = denoise(&tested, &noisy, &settings);
    Video second = denoise(&tested, &noisy, &settings);

    for (int frame = 0; frame < noisy.frames; frame++) {
        ck_assert(video_frames_equal(&first, frame, &second, frame));
        ck_assert_int_eq(first.info[frame].flags, expected.info[frame].flags);
        for (int p = 0; p < noisy.planes; p++)
            ck_assert_double_ge(video_psnr(&first, &expected, p, frame, 1), AGREEMENT);
    }
    /* Agreeing would mean little if the reference did nothing. */
    if (noisy.width[0] > BLOCK)
        ck_assert_double_lt(
            video_psnr(&expected, &noisy, settings.luma_strength == 0, 0, noisy.frames), 35);

    Video *videos[] = {&noisy, &expected, &first, &second};
    for (int i = 0; i < COUNT_OF(videos); i++)
        video_free(videos[i]);
}
END_TEST

/* Both fields of vectors between the two frames, followed by their matches. */
static void *find_motion(Rig *rig, const Video *video, MotionEffort effort, size_t *size)
{
    const Backend *on = rig->processor->backend;
    Settings settings;
    Plan plan;
    Engine *engine;
    double seconds[MAX_PASSES] = {0};
    EXPECT_OK(rig, settings_init(&settings, &video->format, &(avd_settings)AVD_SETTINGS_INIT));
    plan_build(&plan, &settings, 2);
    plan.pass_count = 0;
    plan_motion(&plan, effort);
    EXPECT_OK(rig, on->compile(&engine, rig->processor, &plan));
    engine->seconds = seconds;

    Job motion = {.stage = STAGE_MOTION, .count = 2};
    for (int i = 0; i < 2; i++) {
        Picture *picture = motion.pictures[i] = on->picture(engine, i);
        const avd_planes planes = video_planes(video, i);
        picture->sequence = 5 + i;
        transfer_in(picture, &planes, &settings, rig->host.pool);
        const Job ingest = {.stage = STAGE_INGEST, .count = 1, .pictures = {picture}};
        EXPECT_OK(rig, on->run(engine, &ingest));
    }
    EXPECT_OK(rig, on->run(engine, &motion));
    EXPECT_OK(rig, on->wait(engine, motion.pictures[1], STAGE_MOTION));
    ck_assert_double_gt(seconds[plan.levels], 0);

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
START_TEST(motion_is_identical)
{
    Random random = random_seeded(_i);
    const int largest = _i % 4 == 3 ? 20 : 260;
    const int width = random_int(&random, largest / 10, largest);
    const int height = random_int(&random, largest / 10, largest);
    Video clean = video_scene(format_420(width, height, _i & 1 ? 8 : 10 + 6 * (_i / 2 % 2)), 16, 0);
    if (_i % 3)
        FOR_EACH_SAMPLE (&clean, 0, x, y)
            video_set(&clean, 1, 0, x, y,
                      _i % 3 == 1 ? video_get(&clean, 15, 0, x, y) + 70
                                  : 255 * ((x / 9 ^ y / 14) & 1));
    Video pair = video_slice(&clean, 0, 2);
    Video noisy = video_noisy(&pair, 5 * (_i % 5), false, _i);

    size_t size;
    void *expected = find_motion(&reference, &noisy, _i / PAIRS, &size);
    void *found = find_motion(&tested, &noisy, _i / PAIRS, &size);
    ck_assert(!memcmp(found, expected, size));
    free(expected);
    free(found);
    video_free(&clean);
    video_free(&pair);
    video_free(&noisy);
}
END_TEST

START_TEST(a_pass_without_a_kernel_is_named)
{
    const avd_format format = format_420(16, 16, 8);
    Settings settings;
    Plan plan;
    Engine *engine;
    EXPECT_OK(&tested, settings_init(&settings, &format, &(avd_settings)AVD_SETTINGS_INIT));
    plan_build(&plan, &settings, 2);
    plan.passes[0].kind = PASS_KINDS;
    ck_assert_int_eq(backend->compile(&engine, tested.processor, &plan), ERROR_UNSUPPORTED);
    ck_assert_ptr_nonnull(strstr(tested.reason.text, plan.passes[0].name));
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
    tcase_add_loop_test(tests, pictures_agree_and_repeat, 0, COUNT_OF(clips));
    tcase_add_loop_test(tests, motion_is_identical, 0, PAIRS * MOTION_EFFORTS);
    tcase_add_test(tests, a_pass_without_a_kernel_is_named);
    return backend && backend->list ? NULL : "that back end is not in this build";
}
