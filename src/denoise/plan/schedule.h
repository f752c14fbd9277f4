/*
 * The steps that every picture goes through, in order, and how far each looks ahead and back.
 * The window's delays, its size and the context of a result all follow from this table.
 */
#ifndef SRC_DENOISE_PLAN_SCHEDULE_H
#define SRC_DENOISE_PLAN_SCHEDULE_H

#include "src/denoise/plan/presets.h"

/* A pair of pictures is compared with this many pairs on either side, to tell a cut. */
#define CUT_RADIUS 2
/* Noise is measured in tubes of this length, which no round falls short of. */
#define MEASURE_LENGTH 8
/* The measurements that start this near to a span are pooled for it. */
#define NOISE_BEHIND 8
#define NOISE_AHEAD  1

typedef enum StepKind {
    STEP_MATCH,     /* reads how well the motion explains the picture */
    STEP_JUDGE,     /* decides whether it starts a scene */
    STEP_MEASURE,   /* starts measuring the noise of the span that it begins */
    STEP_SUMMARISE, /* starts the survey of that measurement */
    STEP_ROUND,     /* filters that span, and resolves the picture; once for each round */
    STEP_DELIVER,   /* is the caller's, and comes last */
} StepKind;

typedef struct Step {
    StepKind kind;
    int ahead, behind; /* the pictures of the step before that it depends on, beside its own */
    bool waits;        /* for work in the background, and so lags behind as the back end does */
    int round;
} Step;

#define MAX_STEPS (STEP_DELIVER + MAX_ROUNDS)

typedef struct Schedule {
    int count;
    Step steps[MAX_STEPS];
} Schedule;

Schedule schedule_for(const Preset *preset);

/* How many pictures a step stays behind the step before it. */
static inline int step_delay(const Step *step, int lag)
{
    return step->ahead + (step->waits ? lag : 0);
}

/* The most pictures that can have been added and not be ready. Without a lag, that is also how many
 * pictures after its own a result depends on. */
int schedule_latency(const Schedule *schedule, int lag);

/* How many pictures before its own a result depends on. */
int schedule_history(const Schedule *schedule);

#endif
