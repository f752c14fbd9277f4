/* Every vector routine of MotionDsp against the C one. */
#include <string.h>

#include "base/common.h"
#include "kernels/cpu/motion_dsp.h"
#include "tests/unit/runner.h"
#include "tests/unit/video.h"

#define SEEDS  120
#define WIDTH  200
#define ROWS   20
#define STRIDE ((ptrdiff_t)sizeof(uint16_t) * WIDTH)

/* Routines write only here. Whatever they should leave alone is compared too. */
typedef struct Output {
    Patch patch;
    uint8_t row[WIDTH];
    int costs[9];
} Output;

typedef struct Input {
    Output start; /* what the output holds before the call */
    uint16_t samples[ROWS][WIDTH];
    int width, depth;
} Input;

static void fill_bytes(void *to, size_t size, Random *random, bool extreme)
{
    const int bright = random_int(random, 0, 4);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] =
            extreme ? 255 * (random_int(random, 0, 3) < bright) : random_int(random, 0, 255);
}

static void input_init(Input *in, int seed)
{
    Random random = random_seeded(seed);
    in->width = random_int(&random, 1, WIDTH - 8);
    in->depth = seed % 4 < 2 ? 8 : random_int(&random, 9, 16);
    fill_bytes(in->samples, sizeof(in->samples), &random, seed & 1);
    fill_bytes(&in->start, sizeof(in->start), &random, seed & 1);
}

static const uint8_t *bytes(const Input *in, int x, int y)
{
    return (const uint8_t *)in->samples[y] + x;
}

static void blur_row(const MotionDsp *dsp, const Input *in, Output *out)
{
    const void *const rows[3] = {in->samples[0], in->samples[1], in->samples[2]};
    dsp->blur_row(out->row, rows, in->width, in->depth);
}

static void halve_row(const MotionDsp *dsp, const Input *in, Output *out)
{
    dsp->halve_row(out->row, bytes(in, 0, 0), STRIDE, in->width);
}

static void load_patch(const MotionDsp *dsp, const Input *in, Output *out)
{
    dsp->load_patch(&out->patch, bytes(in, 0, 0), bytes(in, in->width, 2), STRIDE);
}

static void sad(const MotionDsp *dsp, const Input *in, Output *out)
{
    out->costs[0] = dsp->sad(&in->start.patch, bytes(in, in->width, 1), STRIDE);
}

static void sad_3x3(const MotionDsp *dsp, const Input *in, Output *out)
{
    dsp->sad_3x3(out->costs, &in->start.patch, bytes(in, in->width, 1), STRIDE);
}

static void ssd_cross(const MotionDsp *dsp, const Input *in, Output *out)
{
    dsp->ssd_cross(out->costs, &in->start.patch, bytes(in, in->width, 1), STRIDE);
}

typedef struct Case {
    const char *name;
    size_t entry; /* its offset in MotionDsp */
    void (*run)(const MotionDsp *dsp, const Input *in, Output *out);
} Case;

// clang-format off
#define CASE(name) {#name, offsetof(MotionDsp, name), name}
// clang-format on

static const Case cases[] = {
    CASE(blur_row), CASE(halve_row), CASE(load_patch), CASE(sad), CASE(sad_3x3), CASE(ssd_cross),
};

_Static_assert(COUNT_OF(cases) == sizeof(MotionDsp) / sizeof(void (*)(void)),
               "a routine has no case");

START_TEST(vector_routine_matches_c)
{
    static Input in;
    static Output expected, actual;
    const Case *routine = &cases[_i];
    MotionDsp plain, vector;
    motion_dsp_init(&plain, 0);
    motion_dsp_init(&vector, cpu_features());
    ck_assert_msg(memcmp((char *)&plain + routine->entry, (char *)&vector + routine->entry,
                         sizeof(void (*)(void))) != 0,
                  "%s has no vector version", routine->name);

    for (int seed = 0; seed < SEEDS; seed++) {
        input_init(&in, seed);
        memcpy(&expected, &in.start, sizeof(expected));
        memcpy(&actual, &in.start, sizeof(actual));
        routine->run(&plain, &in, &expected);
        routine->run(&vector, &in, &actual);
        ck_assert_msg(!memcmp((char *)&expected, (char *)&actual, sizeof(actual)),
                      "%s differs for seed %d", routine->name, seed);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, vector_routine_matches_c, 0, COUNT_OF(cases));
    return cpu_features() ? NULL : "there are no vector routines for this processor";
}
