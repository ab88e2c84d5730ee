#include "evidence/search/choose/similarity.h"

#include <string.h>

enum { BINS = MINHASH_BINS, NO_PAIR = UINT8_MAX };

MinHash *minhashes_of(Arena *arena, const HitList *hits)
{
    MinHash *signatures = memset(arena_alloc(arena, hits->count * sizeof *signatures), NO_PAIR,
                                 hits->count * sizeof *signatures);
    for (size_t i = 0; i < hits->count; i++) {
        uint32_t least[BINS];
        memset(least, NO_PAIR, sizeof least);
        for (size_t n = 0; n < hits->items[i]->bigram_count; n++) {
            uint32_t pair = hits->items[i]->bigrams[n];
            least[pair % BINS] = pair < least[pair % BINS] ? pair : least[pair % BINS];
        }
        for (size_t n = 0; n < BINS; n++)
            signatures[i].bins[n] = least[n] == UINT32_MAX ? NO_PAIR : (least[n] / BINS) & 0x7f;
    }
    return signatures;
}

double minhash_similarity(const MinHash *a, const MinHash *b)
{
    uint8_t equal = 0, empty = 0;
    for (size_t i = 0; i < BINS; i++) {
        equal = (uint8_t)(equal + (a->bins[i] == b->bins[i]));
        empty = (uint8_t)(empty + ((a->bins[i] & b->bins[i]) == NO_PAIR));
    }
    return empty < BINS ? (double)(equal - empty) / (BINS - empty) : 0;
}

double jaccard_similarity(const Hit *a, const Hit *b)
{
    list_sort(a->bigrams, a->bigram_count, sizeof *a->bigrams, order_uint32);
    list_sort(b->bigrams, b->bigram_count, sizeof *b->bigrams, order_uint32);
    size_t shared = 0;
    for (size_t i = 0, n = 0; i < a->bigram_count && n < b->bigram_count;) {
        int order = ORDER(a->bigrams[i], b->bigrams[n]);
        shared += order == 0;
        i += order <= 0;
        n += order >= 0;
    }
    return (double)shared / (double)(a->bigram_count + b->bigram_count - shared);
}
