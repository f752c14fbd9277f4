#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/common.h"
#include "base/pool.h"
#include "base/processors.h"
#include "base/region.h"
#include "src/denoise/noise/quantile.h"
#include "src/denoise/stream/bars.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

static int cleaned;

static void record_cleanup(void *digit)
{
    cleaned = 10 * cleaned + *(int *)digit;
}

START_TEST(arena_cleans_up_once_and_in_reverse)
{
    _Alignas(CACHE_LINE) unsigned char memory[3 * CACHE_LINE];
    int digits[] = {1, 2, 3};
    Arena arena;
    cleaned = 0;
    arena_init(&arena, memory, sizeof(memory));
    ck_assert_int_eq(arena_defer(&arena, record_cleanup, &digits[0]), OK);
    ck_assert_ptr_nonnull(arena_alloc(&arena, CACHE_LINE));
    ck_assert_int_eq(arena_defer(&arena, record_cleanup, &digits[1]), OK);
    ck_assert_ptr_null(arena_alloc(&arena, 1));
    ck_assert_int_eq(arena_defer(&arena, record_cleanup, &digits[2]), ERROR_MEMORY);
    ck_assert_int_eq(cleaned, 3);
    arena_reset(&arena);
    arena_reset(&arena);
    ck_assert_int_eq(cleaned, 321);
    ck_assert_ptr_eq(arena_alloc(&arena, sizeof(memory)), memory);
}
END_TEST

START_TEST(region_refuses_what_cannot_be_had)
{
    Region region = {0};
    ck_assert_ptr_null(region_take(&region, UINT64_C(1) << 62));
    ck_assert_int_eq(region_commit(&region), ERROR_MEMORY);
    region_free(&region);
}
END_TEST

static void count_visit(void *visits, int index)
{
    atomic_fetch_add(&((atomic_int *)visits)[index], 1);
}

START_TEST(pool_runs_every_job_once)
{
    Pool *pool;
    Random random = random_seeded(_i);
    ck_assert_int_eq(pool_create(&pool, _i), OK);
    int wrong = 0;
    for (int round = 0; round < 2000; round++) {
        atomic_int visits[64] = {0};
        const int count = random_int(&random, 0, COUNT_OF(visits));
        pool_run(pool, count, count_visit, visits);
        for (int i = 0; i < COUNT_OF(visits); i++)
            wrong += visits[i] != (i < count);
    }
    ck_assert_int_eq(wrong, 0);
    pool_destroy(&pool);
    ck_assert_ptr_null(pool);
}
END_TEST

enum {
    BATCHES = 1500,
    BEFORE = 3,
};

typedef struct Chained {
    atomic_int done;
    int count;
    const struct Chained *before[BEFORE];
    atomic_int *too_early;
} Chained;

static void run_chained(void *context, int index)
{
    Chained *batch = context;
    (void)index;
    for (int i = 0; i < BEFORE; i++)
        *batch->too_early += batch->before[i] && batch->before[i]->done != batch->before[i]->count;
    batch->done++;
}

START_TEST(a_batch_starts_after_those_that_it_names)
{
    static Chained batches[BATCHES];
    static Ticket tickets[BATCHES];
    atomic_int too_early = 0;
    Pool *pool;
    Random random = random_seeded(_i);
    ck_assert_int_eq(pool_create(&pool, _i), OK);
    for (int n = 0; n < BATCHES; n++) {
        Ticket after[BEFORE] = {0};
        batches[n] = (Chained){.count = random_int(&random, 0, 9), .too_early = &too_early};
        for (int i = 0; n && i < BEFORE; i++) {
            const int other = random_int(&random, imax(n - 20, 0), n - 1);
            batches[n].before[i] = &batches[other];
            after[i] = tickets[other];
        }
        tickets[n] =
            pool_submit(pool, &(Batch){run_chained, &batches[n], batches[n].count, after, BEFORE});
    }
    pool_wait(pool, tickets, BATCHES);
    pool_destroy(&pool);
    int unfinished = 0;
    for (int n = 0; n < BATCHES; n++)
        unfinished += batches[n].done != batches[n].count;
    ck_assert_int_eq(unfinished, 0);
    ck_assert_int_eq(too_early, 0);
}
END_TEST

/* The caller works for 1 s. Then 8 jobs of 2 s run beside a chain of two jobs of 3 s. */
START_TEST(a_replay_respects_the_workers_and_the_order)
{
    TaskLog *log = task_log_create();
    ck_assert_ptr_nonnull(log);
    float *seconds = task_log_add(log, &(LoggedBatch){5, 8, .caller = 1});
    for (int i = 0; i < 8; i++)
        seconds[i] = 2;
    *task_log_add(log, &(LoggedBatch){6, .jobs = 1}) = 3;
    *task_log_add(log, &(LoggedBatch){7, 1, (int64_t[]){6}, .after_count = 1}) = 3;
    ck_assert_double_eq(task_log_work(log), 23);
    ck_assert_double_eq(task_log_critical_path(log), 7);
    ck_assert_double_eq(task_log_replay(log, 1), 23);
    ck_assert_double_eq(task_log_replay(log, 4), 11);
    ck_assert_double_eq(task_log_replay(log, 64), 7);
    free(log);
}
END_TEST

static void write_quota(const char *folder, const char *text)
{
    char path[PATH_MAX];
    ck_assert_int_lt(snprintf(path, sizeof(path), "%s/cpu.max", folder), sizeof(path));
    FILE *file = text ? fopen(path, "w") : NULL;
    ck_assert(text ? file && fputs(text, file) >= 0 && !fclose(file)
                   : !remove(path) && !remove(folder));
}

START_TEST(the_least_quota_above_a_group_counts)
{
    char root[] = "/tmp/avdenoise-test-XXXXXX", group[sizeof(root) + 4];
    ck_assert_ptr_nonnull(mkdtemp(root));
    (void)snprintf(group, sizeof(group), "%s/job", root);
    ck_assert_int_eq(mkdir(group, 0700), 0);
    write_quota(group, "max 100000\n");
    ck_assert_int_eq(processors_in_quota(root, "/job"), INT_MAX);
    write_quota(root, "250000 100000\n");
    ck_assert_int_eq(processors_in_quota(root, "/job/step"), 3);
    write_quota(group, "100000 100000\n");
    ck_assert_int_eq(processors_in_quota(root, "/job/step"), 1);
    ck_assert_int_eq(processors_in_quota(root, "/jobs"), 3);
    write_quota(group, NULL);
    write_quota(root, NULL);
}
END_TEST

START_TEST(quantile_has_the_right_rank)
{
    Random random = random_seeded(_i);
    float values[100];
    const int count = random_int(&random, 1, COUNT_OF(values)), range = random_int(&random, 0, 200);
    for (int i = 0; i < count; i++)
        values[i] = (float)random_int(&random, 0, range);
    const int rank = random_int(&random, 0, count - 1);
    const float found = quantile(values, count, ((float)rank + 0.5f) / (float)count);
    int below = 0, not_above = 0;
    for (int i = 0; i < count; i++) {
        below += values[i] < found;
        not_above += values[i] <= found;
    }
    ck_assert(below <= rank && rank < not_above);
}
END_TEST

/* A rectangle of noise in a constant plane, with a stray sample that ends the right bar early. */
START_TEST(bars_are_found_and_restored_to_the_sample)
{
    enum {
        SIDE = 24,
        BAR = 200,
        CHANGED = 201
    };
    Random random = random_seeded(_i);
    uint16_t memory[SIDE * SIDE];
    const Element element = _i & 1 ? ELEMENT_U16 : ELEMENT_U8;
    const Surface plane = {(uint8_t *)memory, sizeof(uint16_t[SIDE]), SIDE, SIDE, element};
    const int top = random_int(&random, 1, 5), bottom = random_int(&random, 1, 5);
    const int left = random_int(&random, 1, 5), right = random_int(&random, 1, 5);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const bool inside = y >= top && y < SIDE - bottom && x >= left && x < SIDE - 8;
            row_store(surface_at(&plane, 0, y), element, x,
                      inside ? random_int(&random, 0, BAR - 1) : BAR);
        }
    }
    row_store(surface_at(&plane, 0, SIDE / 2), element, SIDE - 1 - right, 0);

    Pool *pool;
    Bars bars;
    ck_assert_int_eq(pool_create(&pool, 2), OK);
    bars_find(&bars, &plane, 1, pool);
    pool_destroy(&pool);
    for (int i = 0; i < SIDE * SIDE; i++)
        row_store(surface_at(&plane, 0, i / SIDE), element, i % SIDE, CHANGED);
    for (int y = 0; y < SIDE; y++) {
        bars_restore_row(&plane, &bars, y);
        for (int x = 0; x < SIDE; x++) {
            const bool inside = y >= top && y < SIDE - bottom && x >= left && x < SIDE - right;
            ck_assert_int_eq(surface_sample(&plane, x, y), inside ? CHANGED : BAR);
        }
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, arena_cleans_up_once_and_in_reverse);
    tcase_add_loop_test(tests, bars_are_found_and_restored_to_the_sample, 0, 8);
    tcase_add_test(tests, region_refuses_what_cannot_be_had);
    tcase_add_loop_test(tests, pool_runs_every_job_once, 1, 9);
    tcase_add_loop_test(tests, a_batch_starts_after_those_that_it_names, 1, 6);
    tcase_add_test(tests, a_replay_respects_the_workers_and_the_order);
    tcase_add_test(tests, the_least_quota_above_a_group_counts);
    tcase_add_loop_test(tests, quantile_has_the_right_rank, 0, 20);
    return NULL;
}
