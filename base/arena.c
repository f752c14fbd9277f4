#include "base/arena.h"

#include <string.h>

#include "base/common.h"

typedef struct CleanupRecord {
    struct CleanupRecord *previous;
    Cleanup *cleanup;
    void *object;
} CleanupRecord;

size_t arena_cost(size_t size)
{
    return align_up(size, CACHE_LINE);
}

void arena_init(Arena *arena, void *memory, size_t size)
{
    *arena = (Arena){.memory = memory, .size = size - size % CACHE_LINE};
}

void *arena_alloc(Arena *arena, size_t size)
{
    if (!arena->memory || size > arena->size - arena->used)
        return NULL;
    void *block = arena->memory + arena->used;
    arena->used += arena_cost(size);
    return memset(block, 0, size);
}

Error arena_defer(Arena *arena, Cleanup *cleanup, void *object)
{
    CleanupRecord *record = arena_alloc(arena, sizeof(*record));
    if (!record) {
        cleanup(object);
        return ERROR_MEMORY;
    }
    *record = (CleanupRecord){arena->last_cleanup, cleanup, object};
    arena->last_cleanup = record;
    return OK;
}

void arena_reset(Arena *arena)
{
    for (const CleanupRecord *record = arena->last_cleanup; record; record = record->previous)
        record->cleanup(record->object);
    arena->last_cleanup = NULL;
    arena->used = 0;
}
