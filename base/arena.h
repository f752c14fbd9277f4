/* A bump allocator that also releases what memory alone does not. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

#include "base/error.h"

typedef void Cleanup(void *object);

/* A zeroed arena is valid and has no room. */
typedef struct Arena {
    unsigned char *memory;
    size_t size, used;
    struct CleanupRecord *last_cleanup;
} Arena;

/* What one allocation of `size` bytes takes of an arena; a clean-up takes arena_cost(1). */
size_t arena_cost(size_t size);

/* `memory` is aligned to a cache line and outlives the arena. */
void arena_init(Arena *arena, void *memory, size_t size);

/* Zeroed and aligned to a cache line; NULL when the arena is full. */
void *arena_alloc(Arena *arena, size_t size);

/* Has the next reset call cleanup(object). If there is no room, calls it now and fails. */
Error arena_defer(Arena *arena, Cleanup *cleanup, void *object);

/* Runs the clean-ups, last first, and empties the arena. */
void arena_reset(Arena *arena);

#endif
