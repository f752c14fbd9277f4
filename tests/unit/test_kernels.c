/* The C reference against what it is meant to compute. */
#include <math.h>

#include "backends/cpu/engine.h"
#include "kernels/cpu/tubes/aggregate.h"
#include "kernels/cpu/tubes/guide.h"
#include "src/denoise/plan/planner.h"
#include "src/denoise/stream/transfer.h"
#include "tests/support/dsp_cases.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

/* In 8-bit steps, against the backdrop. */
static double block_sample(const TubeBlocks *blocks, int t, int i)
{
    const char *row = (const char *)blocks->samples[t] + i / BLOCK * blocks->stride;
    return ldexp(row_sample(row, sample_element(blocks->depth), i % BLOCK), 8 - blocks->depth) -
           ldexp(MEAN_GRAY + blocks->backdrop, -MEAN_SHIFT);
}

static double plane_energy(const Cube *cube, int first, int end)
{
    double energy = 0;
    for (int t = first; t < end; t++)
        for (int i = 0; i < BLOCK_AREA; i++)
            energy += ldexp(cube->at[t][i] * cube->at[t][i], -2 * COEFFICIENT_BITS);
    return energy;
}

START_TEST(transform_keeps_energy_and_inverts)
{
    static DspInput in;
    Dsp dsp;
    Mixing inverse;
    dsp_init(&dsp, 0);
    dsp_input_init(&in, 2 * _i);
    const int length = in.blocks.length;
    Cube cube = in.start.cube;
    dsp.mix(&cube, &in.start.mixing, length);
    const double coefficients = plane_energy(&cube, 0, length);
    mixing_invert(&inverse, &in.start.mixing);
    dsp.mix(&cube, &inverse, length);
    dsp.invert(&cube, &in.blocks, &in.tables);

    double samples = 0, error = 0;
    for (int t = 0; t < length; t++) {
        for (int i = 0; i < BLOCK_AREA; i++) {
            const double sample = block_sample(&in.blocks, t, i);
            samples += sample * sample;
            error += pow(ldexp(cube.at[t][i], 8 - REMOVED_BITS) - sample, 2);
        }
    }
    ck_assert_double_le(fabs(coefficients - samples), 0.01 * samples + 0.05 * length * BLOCK_AREA);
    ck_assert_double_le(sqrt(error / (length * BLOCK_AREA)), 0.18);
}
END_TEST

/* An object hides the block in some pictures, which a DCT spreads over all planes. */
START_TEST(concentrating_gathers_an_occlusion_in_one_plane)
{
    static DspInput in;
    Dsp dsp;
    Cube cube;
    Mixing mixing;
    Random random = random_seeded(_i);
    dsp_init(&dsp, 0);
    dsp_input_init(&in, 0);
    const void *const views[2] = {in.blocks.samples[0], in.blocks.samples[1]};
    in.blocks.length = TUBE_MAX;
    for (int t = 0; t < TUBE_MAX; t++) {
        in.blocks.samples[t] = views[t < 2 ? t : random_int(&random, 0, 1)];
        in.blocks.shift_x[t] = in.blocks.shift_y[t] = BASIS_UNSHIFTED;
    }
    dsp.transform(&cube, &in.blocks, &in.tables);
    const double moving = plane_energy(&cube, 1, TUBE_MAX);
    ck_assert_double_lt(plane_energy(&cube, 1, 2), 0.7 * moving);
    dsp.concentrate(&mixing, &cube, TUBE_MAX, 1, &in.tables);
    ck_assert_double_gt(plane_energy(&cube, 1, 2), 0.97 * moving);
}
END_TEST

START_TEST(shifted_basis_aligns_a_moved_wave)
{
    static Tables tables;
    tables_init(&tables);
    const double shift = (double)(_i - BASIS_UNSHIFTED) / BASIS_SHIFTS;
    double aligned = 0, unaligned = 0;
    for (int i = 0; i < BLOCK; i++) {
        const double wave = cos(M_PI * (i + 0.5 - shift) * 2 / BLOCK) / 2;
        aligned += ldexp(wave * tables.basis[_i][2][i], -BASIS_BITS);
        unaligned += ldexp(wave * tables.basis[BASIS_UNSHIFTED][2][i], -BASIS_BITS);
    }
    ck_assert(aligned > unaligned || _i == BASIS_UNSHIFTED);
    ck_assert_double_gt(aligned, 0.97);
}
END_TEST

/* The largest weights and noise that there can be, piled on one block. */
START_TEST(converging_tubes_make_a_hole_before_they_wrap)
{
    static Tables tables;
    Dsp dsp;
    int16_t block[BLOCK_AREA];
    Shares shares;
    uint32_t sums[BLOCK_AREA] = {0};
    tables_init(&tables);
    dsp_init(&dsp, _i ? cpu_features() : 0);
    dsp.share(&shares, SHARE_ONE - 1, &tables);
    for (int i = 0; i < BLOCK_AREA; i++)
        block[i] = i % 2 ? INT16_MAX : INT16_MIN;

    for (int tubes = 1; tubes <= 1000; tubes++) {
        dsp.accumulate(sums, BLOCK, block, &shares);
        int wrong = 0;
        for (int i = 0; i < BLOCK_AREA; i++) {
            const int weight = tubes * weight_in(shares.weights[i]);
            wrong += sums[i] >= SUM_FULL
                         ? weight < WEIGHT_FULL
                         : weight_in(sums[i]) != weight ||
                               removed_in(sums[i]) != tubes * times(block[i], shares.fractions[i]);
        }
        ck_assert_int_eq(wrong, 0);
    }
    ck_assert_uint_ge(sums[0], SUM_FULL);
}
END_TEST

static const struct {
    double x, y, flicker;
} pans[] = {{0, 0, 0}, {0.5, -0.25, 0}, {-3.3, 1.7, 0}, {21.4, -13, 0}, {2, 1, 15}};

static double landscape(double x, double y)
{
    return 110 + 35 * sin(x / 31 + sin(y / 23)) + 30 * sin(y / 19 + cos(x / 13)) +
           15 * sin(x / 2.3 + sin(y / 7)) * sin(y / 2.9 + sin(x / 9));
}

static int count_found(const Surface *field, double x, double y)
{
    int found = 0;
    for (int i = 0; i < field->width * field->height; i++) {
        const Vector *vector = surface_at(field, i % field->width, i / field->width);
        found +=
            hypot((double)vector->x / VECTOR_ONE - x, (double)vector->y / VECTOR_ONE - y) < 0.3;
    }
    return found;
}

START_TEST(motion_finds_a_pan)
{
    const int pan = _i / MOTION_EFFORTS;
    Video video = video_blank(format_420(320, 240, 8), 2);
    FOR_EACH_SAMPLE (&video, 0, x, y) {
        video_set(&video, 0, 0, x, y, landscape(x, y));
        video_set(&video, 1, 0, x, y,
                  landscape(x - pans[pan].x, y - pans[pan].y) + pans[pan].flicker);
    }
    Settings settings;
    Plan plan;
    Host host = {.reason = &(Reason){""}, .threads = 1};
    Processor *processor;
    Engine *engine;
    ck_assert_int_eq(settings_init(&settings, &video.format, &(avd_settings)AVD_SETTINGS_INIT), OK);
    settings.preset.motion = _i % MOTION_EFFORTS;
    plan_build(&plan, &settings, (PictureCounts){2, 2}, false);
    ck_assert_int_eq(pool_create(&host.pool, 1), OK);
    ck_assert_int_eq(backend_cpu.open(&backend_cpu, &processor, &host, 0), OK);
    ck_assert_int_eq(backend_cpu.compile(&engine, processor, &plan), OK);

    StageJob motion = {.stage = STAGE_MOTION, .count = 2};
    for (int i = 0; i < 2; i++) {
        Picture *picture = motion.pictures[i] = backend_cpu.picture(engine, i);
        const avd_planes planes = video_planes(&video, i);
        picture->sequence = i;
        transfer_in(picture, &planes, &settings, host.pool);
        const StageJob ingest = {.stage = STAGE_INGEST, .count = 1, .pictures = {picture}};
        ck_assert_int_eq(backend_cpu.run(engine, &ingest), OK);
    }
    ck_assert_int_eq(backend_cpu.run(engine, &motion), OK);

    const ResourceId vectors = graph_find(&plan.graph, RESOURCE_VECTORS, 0);
    const Surface *first = cpu_surface((CpuEngine *)engine, vectors, motion.pictures[0]);
    const Surface *second = cpu_surface((CpuEngine *)engine, vectors, motion.pictures[1]);
    const int most = plan.pyramid[0].columns * plan.pyramid[0].rows * 3 / 4;
    ck_assert_int_gt(count_found(&first[FORWARD], pans[pan].x, pans[pan].y), most);
    ck_assert_int_gt(count_found(&second[BACKWARD], -pans[pan].x, -pans[pan].y), most);

    backend_cpu.release(engine);
    backend_cpu.close(processor);
    pool_destroy(&host.pool);
    video_free(&video);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, transform_keeps_energy_and_inverts, 0, 24);
    tcase_add_loop_test(tests, concentrating_gathers_an_occlusion_in_one_plane, 0, 6);
    tcase_add_loop_test(tests, shifted_basis_aligns_a_moved_wave, 0, BASIS_SHIFTS);
    tcase_add_loop_test(tests, converging_tubes_make_a_hole_before_they_wrap, 0, 2);
    tcase_add_loop_test(tests, motion_finds_a_pan, 0, COUNT_OF(pans) * MOTION_EFFORTS);
    return NULL;
}
