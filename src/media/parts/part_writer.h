/* Encodes the video into a part, or into one after another. */
#ifndef SRC_MEDIA_PARTS_PART_WRITER_H
#define SRC_MEDIA_PARTS_PART_WRITER_H

#include <stdatomic.h>

#include "src/media/parts/part_facts.h"
#include "src/media/plan/pacing.h"

/* The part would not join those before it. */
#define PART_UNLIKE FFERRTAG('P', 'U', 'N', 'L')

/* What a run is to make. Without a count or an end, it goes on to as many parts as it takes. */
typedef struct PartOrder {
    PartIdentity identity;
    PartPlace place;
    const PartFacts *before; /* one that it has to be like; may be NULL */
} PartOrder;

typedef struct PartWriter {
    const MediaJob *job;
    const Input *input;
    Encoder encoder;
    Pacing pacing;
    PartFile file;
    PartFacts facts; /* borrows the order's identity */
    GrainRun grain;
    int64_t packets;
    int64_t bytes; /* of the parts that are complete */
    double start_time;

    Complaint damage; /* written once by the thread that reads, before the flag */
    atomic_bool damaged;
} PartWriter;

/* `writer` starts zeroed, and needs closing even if opening fails. */
int part_writer_open(PartWriter *writer, const OutputPlan *plan, const PartOrder *order);
void part_writer_close(PartWriter *writer);

/* For the thread that reads, before a frame is denoised. */
void part_writer_note_damage(PartWriter *writer);

/* For another. The frame may be changed. */
int part_writer_add(PartWriter *writer, AVFrame *frame, const GrainRun *grain);

/* Once both have ended. */
int part_writer_finish(PartWriter *writer);

#endif
