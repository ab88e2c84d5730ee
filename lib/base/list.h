/* Growable arrays in an arena. A zeroed list is empty. Growth moves the items, and a list always
 * grows in the same arena. */
#ifndef CTX_BASE_LIST_H
#define CTX_BASE_LIST_H

#include "base/arena.h"

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot have them */             \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* `list` is a pointer, and is evaluated more than once. The value must not change the list. */
#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        if ((list)->count >= (list)->capacity)                                                     \
            (list)->items = list_grow(arena, (list)->items, (list)->count, &(list)->capacity,      \
                                      sizeof(__typeof__(*(list)->items)));                         \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

/* C forbids adding even 0 to an empty list's NULL. */
#define LIST_END(list) ((list)->count ? (list)->items + (list)->count : (list)->items)

/* A loop in which `item` points to each item in turn. The list must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is the name being declared */
#define LIST_EACH(item, list)                                                                      \
    for (__typeof__(*(list)->items) *item = (list)->items; (item) != LIST_END(list); (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define LIST_SORT(list, compare)                                                                   \
    list_sort((list)->items, (list)->count, sizeof(__typeof__(*(list)->items)), compare)

NEVER_NULL void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size);

/* qsort, which an empty list's NULL may not be passed to. Not stable: break every tie. */
void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

int order_uint32(const void *a, const void *b);

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
