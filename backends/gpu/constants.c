#include "backends/gpu/constants.h"

#include <string.h>

#include "base/common.h"

_Static_assert(sizeof(NoiseTable) == sizeof(int32_t) * NOISE_WORDS, "see tube_params.h");
_Static_assert(AT_NOISE % 4 == 0 && NOISE_WORDS % 4 == 0, "units are loaded as quads");
_Static_assert(sizeof(NoiseSample) == sizeof(int32_t) * SAMPLE_WORDS, "see tube_params.h");

static void widen(int32_t *words, const void *halves, size_t size)
{
    const int16_t *from = halves;
    for (size_t i = 0; i < size / sizeof(*from); i++)
        words[i] = from[i];
}

void gpu_constants_fill(int32_t *words)
{
    Tables tables;
    tables_init(&tables);
    widen(words + AT_BASIS, tables.basis, sizeof(tables.basis));
    widen(words + AT_TRANSPOSED, tables.transposed, sizeof(tables.transposed));
    memcpy(words + AT_HALVES + AT_BASIS / 2, tables.basis, sizeof(tables.basis));
    memcpy(words + AT_HALVES + AT_TRANSPOSED / 2, tables.transposed, sizeof(tables.transposed));
    widen(words + AT_TURNS, tables.turns, sizeof(tables.turns));
    for (int row = 0; row < TUBE_MAX; row++)
        for (int t = 0; t < TUBE_MAX / 2; t++)
            words[AT_ODD + row * (TUBE_MAX / 2) + t] = tables.odd[row][t][0];
    for (int i = 0; i < BLOCK_AREA; i++)
        words[AT_WINDOW + i] = tables.window[i];
}
