#include "backends/gpu/constants.h"

#include <string.h>

#include "base/common.h"

_Static_assert(sizeof(NoiseTable) == sizeof(int32_t) * NOISE_WORDS, "see tube_params.h");
_Static_assert(sizeof(NoiseSample) == sizeof(int32_t) * SAMPLE_WORDS, "see tube_params.h");

static void widen(int32_t *words, const void *halves, size_t size)
{
    const int16_t *from = halves;
    for (size_t i = 0; i < size / sizeof(*from); i++)
        words[i] = from[i];
}

static void fill_unit(int32_t *words, const GainUnit *unit)
{
    _Static_assert(sizeof(unit->local) == 3 * sizeof(*words), "see tube_params.h");
    widen(words + UNIT_POSITION, unit->position, sizeof(unit->position));
    widen(words + UNIT_TIME, unit->time, sizeof(unit->time));
    widen(words + UNIT_BROAD, unit->broad, sizeof(unit->broad));
    memcpy(words + UNIT_LOCAL, unit->local, sizeof(unit->local));
    words[UNIT_LOCAL + 3] = unit->to_trust * (1 << 16) + (uint16_t)unit->to_gain;
}

void gpu_constants_fill(int32_t *words)
{
    Tables tables;
    tables_init(&tables);
    widen(words + AT_BASIS, tables.basis, sizeof(tables.basis));
    widen(words + AT_TRANSPOSED, tables.transposed, sizeof(tables.transposed));
    widen(words + AT_TURNS, tables.turns, sizeof(tables.turns));
    for (int row = 0; row < TUBE_MAX; row++)
        for (int t = 0; t < TUBE_MAX / 2; t++)
            words[AT_ODD + row * (TUBE_MAX / 2) + t] = tables.odd[row][t][0];
    for (int i = 0; i < BLOCK_AREA; i++)
        words[AT_WINDOW + i] = tables.window[i];

    words += AT_MODELS;
    for (int model = 0; model < MODELS; model++)
        for (int set = 0; set < GAIN_SETS; set++)
            for (int unit = 0; unit < MAX_UNITS; unit++, words += UNIT_WORDS)
                fill_unit(words, &gain_models[model].unit[set][unit]);
}
