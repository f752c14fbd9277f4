/* Writes a moment of blank video to memory, just as a plan says, and opens that as an input. */
#ifndef SRC_MEDIA_REHEARSAL_REHEARSAL_H
#define SRC_MEDIA_REHEARSAL_REHEARSAL_H

#include "src/media/mux/output.h"

typedef struct Rehearsal {
    MediaJob job;
    OutputPlan plan;
    Output output;
    bool readable; /* or else `found` is empty */
    Input found;

    /* After a failure: */
    HeldError error;
    int culprit; /* the output's stream that it concerns, or -1 */
} Rehearsal;

/* Says nothing to the user. `rehearsal` needs closing even if this fails. */
int rehearsal_run(Rehearsal *rehearsal, const OutputPlan *plan);
void rehearsal_close(Rehearsal *rehearsal);

#endif
