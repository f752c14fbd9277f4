/* Gathers the grain of frames into the segments of a table, and gives those their times. */
#ifndef SRC_MEDIA_ANALYSIS_GRAIN_H
#define SRC_MEDIA_ANALYSIS_GRAIN_H

#include "src/media/analysis/grain_meter.h"
#include "src/media/filter/filter.h"
#include "src/media/plan/pacing.h"

/* Frames in a row, with no cut between them. Times are the input's. */
typedef struct GrainRun {
    int64_t starts_scene, frames, start, end;
    GrainSums sums;
} GrainRun;

typedef struct Grain {
    const MediaGrain *wanted;
    AVIOContext *io;
    AVRational time_base, period;
    bool steady; /* the output keeps no times but its rate */
    int64_t lead, first_pts, frames_before;
    int64_t written_until;
    GrainRun current;
} Grain;

void grain_run_extend(GrainRun *run, const GrainRun *next);

/* `grain` starts zeroed, and needs closing even if opening fails. */
int grain_open(Grain *grain, const MediaGrain *wanted, const Input *input, const Pacing *pacing);
void grain_close(Grain *grain);

void grain_add(Grain *grain, const GrainRun *run);
int grain_finish(Grain *grain);

#endif
