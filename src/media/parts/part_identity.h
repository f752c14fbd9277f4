/* What tells one job's parts from another's. */
#ifndef SRC_MEDIA_PARTS_PART_IDENTITY_H
#define SRC_MEDIA_PARTS_PART_IDENTITY_H

#include "src/media/common/fingerprints.h"

typedef struct PartIdentity {
    char input[33]; /* a hash of samples of it, whatever its name and date */
    char *settings; /* as options */
} PartIdentity;

/* `identity` starts zeroed. The result is stored, so what this gives for a job must never change.
 */
int part_identity_of_input(PartIdentity *identity, const MediaJob *job);

void part_identity_free(PartIdentity *identity);

#endif
