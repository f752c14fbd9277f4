#include "src/denoise/plan/schedule.h"

_Static_assert(NOISE_AHEAD > 0, "a span knows whether it is the last of its scene");
_Static_assert(MAX_TEMPORAL_RADIUS < MEASURE_LENGTH + NOISE_AHEAD,
               "neighbours are there when the noise is known");

Schedule schedule_for(const Preset *preset)
{
    Schedule schedule = {
        STEP_ROUND,
        {
            {STEP_MATCH, .behind = 1, .waits = true},
            {STEP_JUDGE, .ahead = CUT_RADIUS, .behind = CUT_RADIUS},
            {STEP_MEASURE, .ahead = MEASURE_LENGTH - 1},
            {STEP_SUMMARISE, .waits = true},
        },
    };
    for (int round = 0; round < preset->round_count; round++) {
        /* A picture lies in the spans that start up to their length before it. */
        const int reach = preset->rounds[round].length - 1;
        schedule.steps[schedule.count++] =
            round ? (Step){STEP_ROUND, reach, reach, .round = round}
                  : (Step){STEP_ROUND, NOISE_AHEAD, reach + NOISE_BEHIND, .waits = true};
    }
    /* Non-local means reads a picture until its last neighbour has been filtered. */
    schedule.steps[schedule.count++] =
        (Step){STEP_DELIVER, preset->nlmeans.temporal_radius, .waits = true};
    return schedule;
}

int schedule_latency(const Schedule *schedule, int lag)
{
    int pictures = 0;
    for (int i = 0; i < schedule->count; i++)
        pictures += step_delay(&schedule->steps[i], lag);
    return pictures;
}

int schedule_history(const Schedule *schedule)
{
    int pictures = 0;
    for (int i = 0; i < schedule->count; i++)
        pictures += schedule->steps[i].behind;
    return pictures;
}
