/* Times every routine in Dsp, in C and as this processor runs it. */
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "tests/support/dsp_cases.h"

#define CALLS  200
#define ROUNDS 100

static double best_time(const DspCase *routine, unsigned features, const DspInput *in)
{
    static DspOutput out;
    Dsp dsp;
    dsp_init(&dsp, features);
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        out = in->start;
        const double start = clock_seconds();
        for (int call = 0; call < CALLS; call++)
            routine->run(&dsp, in, &out);
        best = fmin(best, (clock_seconds() - start) * 1e9 / CALLS);
    }
    return best;
}

int main(void)
{
    static DspInput in;
    dsp_input_init(&in, 0);
    printf("%-14s %10s %10s %7s\n", "routine", "C ns", "vector ns", "ratio");
    for (int i = 0; i < dsp_case_count; i++) {
        const double plain = best_time(&dsp_cases[i], 0, &in);
        const double vector = best_time(&dsp_cases[i], cpu_features(), &in);
        printf("%-14s %10.1f %10.1f %7.1f\n", dsp_cases[i].name, plain, vector, plain / vector);
    }
    return 0;
}
