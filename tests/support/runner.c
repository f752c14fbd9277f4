#include "tests/support/runner.h"

#include <stdio.h>

#define STATUS_SKIPPED  77
#define TIMEOUT_SECONDS 300 /* only against hangs; sanitizers and emulators are slow */

int main(int argc, char **argv)
{
    Suite *suite = suite_create(argc > 0 ? argv[0] : "unit");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);

    const char *obstacle = add_tests(tests);
    if (obstacle)
        printf("skipped: %s\n", obstacle);
    else
        srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return obstacle ? STATUS_SKIPPED : failed > 0;
}
