#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/vulkan/cache.h"
#include "tests/support/runner.h"
#include "tests/vulkan/rig.h"

static char root[PATH_MAX], folder[PATH_MAX], file[PATH_MAX];

static void join(char *path, const char *parent, const char *name)
{
    ck_assert_int_lt(snprintf(path, PATH_MAX, "%s/%s", parent, name), PATH_MAX);
}

static void choose_folder(void)
{
    join(root, getenv("XDG_CACHE_HOME"), "XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(root));
    join(folder, root, "not/yet/there");
}

/* Counts what is in the folder, and leaves the first name in `file`. */
static size_t list_folder(void)
{
    glob_t found;
    join(file, folder, "*");
    if (glob(file, 0, NULL, &found))
        return 0;
    const size_t count = found.gl_pathc;
    ck_assert_int_lt(snprintf(file, sizeof(file), "%s", found.gl_pathv[0]), PATH_MAX);
    globfree(&found);
    return count;
}

/* Builds a pipeline, and returns how many bytes the driver was given to start from. */
static size_t run_with(const char *cache_folder)
{
    Rig rig;
    shim()->cache_size = 0;
    ck_assert_int_eq(rig_open(&rig, cache_folder), OK);
    ck_assert_int_eq(api->prepare(rig.device, KERNEL_halve), OK);
    ck_assert_int_eq(rig_close(&rig), OK);
    ck_assert_str_eq(rig.reason.text, "");
    return shim()->cache_size;
}

static struct stat status_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status;
}

static void flip_bit(long offset)
{
    FILE *stream = fopen(file, "r+b");
    ck_assert(stream && !fseek(stream, offset, SEEK_SET));
    const int byte = fgetc(stream);
    ck_assert(byte != EOF && !fseek(stream, offset, SEEK_SET));
    ck_assert(fputc(byte ^ 1, stream) != EOF && !fclose(stream));
}

START_TEST(a_second_run_reads_the_file_and_leaves_it_alone)
{
    ck_assert_uint_eq(run_with(folder), 0);
    ck_assert_uint_eq(list_folder(), 1);
    const struct stat first = status_of(file);
    ck_assert_uint_eq(run_with(folder), first.st_size - sizeof(uint64_t));
    ck_assert_uint_eq(status_of(file).st_ino, first.st_ino);
}
END_TEST

enum {
    EMPTIED,
    SHORTENED,
    LENGTHENED,
    BAD_CHECKSUM,
    BAD_DATA,
    OTHER_DRIVER,
    FIFO,
    DAMAGES
};

START_TEST(damage_never_reaches_the_driver_and_is_repaired)
{
    run_with(folder);
    ck_assert_uint_eq(list_folder(), 1);
    const off_t size = status_of(file).st_size;
    if (_i == BAD_CHECKSUM || _i == BAD_DATA)
        flip_bit(_i == BAD_DATA ? size - 1 : 0);
    else if (_i == OTHER_DRIVER)
        ck_assert(cache_write(file, 1, root, 100));
    else if (_i == FIFO)
        ck_assert(!unlink(file) && !mkfifo(file, S_IRWXU));
    else
        ck_assert(!truncate(file, _i == EMPTIED ? 0 : _i == SHORTENED ? size - 1 : size + 1));

    ck_assert_uint_eq(run_with(folder), 0);
    ck_assert_uint_gt(run_with(folder), 0);
}
END_TEST

/* Permissions would not stop root, so the obstacles are files of the wrong type. */
START_TEST(an_unwritable_cache_is_harmless_and_leaves_no_litter)
{
    run_with(folder);
    ck_assert_uint_eq(list_folder(), 1);
    char below_a_file[PATH_MAX];
    join(below_a_file, file, "cache");
    ck_assert_uint_eq(run_with(below_a_file), 0);

    ck_assert(!unlink(file) && !mkdir(file, S_IRWXU));
    ck_assert_uint_eq(run_with(folder), 0);
    ck_assert_uint_eq(list_folder(), 1);

    char too_long[2 * PATH_MAX] = {0};
    memset(too_long, 'x', sizeof(too_long) - 1);
    ck_assert_uint_eq(run_with(too_long), 0);
}
END_TEST

START_TEST(without_a_folder_nothing_is_kept)
{
    ck_assert(!chdir(root) && !setenv("XDG_CACHE_HOME", root, 1));
    ck_assert(!setenv("MESA_SHADER_CACHE_DISABLE", "true", 1));
    ck_assert_uint_eq(run_with(NULL), 0);
    ck_assert_uint_eq(run_with(NULL), 0);
    ck_assert_int_eq(rmdir(root), 0);
}
END_TEST

static bool write_and_read_back(size_t size)
{
    static const char data[1 << 16];
    bool whole = true;
    for (int i = 0; i < 100 && whole; i++) {
        size_t found;
        whole = cache_write(file, 1, data, size);
        free(cache_read(file, 1, &found));
        whole &= found > 0;
    }
    return whole;
}

START_TEST(two_processes_never_see_half_a_file)
{
    join(file, folder, "shared");
    const pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (!child)
        _exit(!write_and_read_back(1 << 16));
    ck_assert(write_and_read_back(1 << 15));
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ck_assert_uint_eq(list_folder(), 1);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, choose_folder, NULL);
    tcase_add_test(tests, a_second_run_reads_the_file_and_leaves_it_alone);
    tcase_add_loop_test(tests, damage_never_reaches_the_driver_and_is_repaired, 0, DAMAGES);
    tcase_add_test(tests, an_unwritable_cache_is_harmless_and_leaves_no_litter);
    tcase_add_test(tests, without_a_folder_nothing_is_kept);
    tcase_add_test(tests, two_processes_never_see_half_a_file);
    return getenv("XDG_CACHE_HOME") ? NULL : "check-cache runs this";
}
