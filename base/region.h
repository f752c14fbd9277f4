/*
 * One mapping for all the buffers of an object. The code that carves it runs twice, first to add
 * up the size and then for real, so that there is one allocation to check and one to release:
 *
 *     carve(object, &region);
 *     if (region_commit(&region) == OK)
 *         carve(object, &region);
 */
#ifndef BASE_REGION_H
#define BASE_REGION_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Starts zeroed. */
typedef struct Region {
    unsigned char *memory;
    uint64_t size, used;
} Region;

/* Zeroed and aligned to a cache line; NULL until the region is committed. */
void *region_take(Region *region, uint64_t size);

Error region_commit(Region *region);
/* Only a hint. Such pages are quicker to reach, but take memory for what is never touched too. */
void region_prefer_huge_pages(const Region *region);
void region_free(Region *region);

#endif
