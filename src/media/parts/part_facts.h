/* What a part says of itself: its place in which job, and how its video is coded. */
#ifndef SRC_MEDIA_PARTS_PART_FACTS_H
#define SRC_MEDIA_PARTS_PART_FACTS_H

#include "src/media/encode/encoder.h"
#include "src/media/parts/part_file.h"
#include "src/media/parts/part_identity.h"

/* A part has the frames from one of the video's times until before another. */
typedef struct PartPlace {
    int64_t index, count;
    int64_t from, until; /* INT64_MIN in the first part, and INT64_MAX in the last */
} PartPlace;

typedef struct PartFacts {
    PartIdentity identity;
    PartPlace place;
    int64_t first_frame, frames;
    int64_t repeats;       /* among those, which the input does not have */
    int version, revision; /* of the format, and of the filter */
    AVPacket *prints;      /* of the input; NULL in format 1 */
    int64_t delay;         /* the most packets by which one comes after its frame's turn */
    Complaint damage;
    CodedVideo video;
} PartFacts;

/* `facts` starts zeroed for reading, and needs freeing even if that fails. */
void part_facts_free(PartFacts *facts);

int part_facts_write(PartFile *part, const PartFacts *facts, const Fingerprints *prints);

/* Goes through the whole of a part. */
int part_facts_read(PartFacts *facts, PartFile *part);

static inline int64_t part_facts_next_frame(const PartFacts *facts)
{
    return facts->first_frame + facts->frames - facts->repeats;
}

/* Whether one decoder, set up once, takes the packets of both. */
bool part_facts_same_video(const PartFacts *one, const PartFacts *other);

#endif
