/* The largest picture, and how to tell that libav has met a larger one. */
#ifndef SRC_MEDIA_COMMON_SIZE_LIMIT_H
#define SRC_MEDIA_COMMON_SIZE_LIMIT_H

#include <stdbool.h>
#include <stddef.h>

#include "src/avdenoise.h"

/* For a decoder's max_pixels, which counts the padding of rows and blocks too. */
#define SIZE_LIMIT_PADDED_AREA (AVD_MAX_AREA + 256 * AVD_MAX_SIDE)

/* Remembers a size that is too large, and returns false for it. Safe from any thread. */
bool size_limit_check(unsigned width, unsigned height);

/* Does the same with a line of libav's log, the only place where it names a size it refuses. */
void size_limit_overhear(const char *line);

/* Forgets the remembered size. If there was one, returns true and says what is wrong with it. */
bool size_limit_take(char *text, size_t size);

#endif
