/*
 * Gives frames their times in the output. Most containers keep the input's. Others count frames at
 * one rate, and there a frame that lasts longer is repeated, so that the next one is not early.
 */
#ifndef SRC_MEDIA_PLAN_PACING_H
#define SRC_MEDIA_PLAN_PACING_H

#include "src/media/common/packets.h"
#include "src/media/plan/plan.h"

typedef struct Pacing {
    const OutputPlan *plan;
    AVRational time_base; /* of the results */
    bool counts_frames;
    bool leaves_gaps; /* the container can leave slots empty */
    bool cannot_repeat;
    int64_t lead; /* by which the sound starts before the video */

    bool started;
    TimeSpan span;     /* of the frame at hand, in the input */
    int64_t origin;    /* the input's time at slot 0 */
    int64_t first;     /* the output's */
    int64_t next, end; /* the first free slot, and the first after that frame's */
    int copies;        /* of that frame so far */
    bool told_of_repeats, told_of_moves, told_of_loss;
} Pacing;

void pacing_open(Pacing *pacing, const OutputPlan *plan, enum AVCodecID codec);

/* Takes the input's times of a frame. pacing_next() then gives the output's, for each copy. */
int pacing_add(Pacing *pacing, TimeSpan span);
bool pacing_next(Pacing *pacing, TimeSpan *placed);

/* Makes the last frame last until this time of the output, and to its own end. */
int pacing_finish(Pacing *pacing, int64_t time);

/* The input's time for one of the output's. */
int64_t pacing_input_time(const Pacing *pacing, int64_t time);

/* In microseconds: how much later than the video a stream starts, or 0 if too little to see. */
int64_t pacing_offset(const Input *input, const AVStream *stream);

#endif
