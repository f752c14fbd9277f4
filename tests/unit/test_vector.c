/* Every vector routine against the C one. */
#include <string.h>

#include "tests/unit/dsp_cases.h"
#include "tests/unit/runner.h"

#define SEEDS 200

START_TEST(vector_routine_matches_c)
{
    static DspInput in;
    static DspOutput expected, actual;
    const DspCase *routine = &dsp_cases[_i];
    Dsp plain, vector;
    dsp_init(&plain, 0);
    dsp_init(&vector, cpu_features());
    ck_assert_msg(memcmp((char *)&plain + routine->entry, (char *)&vector + routine->entry,
                         sizeof(void (*)(void))) != 0,
                  "%s has no vector version", routine->name);

    for (int seed = 0; seed < SEEDS; seed++) {
        dsp_input_init(&in, seed);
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
    tcase_add_loop_test(tests, vector_routine_matches_c, 0, dsp_case_count);
    return cpu_features() ? NULL : "there are no vector routines for this processor";
}
