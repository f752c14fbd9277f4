/* Tells whether a stored part is sound, and belongs to a job. */
#ifndef SRC_MEDIA_PARTS_PART_CHECK_H
#define SRC_MEDIA_PARTS_PART_CHECK_H

#include "src/media/parts/part_facts.h"

typedef enum PartState {
    PART_IS_SOUND,
    PART_IS_MISSING,
    PART_IS_DAMAGED,
    PART_IS_FOREIGN,
} PartState;

typedef struct CheckedPart {
    const char *name; /* lasts until another part is opened */
    PartFacts facts;  /* need freeing whatever the result */
} CheckedPart;

/*
 * Reads all of it, unless the parts are skimmed, and returns its state or an error. It is one if
 * the part cannot be read or has a later version; and if it belongs to another job, unless `remedy`
 * is NULL. That ends the message, and starts with its own punctuation. An identity without settings
 * stands for any.
 */
int part_check(CheckedPart *part, const MediaParts *parts, int index, const PartIdentity *identity,
               Fingerprints *prints, const char *remedy);

/* Reads all of it, and reports nothing. */
bool part_is_damaged(const MediaParts *parts, int index, bool *exists);

#endif
