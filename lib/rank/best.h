/* The highest of many scores. All that tie for the last place are kept, so the result does not
 * depend on the order in which they came. */
#ifndef CTX_RANK_BEST_H
#define CTX_RANK_BEST_H

#include "base/str.h"

typedef struct {
    int64_t score;
    uint64_t item;
} Scored;

typedef struct {
    Arena *arena;
    size_t wanted;
    int64_t floor; /* nothing below it can be among the best */
    size_t trim_at;
    LIST(Scored) kept;
} Best;

/* `wanted` is at least 1. */
Best best_new(Arena *arena, size_t wanted);

/* Leaves the best in `kept`, in no order. */
void best_trim(Best *best);

static inline void best_offer(Best *best, int64_t score, uint64_t item)
{
    if (score < best->floor)
        return;
    LIST_PUSH(best->arena, &best->kept, (Scored){score, item});
    if (best->kept.count >= best->trim_at)
        best_trim(best);
}

#endif
