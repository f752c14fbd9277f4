/* All the parts of a job, checked against its input and each other. */
#ifndef SRC_MEDIA_PARTS_PART_CHAIN_H
#define SRC_MEDIA_PARTS_PART_CHAIN_H

#include "src/media/parts/part_facts.h"

typedef struct PartChain {
    PartFacts first; /* whose video stands for all */
    int count;
    int64_t frames, delay;
    int last_version;
    Complaint damage; /* of the input, as the first part to meet it saw it */
} PartChain;

/* Names every part that is missing or unfit. `chain` starts zeroed, and needs closing even then. */
int part_chain_open(PartChain *chain, const MediaJob *job);
void part_chain_close(PartChain *chain);

#endif
