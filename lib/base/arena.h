/* An arena owns all that one request allocates, and releases it at once. Whatever a function
 * returns lives in the arena that it was given. An arena belongs to one thread at a time.
 *
 * Allocation does not fail: when memory runs out, the exhaustion handler ends the process. */
#ifndef CTX_BASE_ARENA_H
#define CTX_BASE_ARENA_H

#include <stddef.h>

typedef struct Arena Arena;

#define NEVER_NULL __attribute__((returns_nonnull))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

NEVER_NULL Arena *arena_new(void);

/* An arena that is freed with `parent`, and only so: scratch space for arena_reset, or a
 * thread's own. */
NEVER_NULL Arena *arena_child(Arena *parent);

/* Runs the deferred releases, newest first, and frees every allocation. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* Has `release(resource)` called when the arena is reset or freed. */
void arena_defer(Arena *arena, void (*release)(void *), void *resource);

/* Uninitialised, and aligned for any standard type. */
NEVER_NULL void *arena_alloc(Arena *arena, size_t size);
NEVER_NULL void *arena_zeroed(Arena *arena, size_t count, size_t size);

/* As arena_zeroed, for a hash table. Its pages are written at once: one that is first read faults
 * twice, and the second fault interrupts every thread. */
NEVER_NULL void *arena_table(Arena *arena, size_t count, size_t size);

/* As realloc. `old_size` is the size that `old` was allocated with; a large block is not copied. */
NEVER_NULL void *arena_grow(Arena *arena, void *old, size_t old_size, size_t size);

#define NEW(arena, Type) ((Type *)arena_zeroed(arena, 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))
#define NEW_TABLE(arena, Type, count) ((Type *)arena_table(arena, count, sizeof(Type)))

/* `handler` must not return. Without one, exhaustion aborts. */
void arena_on_exhaustion(void (*handler)(void));
_Noreturn void arena_exhausted(void);

#endif
