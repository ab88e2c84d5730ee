/* A hash table from bytes to pointers, in an arena. Keys are borrowed and must outlive it. It
 * cannot be walked, so no output can depend on its order. */
#ifndef CTX_BASE_MAP_H
#define CTX_BASE_MAP_H

#include "base/str.h"

typedef struct {
    Arena *arena;
    struct MapSlot *slots;
    size_t count;
    size_t capacity;
} Map;

static inline Map map_new(Arena *arena)
{
    return (Map){.arena = arena};
}

/* NULL when `key` is absent. */
void *map_get(const Map *map, Span key);

/* Where the value of `key` is kept, NULL if it is new. Valid until the next insertion. */
NEVER_NULL void **map_slot(Map *map, Span key);

/* For use as a set: true if `key` was not there before. */
bool map_add(Map *map, Span key);

#endif
