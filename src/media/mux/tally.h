/* Counts what goes to a muxer, and what can be read from the finished file, and compares the two.
 */
#ifndef SRC_MEDIA_MUX_TALLY_H
#define SRC_MEDIA_MUX_TALLY_H

#include "src/media/plan/plan.h"

/* Of one stream. Times are in seconds: those of showing, and those of decoding. */
typedef struct Tally {
    enum AVMediaType type;
    bool is_main, is_unlisted; /* the denoised video; a stream that readers may pass over */
    int64_t packets, bytes;
    int64_t hidden; /* packets besides those, which an edit list leaves out */
    struct {
        bool any;
        double first, last;
    } times[2];
    double longest; /* of a packet */
} Tally;

void tally_add(Tally *tally, const AVPacket *packet, const AVStream *stream);

/* Sets an input's wishes for reading the plan's output, and returns a job to open it with. */
MediaJob tally_prepare_reading(Input *input, const OutputPlan *plan);

/* Reads the output without decoding it. Reports a mismatch, and gives the index of its stream. */
int tally_verify(const Tally *written, unsigned count, const OutputPlan *plan,
                 const MediaFile *file, int *culprit);

#endif
