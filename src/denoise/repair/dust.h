/* Specks, hairs and dropouts: what one picture has and its witnesses lack, unless it is moving. */
#ifndef SRC_DENOISE_REPAIR_DUST_H
#define SRC_DENOISE_REPAIR_DUST_H

#include "src/denoise/repair/speck_facts.h"

typedef void SpeckWatcher(void *opaque, const Speck *speck, const SpeckFacts *facts);

typedef struct Duster {
    const PlaneShape *shapes;
    int planes;
    float sensitivity;     /* 1 is the usual one */
    SpeckWatcher *watcher; /* for training: it sees every speck that is judged; or NULL */
    void *opaque;
} Duster;

/* Repairs `planes`, a copy of those of `own`, and returns the number of specks. The witnesses have
 * their suspects too. */
int dust_remove(const Duster *duster, const Surface *planes, const Witness *own);

#endif
