#include "src/media/common/size_limit.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <libavutil/avstring.h>

static _Atomic uint64_t refused; /* the width above the height, or 0 */

bool size_limit_check(unsigned width, unsigned height)
{
    if (width <= AVD_MAX_SIDE && height <= AVD_MAX_SIDE && width * height <= AVD_MAX_AREA)
        return true;
    refused = (uint64_t)width << 32 | height;
    return false;
}

void size_limit_overhear(const char *line)
{
    const char *size;
    if (!av_strstart(line, "Picture size ", &size) && /* libavutil */
        !av_strstart(line, "Frame size ", &size))     /* dav1d */
        return;
    char *end;
    const unsigned long width = strtoul(size, &end, 10);
    if (*end == 'x')
        size_limit_check(width, strtoul(end + 1, NULL, 10));
}

bool size_limit_take(char *text, size_t size)
{
    const uint64_t taken = atomic_exchange(&refused, 0);
    if (taken)
        snprintf(text, size, "%ux%u is too large; the limits are %d a side and %d pixels",
                 (unsigned)(taken >> 32), (unsigned)taken, AVD_MAX_SIDE, AVD_MAX_AREA);
    return taken;
}
