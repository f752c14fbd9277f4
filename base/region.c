#include "base/region.h"

#include <assert.h>
#include <sys/mman.h>

#include "base/common.h"

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define RED_ZONE 256
#else
#define ASAN_POISON_MEMORY_REGION(address, size)   ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define RED_ZONE                                   0
#endif

void *region_take(Region *region, uint64_t size)
{
    const uint64_t start = region->used;
    region->used += (size + RED_ZONE + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (!region->memory)
        return NULL;

    assert(region->used <= region->size);
    unsigned char *block = region->memory + start;
    ASAN_POISON_MEMORY_REGION(block + size, region->used - start - size);
    return block;
}

Error region_commit(Region *region)
{
    if (region->used > PTRDIFF_MAX)
        return ERROR_MEMORY;
    void *memory =
        mmap(NULL, region->used, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return ERROR_MEMORY;
    *region = (Region){.memory = memory, .size = region->used};
    return OK;
}

void region_prefer_huge_pages(const Region *region)
{
#ifdef MADV_HUGEPAGE
    (void)madvise(region->memory, region->size, MADV_HUGEPAGE);
#else
    (void)region;
#endif
}

void region_free(Region *region)
{
    if (region->memory) {
        ASAN_UNPOISON_MEMORY_REGION(region->memory, region->size);
        (void)munmap(region->memory, region->size);
    }
    *region = (Region){0};
}
