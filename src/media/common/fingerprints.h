/*
 * Hashes of all that a job has read of its input, so that a stored part can tell whether that has
 * changed since. A file is hashed in blocks of a mebibyte, and numbered images one by one.
 */
#ifndef SRC_MEDIA_COMMON_FINGERPRINTS_H
#define SRC_MEDIA_COMMON_FINGERPRINTS_H

#include <stdatomic.h>

#include "src/media/common/bytes.h"
#include "src/media/common/media.h"

typedef struct Fingerprints {
    const MediaJob *job;
    _Atomic uint64_t *hashes; /* 0 for what has not been read */
    int64_t count;
} Fingerprints;

/* `prints` starts zeroed, and needs closing even if opening fails. */
int fingerprints_open(Fingerprints *prints, const MediaJob *job);
void fingerprints_close(Fingerprints *prints);

/* For the thread that reads. Among images, `offset` and `size` count those. */
int fingerprints_take(Fingerprints *prints, int64_t offset, int64_t size);

/* For any thread. */
void fingerprints_store(const Fingerprints *prints, Buffer *out);

/* Whether the input still has what was stored, or an error. Nothing is read twice. */
int fingerprints_match(Fingerprints *prints, Bytes stored);

#endif
