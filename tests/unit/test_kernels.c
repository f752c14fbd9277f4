/* The C reference against what it is meant to compute. */
#include <math.h>

#include "backends/cpu/engine.h"
#include "kernels/cpu/aggregate.h"
#include "src/denoise/motion_planner.h"
#include "src/denoise/planner.h"
#include "src/denoise/transfer.h"
#include "tests/unit/dsp_cases.h"
#include "tests/unit/runner.h"
#include "tests/unit/video.h"

START_TEST(transform_keeps_energy_and_inverts)
{
    static DspInput in;
    Dsp dsp;
    Cube cube, back;
    dsp_init(&dsp, 0);
    dsp_input_init(&in, _i);
    dsp.transform(&cube, &in.blocks, &in.tables);
    back = cube;
    dsp.invert(&back, &in.blocks, &in.tables);

    double samples = 0, coefficients = 0, error = 0;
    for (int t = 0; t < in.blocks.length; t++) {
        for (int i = 0; i < BLOCK_AREA; i++) {
            const char *row = (const char *)in.blocks.samples[t] + i / BLOCK * in.blocks.stride;
            const double sample = row_sample(row, in.blocks.element, i % BLOCK);
            samples += sample * sample;
            coefficients += (double)cube.at[t][i] * cube.at[t][i];
            error += (back.at[t][i] - sample) * (back.at[t][i] - sample);
        }
    }
    ck_assert_double_le(fabs(coefficients - samples), 1e-5 * samples);
    ck_assert_double_le(error, 1e-11 * samples);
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
        aligned += wave * tables.basis[_i][2][i];
        unaligned += wave * tables.basis[BASIS_UNSHIFTED][2][i];
    }
    ck_assert(aligned > unaligned || _i == BASIS_UNSHIFTED);
    ck_assert_double_gt(aligned, 0.97);
}
END_TEST

/* The largest weights and noise that there can be, piled on one block. */
START_TEST(converging_tubes_never_wrap_into_the_picture)
{
    static Tables tables;
    Dsp dsp;
    float block[BLOCK_AREA];
    tables_init(&tables);
    dsp_init(&dsp, _i ? cpu_features() : 0);
    for (int i = 0; i < BLOCK_AREA; i++)
        block[i] = 1e6f;

    for (int tubes = 1; tubes <= 4096; tubes *= 2) {
        Accumulator sums[BLOCK][BLOCK] = {0};
        for (int i = 0; i < tubes; i++)
            dsp.accumulate(sums[0], sizeof(sums[0]), block, removed_scale(8), tube_weight(1),
                           &tables);
        uint8_t row[BLOCK] = {[3] = 200};
        dsp.resolve_row(row, sums[3], BLOCK, 8);
        ck_assert_int_eq(row[3], tubes <= 256 ? 200 - 128 : 200);
    }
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
    plan_build(&plan, &settings, 2);
    plan.pass_count = 0;
    plan_motion(&plan, _i % MOTION_EFFORTS);
    ck_assert_int_eq(pool_create(&host.pool, 1), OK);
    ck_assert_int_eq(backend_cpu.open(&backend_cpu, &processor, &host, 0), OK);
    ck_assert_int_eq(backend_cpu.compile(&engine, processor, &plan), OK);

    Job motion = {.stage = STAGE_MOTION, .count = 2};
    for (int i = 0; i < 2; i++) {
        Picture *picture = motion.pictures[i] = backend_cpu.picture(engine, i);
        const avd_planes planes = video_planes(&video, i);
        picture->sequence = i;
        transfer_in(picture, &planes, &settings, host.pool);
        const Job ingest = {.stage = STAGE_INGEST, .count = 1, .pictures = {picture}};
        ck_assert_int_eq(backend_cpu.run(engine, &ingest), OK);
    }
    ck_assert_int_eq(backend_cpu.run(engine, &motion), OK);

    const CpuPicture *pictures = ((CpuEngine *)engine)->pictures;
    const int most = plan.pyramid[0].columns * plan.pyramid[0].rows * 3 / 4;
    ck_assert_int_gt(count_found(&pictures[0].vectors[FORWARD], pans[pan].x, pans[pan].y), most);
    ck_assert_int_gt(count_found(&pictures[1].vectors[BACKWARD], -pans[pan].x, -pans[pan].y), most);

    backend_cpu.release(engine);
    backend_cpu.close(processor);
    pool_destroy(&host.pool);
    video_free(&video);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, transform_keeps_energy_and_inverts, 0, 12);
    tcase_add_loop_test(tests, shifted_basis_aligns_a_moved_wave, 0, BASIS_SHIFTS);
    tcase_add_loop_test(tests, converging_tubes_never_wrap_into_the_picture, 0, 2);
    tcase_add_loop_test(tests, motion_finds_a_pan, 0, COUNT_OF(pans) * MOTION_EFFORTS);
    return NULL;
}
