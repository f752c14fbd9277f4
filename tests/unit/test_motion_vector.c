/* Every vector routine of MotionDsp against the C one. */
#include <string.h>

#include "base/common.h"
#include "kernels/cpu/motion/motion_dsp.h"
#include "tests/support/versions.h"
#include "tests/support/video.h"

#define SEEDS   120
#define WIDTH   200
#define HEIGHT  32
#define COLUMNS (WIDTH / BLOCK)
#define ROWS    (HEIGHT / BLOCK)
#define STRIDE  (WIDTH + 2 * PYRAMID_BORDER)

/* Routines write only here. Whatever they should leave alone is compared too. */
typedef struct Output {
    uint8_t row[WIDTH];
    Vector vectors[COLUMNS];
    Vector fits[ROWS][FIT_PARTS][COLUMNS];
} Output;

typedef struct Input {
    Output start; /* what the output holds before the call */
    uint16_t samples[3][WIDTH];
    uint8_t levels[2][HEIGHT + 2 * PYRAMID_BORDER][STRIDE];
    Vector field[ROWS][COLUMNS];
    int width, columns, depth, seed;
} Input;

static void fill_bytes(void *to, size_t size, Random *random, bool extreme)
{
    const int bright = random_int(random, 0, 4);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] =
            extreme ? 255 * (random_int(random, 0, 3) < bright) : random_int(random, 0, 255);
}

/* Unrelated noise, one noise twice, or the steepest stripes and ramps, moved by a pixel. */
static void fill_levels(Input *in, Random *random, int kind)
{
    for (int i = 0; i < 2; i++)
        fill_bytes(in->levels[i], sizeof(in->levels[i]), random, in->seed & 1);
    const int slope_x = random_int(random, -2, 2), slope_y = random_int(random, -2, 2);
    for (int i = 0; kind && i < 2; i++) {
        for (int y = 0; y < COUNT_OF(in->levels[i]); y++) {
            for (int x = 0; x < STRIDE; x++) {
                const int phase = (x + i) * slope_x + y * slope_y;
                in->levels[i][y][x] = kind == 1   ? in->levels[0][y][x]
                                      : kind == 2 ? 255 * (phase >> 1 & 1)
                                                  : phase * 14 & 255;
            }
        }
    }
}

static void input_init(Input *in, int seed)
{
    static const int spreads[] = {6, 40, 4000};
    Random random = random_seeded(seed);
    in->seed = seed;
    in->width = random_int(&random, 1, WIDTH);
    in->columns = ceil_div(in->width, BLOCK);
    in->depth = seed % 4 < 2 ? 8 : random_int(&random, 9, 16);
    fill_bytes(in->samples, sizeof(in->samples), &random, seed & 1);
    fill_bytes(&in->start, sizeof(in->start), &random, seed & 1);
    fill_levels(in, &random, random_int(&random, 0, 3));
    const int spread = spreads[random_int(&random, 0, COUNT_OF(spreads) - 1)];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        in->field[i / COLUMNS][i % COLUMNS] = (Vector){
            (int16_t)random_int(&random, -spread, spread),
            (int16_t)random_int(&random, -spread, spread),
        };
}

static void blur_row(const MotionDsp *dsp, Input *in, Output *out)
{
    const void *const rows[3] = {in->samples[0], in->samples[1], in->samples[2]};
    dsp->blur_row(out->row, rows, in->width, in->depth);
}

static void halve_row(const MotionDsp *dsp, Input *in, Output *out)
{
    dsp->halve_row(out->row, (uint8_t *)in->samples[0], sizeof(in->samples[0]), in->width);
}

static FitRow fit_row(Output *out, int row)
{
    FitRow fits;
    for (int i = 0; i < FIT_PARTS; i++)
        fits.part[i] = out->fits[row][i];
    return fits;
}

static Surface level_of(Input *in, int i)
{
    return (Surface){&in->levels[i][PYRAMID_BORDER][PYRAMID_BORDER], STRIDE, in->width, HEIGHT,
                     ELEMENT_U8};
}

static void search_rows(const MotionDsp *dsp, Input *in, Output *out)
{
    const Surface levels[] = {level_of(in, 0), level_of(in, 1)};
    const Surface source = {(uint8_t *)in->field, sizeof(in->field[0]), in->columns, ROWS,
                            ELEMENT_VECTOR};
    const bool top = in->seed % 7 == 0;
    const MotionSearch search = {
        .from = &levels[0],
        .to = &levels[1],
        .source = top ? NULL : &source,
        .inherits = in->seed % 3,
        .candidates = in->seed % 5 ? CANDIDATES : 1,
        .steps = top ? 1 : in->seed / 5 % 3,
        .columns = in->columns,
        .rows = ROWS - 1,
    };
    for (int row = 0; row < ROWS; row += 2)
        dsp->search_rows((FitRow[]){fit_row(out, row), fit_row(out, row + 1)}, &search, row);
}

static void solve_row(const MotionDsp *dsp, Input *in, Output *out)
{
    search_rows(dsp, in, out);
    dsp->solve_row(out->vectors, (FitRow[]){fit_row(out, 0), fit_row(out, 1), fit_row(out, 2)},
                   in->columns);
}

static void median_row(const MotionDsp *dsp, Input *in, Output *out)
{
    const Vector *const rows[3] = {in->field[0], in->field[1], in->field[2]};
    dsp->median_row(out->vectors, rows, in->columns);
}

static void steady_row(const MotionDsp *dsp, Input *in, Output *out)
{
    const Surface levels[] = {level_of(in, 0), level_of(in, 1)};
    const Surface cells = {(uint8_t *)out->vectors, 0, in->columns, 1, ELEMENT_VECTOR};
    for (int column = 0; column < in->columns; column++)
        out->vectors[column] = in->field[0][column];
    dsp->steady_row(&cells, &levels[0], &levels[1], in->field[1][0], 0);
}

typedef struct Case {
    const char *name;
    size_t entry; /* its offset in MotionDsp */
    void (*run)(const MotionDsp *dsp, Input *in, Output *out);
} Case;

// clang-format off
#define CASE(name) {#name, offsetof(MotionDsp, name), name}
// clang-format on

static const Case cases[] = {
    CASE(blur_row),  CASE(halve_row),  CASE(search_rows),
    CASE(solve_row), CASE(median_row), CASE(steady_row),
};

_Static_assert(COUNT_OF(cases) == sizeof(MotionDsp) / sizeof(void (*)(void)),
               "a routine has no case");

START_TEST(vector_routine_matches_c)
{
    COMPARE_VERSIONS(cases[_i], SEEDS, MotionDsp, motion_dsp_init, Input, input_init, Output);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, vector_routine_matches_c, 0, COUNT_OF(cases));
    return cpu_features() ? NULL : "there are no vector routines for this processor";
}
