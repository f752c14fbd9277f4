/* One call of every routine in Dsp, for comparing its versions and for timing them. */
#ifndef TESTS_SUPPORT_DSP_CASES_H
#define TESTS_SUPPORT_DSP_CASES_H

#include "kernels/cpu/tubes/dsp.h"

#define CASE_WIDTH 200
#define CASE_ROWS  (TUBE_MAX + BLOCK + 1)

/* Routines write only here. Whatever they should leave alone is compared too. */
typedef struct DspOutput {
    Cube cube, guide;
    Shares shares;
    Template template;
    Mixing mixing;
    Comparison comparison;
    SampleRange range;
    int kept;
    uint32_t sums[BLOCK][CASE_WIDTH];
    uint16_t row[CASE_WIDTH];
} DspOutput;

typedef struct DspInput {
    Tables tables;
    DspOutput start; /* what the output holds before the call, made by the C routines */
    uint16_t samples[CASE_ROWS][CASE_WIDTH];
    TubeBlocks blocks;
    NoiseTable plain_noise, guided_noise;
    int inverse_level, sweeps, weight, amount;
    int width, right, down;
} DspInput;

typedef struct DspCase {
    const char *name;
    size_t entry; /* its offset in Dsp */
    void (*run)(const Dsp *dsp, const DspInput *in, DspOutput *out);
} DspCase;

extern const DspCase dsp_cases[];
extern const int dsp_case_count;

/* Seed 0 is the common case, a tube of eight at 8 bits; odd seeds give extreme samples. */
void dsp_input_init(DspInput *in, int seed);

#endif
