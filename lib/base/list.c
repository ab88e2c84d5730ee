#include "base/list.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    size_t old_capacity = *capacity;
    *capacity = count < 4 ? 8 : count * 2;
    if (old_capacity || !count)
        return arena_grow(arena, items, old_capacity * size, *capacity * size);
    /* A list written as a literal has items but no capacity: they are not the arena's. */
    return memcpy(arena_alloc(arena, *capacity * size), items, count * size);
}

void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

int order_uint32(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}
