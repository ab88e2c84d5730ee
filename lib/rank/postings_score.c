#include "rank/postings.h"

/* An impact has three bits of frequency above five of length. A sum has 24 bits of score above its
 * item's lot. Sums are kept for one window of items at a time, which fits the fastest cache. */
enum { LENGTH_STEPS = 32, IMPACTS = 256, WINDOW = 8192, WEIGHT_TOTAL = 64000 };

static const uint8_t frequencies[IMPACTS / LENGTH_STEPS] = {1, 2, 3, 4, 5, 7, 10, 16};
static const uint16_t lengths[LENGTH_STEPS] = {
    1,  3,  5,  8,   11,  14,  17,  20,  23,  26,  30,  34,  39,  45,  52,  60,
    69, 80, 92, 106, 122, 140, 162, 188, 220, 260, 310, 380, 480, 650, 950, 1500};

struct PostingsScorer {
    uint32_t by_impact[IMPACTS];
    uint32_t *weights;
    size_t *done; /* how much of each list has been scored */
    size_t count;
    uint32_t *sums; /* all zero between windows */
};

uint8_t impact_of_length(size_t length)
{
    uint8_t step = 0;
    while (step < LENGTH_STEPS - 1 && 2 * length > (size_t)lengths[step] + lengths[step + 1])
        step++;
    return step;
}

uint8_t impact_of_frequency(size_t frequency)
{
    size_t step = 0;
    while (step < COUNT_OF(frequencies) - 1 && frequency >= frequencies[step + 1])
        step++;
    return (uint8_t)(step * LENGTH_STEPS);
}

PostingsScorer *postings_scorer_new(Arena *arena, const Bm25 *bm25, const double *weights,
                                    size_t count)
{
    PostingsScorer *scorer = NEW(arena, PostingsScorer);
    scorer->weights = NEW_ARRAY(arena, uint32_t, count);
    scorer->done = NEW_ARRAY(arena, size_t, count);
    scorer->count = count;
    scorer->sums = NEW_ARRAY(arena, uint32_t, WINDOW);
    for (size_t i = 0; i < IMPACTS; i++) {
        size_t step = i / LENGTH_STEPS;
        double weight = bm25_weight(bm25, frequencies[step], lengths[i % LENGTH_STEPS]);
        scorer->by_impact[i] = (1 + (uint32_t)(weight / (bm25->k1 + 1) * 254)) << 8;
    }
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++)
        scorer->weights[i] =
            1 + (weights[i] > 0 ? (uint32_t)(weights[i] / total * WEIGHT_TOTAL) : 0);
    return scorer;
}

static void add_window(PostingsScorer *scorer, size_t term, Postings list, uint32_t limit)
{
    uint32_t *sums = scorer->sums;
    uint32_t weight = scorer->weights[term];
    for (size_t i = scorer->done[term]; i < list.count; i++) {
        const Posting *posting = &list.items[i];
        uint32_t item = posting_item(*posting);
        if (item >= limit)
            break;
        sums[item % WINDOW] =
            (sums[item % WINDOW] + scorer->by_impact[posting->impact] * weight) | posting->lot;
    }
}

void postings_score(PostingsScorer *scorer, const Postings *lists, const int64_t *floor,
                    PostingsVisitor *visit, void *context)
{
    uint32_t *sums = scorer->sums;
    for (size_t term = 0; term < scorer->count; term++)
        scorer->done[term] = 0;
    for (uint32_t limit = WINDOW; limit - WINDOW < POSTINGS_ITEM_LIMIT; limit += WINDOW) {
        for (size_t term = 0; term < scorer->count; term++)
            add_window(scorer, term, lists[term], limit);
        for (size_t term = 0; term < scorer->count; term++) {
            Postings list = lists[term];
            size_t i = scorer->done[term];
            int64_t least = *floor > 0 ? *floor : 1;
            for (uint32_t item; i < list.count && (item = posting_item(list.items[i])) < limit;
                 i++) {
                uint32_t sum = sums[item % WINDOW];
                sums[item % WINDOW] = 0;
                if (sum >= least)
                    visit(context, item, sum);
            }
            scorer->done[term] = i;
        }
    }
}
