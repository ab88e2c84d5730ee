#include "base/arena.h"

#include "base/os.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Allocations from LARGE up get a block of their own. Under AddressSanitizer all do, or it could
 * not see one run into the next. */
#ifdef CTX_SANITIZE
enum { LARGE = 1 };
#else
enum { LARGE = 8 * 1024 };
#endif
enum { SHARED_BLOCK = 60 * 1024, HUGE_BLOCK = 4 << 20, ALIGNMENT = alignof(max_align_t) };

typedef struct Block {
    struct Block *next;
    struct Block **link; /* the pointer to this block, to mend when realloc moves it */
    alignas(max_align_t) char bytes[];
} Block;

typedef struct Deferred {
    struct Deferred *next;
    void (*release)(void *);
    void *resource;
} Deferred;

struct Arena {
    Block *blocks;
    Deferred *deferred;
    char *spare;
    size_t spare_size;
};

static void (*exhaustion_handler)(void);

void arena_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void arena_exhausted(void)
{
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

Arena *arena_new(void)
{
    Arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        arena_exhausted();
    return arena;
}

static void free_child(void *child)
{
    arena_free(child);
}

Arena *arena_child(Arena *parent)
{
    Arena *child = arena_new();
    arena_defer(parent, free_child, child);
    return child;
}

void arena_reset(Arena *arena)
{
    for (const Deferred *deferred = arena->deferred; deferred; deferred = deferred->next)
        deferred->release(deferred->resource);
    for (Block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){0};
}

void arena_free(Arena *arena)
{
    if (arena)
        arena_reset(arena);
    free(arena);
}

void arena_defer(Arena *arena, void (*release)(void *), void *resource)
{
    Deferred *deferred = NEW(arena, Deferred);
    *deferred = (Deferred){arena->deferred, release, resource};
    arena->deferred = deferred;
}

static size_t block_size(size_t payload)
{
    if (payload > PTRDIFF_MAX - sizeof(Block))
        arena_exhausted();
    return sizeof(Block) + payload;
}

static char *link_block(Block *block)
{
    *block->link = block;
    if (block->next)
        block->next->link = &block->next;
    return block->bytes;
}

static char *adopt_block(Arena *arena, Block *block)
{
    if (!block)
        arena_exhausted();
    block->next = arena->blocks;
    block->link = &arena->blocks;
    return link_block(block);
}

static Block *resize_block(Block *old, size_t payload)
{
    Block *block = realloc(old, block_size(payload));
    if (!block)
        arena_exhausted();
    if (payload >= HUGE_BLOCK)
        os_prefer_huge_pages(block, block_size(payload));
    return block;
}

void *arena_alloc(Arena *arena, size_t size)
{
    if (size >= LARGE)
        return adopt_block(arena, resize_block(NULL, size));
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->spare || size > arena->spare_size) {
        arena->spare = adopt_block(arena, malloc(block_size(SHARED_BLOCK)));
        arena->spare_size = SHARED_BLOCK;
    }
    char *bytes = arena->spare;
    arena->spare += size;
    arena->spare_size -= size;
    return bytes;
}

static size_t array_size(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        arena_exhausted();
    return total;
}

void *arena_table(Arena *arena, size_t count, size_t size)
{
    size_t total = array_size(count, size);
    return memset(arena_alloc(arena, total), 0, total);
}

void *arena_zeroed(Arena *arena, size_t count, size_t size)
{
    size_t total = array_size(count, size);
    /* calloc leaves fresh pages untouched, so a large sparse array costs what is used of it. */
    if (total >= LARGE)
        return adopt_block(arena, calloc(1, block_size(total)));
    return arena_table(arena, count, size);
}

void *arena_grow(Arena *arena, void *old, size_t old_size, size_t size)
{
    if (!old)
        return arena_alloc(arena, size);
    if (size <= old_size)
        return old;
    if (old_size < LARGE)
        return memcpy(arena_alloc(arena, size), old, old_size);
    return link_block(resize_block((Block *)((char *)old - offsetof(Block, bytes)), size));
}
