/* Every vector routine against the C one. */
#include "tests/support/dsp_cases.h"
#include "tests/support/versions.h"

#define SEEDS 200

START_TEST(vector_routine_matches_c)
{
    COMPARE_VERSIONS(dsp_cases[_i], SEEDS, Dsp, dsp_init, DspInput, dsp_input_init, DspOutput);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, vector_routine_matches_c, 0, dsp_case_count);
    return cpu_features() ? NULL : "there are no vector routines for this processor";
}
