/* The vector routines of non-local means against the C ones, on random and extreme input. */
#include <string.h>

#include "base/common.h"
#include "kernels/cpu/nlmeans/nlmeans.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

#define SEEDS  200
#define STRIDE (TILE_WIDTH + 2 * LAYER_BORDER)
#define ROWS   (TILE_HEIGHT + 2 * MAX_PATCH_RADIUS)
#define CORNER (MAX_PATCH_RADIUS * STRIDE + LAYER_BORDER)

static NlmeansDsp plain, vector;

static void set_up(void)
{
    nlmeans_dsp_init(&plain, 0);
    nlmeans_dsp_init(&vector, cpu_features());
}

/* By the seed: anything up to the limit, only the extremes, or small numbers. */
static int draw(Random *random, int seed, int limit)
{
    if (seed % 4 == 1)
        return random_int(random, 0, 1) * limit;
    return random_int(random, 0, seed % 4 ? limit >> seed / 4 % 8 : limit);
}

static void fill(void *words, int count, Random *random, int seed, int limit)
{
    for (int i = 0; i < count; i++)
        ((uint16_t *)words)[i] = (uint16_t)draw(random, seed, limit);
}

START_TEST(warp_matches_c)
{
    ck_assert(vector.warp != plain.warp);
    for (int seed = 0; seed < 9 * PHASES * PHASES; seed++) {
        Random random = random_seeded(seed);
        const int depth = 8 + seed % 9, phases = seed / 9;
        uint16_t source[WARP_SOURCE * WARP_SOURCE];
        fill(source, COUNT_OF(source), &random, random_int(&random, 0, 31), UINT16_MAX);
        int16_t out[2][2 * BLOCK_AREA] = {0};
        const NlmeansDsp *const dsps[] = {&plain, &vector};
        for (int i = 0; i < 2; i++)
            dsps[i]->warp(out[i], 2L * BLOCK, (const uint8_t *)source, sizeof(source) / WARP_SOURCE,
                          depth, phases % PHASES, phases / PHASES);
        ck_assert_msg(!memcmp(out[0], out[1], sizeof(out[0])), "seed %d differs", seed);
    }
}
END_TEST

START_TEST(cell_distance_matches_c)
{
    ck_assert(vector.cell_distance != plain.cell_distance);
    for (int seed = 0; seed < SEEDS; seed++) {
        Random random = random_seeded(seed);
        int16_t cells[2 * BLOCK_AREA];
        fill(cells, COUNT_OF(cells), &random, seed, LAYER_LIMIT);
        const int scale = INT16_MAX >> random_int(&random, 0, 12);
        ck_assert_int_eq(vector.cell_distance(cells, cells + BLOCK, 2L * BLOCK, scale),
                         plain.cell_distance(cells, cells + BLOCK, 2L * BLOCK, scale));
    }
}
END_TEST

static Candidate random_candidate(int seed)
{
    static int16_t own[ROWS * STRIDE], other[ROWS * STRIDE], scales[ROWS * STRIDE];
    static uint16_t noise_left[TILE_HEIGHT * TILE_WIDTH / BLOCK_AREA], trust[COUNT_OF(noise_left)];
    Random random = random_seeded(seed);
    fill(own, COUNT_OF(own), &random, seed, LAYER_LIMIT);
    fill(other, COUNT_OF(other), &random, seed, LAYER_LIMIT);
    fill(scales, COUNT_OF(scales), &random, seed & 1, INT16_MAX >> random_int(&random, 0, 12));
    fill(noise_left, COUNT_OF(noise_left), &random, seed & 1, UINT16_MAX);
    fill(trust, COUNT_OF(trust), &random, seed & 1, TRUST_FULL);

    Candidate candidate = {
        .own = own + CORNER,
        .other = other + CORNER,
        .scales = scales + CORNER,
        .noise_left = noise_left,
        .trust = trust,
        .stride = STRIDE,
        .cell_stride = TILE_WIDTH / BLOCK,
        .patch_radius = seed % (MAX_PATCH_RADIUS + 1),
    };
    candidate.width = seed % 3 ? random_int(&random, 1, TILE_WIDTH) : TILE_WIDTH;
    candidate.height = seed % 3 ? random_int(&random, 1, TILE_HEIGHT) : TILE_HEIGHT;
    candidate.falloff.allowance = UINT16_MAX >> random_int(&random, 0, 8);
    candidate.falloff.slope = UINT16_MAX >> random_int(&random, 0, 10);
    candidate.falloff.peak = INT16_MAX >> random_int(&random, 0, 4);
    return candidate;
}

START_TEST(weigh_matches_c)
{
    ck_assert(vector.weigh != plain.weigh);
    for (int seed = 0; seed < SEEDS; seed++) {
        const Candidate candidate = random_candidate(seed);
        TileSums expected = {0}, found = {0};
        for (int twice = 0; twice < 2; twice++) {
            plain.weigh(&expected, &candidate);
            vector.weigh(&found, &candidate);
        }
        bool same = true;
        for (int y = 0; y < TILE_HEIGHT; y++)
            for (int x = 0; x < candidate.width; x++)
                same &= found.removed[y][x] == expected.removed[y][x] &&
                        found.weight[y][x] == expected.weight[y][x];
        ck_assert_msg(same, "seed %d differs", seed);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, warp_matches_c);
    tcase_add_test(tests, cell_distance_matches_c);
    tcase_add_test(tests, weigh_matches_c);
    return cpu_features() ? NULL : "there are no vector routines for this processor";
}
