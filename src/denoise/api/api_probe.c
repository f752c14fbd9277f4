/* The public API of the helper in which a process with threads has drivers probed. */
#include <stdlib.h>

#include "folders.h"
#include "src/denoise/api/api.h"
#include "src/denoise/api/self_test.h"

const char *avd_probe_helper(void)
{
    const char *other = secure_getenv("AVDENOISE_PROBE_HELPER");
    return other && other[0] ? other : PROBE_HELPER;
}

int avd_probe_main(int argc, char **argv)
{
    return probe_main(argc, argv, backends_find, self_test_briefly);
}
