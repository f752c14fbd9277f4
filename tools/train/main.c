/* Runs the denoiser on pairs of clips for tools/retrain, which trains the weights. */
#include <string.h>

#include "tools/train/floats.h"
#include "tools/train/lessons.h"
#include "tools/train/random.h"
#include "tools/train/specks.h"
#include "tools/train/survey.h"

static void print_survey(const Clip *clean, const Clip *noisy, Processor *processor)
{
    static Example example;
    example_prepare(&example, clean, noisy, random_below(3) ? AVD_PRESET_MEDIUM : AVD_PRESET_FAST,
                    0, false, processor);
    survey_print(&example);
    example_free(&example);
}

static void print_each(void (*print)(const Clip *, const Clip *, Processor *), char **paths,
                       Processor *processor)
{
    for (; paths[0] && paths[1]; paths += 2) {
        Clip clean, noisy;
        clip_read(&clean, paths[0]);
        clip_read(&noisy, paths[1]);
        print(&clean, &noisy, processor);
        clip_free(&clean);
        clip_free(&noisy);
    }
    floats_flush();
}

int main(int argc, char **argv)
{
    Host host = {.reason = &(Reason){""}, .threads = 1, .cpu_features = cpu_features()};
    Processor *processor;
    if (pool_create(&host.pool, 1) || backend_cpu.open(&backend_cpu, &processor, &host, 0))
        errx(1, "cannot start the CPU back end");
    srand48(1);
    const bool has_pairs = argc >= 4 && argc % 2 == 0;
    if (has_pairs && !strcmp(argv[1], "survey"))
        print_each(print_survey, argv + 2, processor);
    else if (has_pairs && !strcmp(argv[1], "dust"))
        print_each(specks_print, argv + 2, processor);
    else if (!has_pairs || !lessons_teach(argv[1], argv + 2, argc / 2 - 1, processor))
        errx(2, "usage: %s survey|dust|quick|luma|chroma|pilot|wide CLEAN.y4m NOISY.y4m...",
             argv[0]);
    return 0;
}
