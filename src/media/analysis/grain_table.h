/* Writes the "filmgrn1" text from which AV1 encoders take their film grain parameters. */
#ifndef SRC_MEDIA_ANALYSIS_GRAIN_TABLE_H
#define SRC_MEDIA_ANALYSIS_GRAIN_TABLE_H

#include <libavformat/avio.h>

#include "src/media/analysis/grain_meter.h"

typedef struct GrainSegment {
    int64_t start, end; /* in 1e-7 s from the first frame; `end` itself is left out */
    GrainSums sums;
} GrainSegment;

/* Both leave any failure to write in `io`, for file_io_check_write(). */
void grain_table_begin(AVIOContext *io);
void grain_table_add(AVIOContext *io, const GrainSegment *segment);

#endif
