#include "rank/postings.h"

/* An impact has three bits of frequency above five of length. A sum has 24 bits of score above its
 * item's tiebreak. Sums are kept for one window of items at a time, which fits the fastest cache.
 */
enum { LENGTH_STEPS = 32, IMPACTS = 256, WINDOW = 4096, WEIGHT_TOTAL = 64000 };

static const uint8_t frequencies[IMPACTS / LENGTH_STEPS] = {1, 2, 3, 4, 5, 7, 10, 16};
static const uint16_t lengths[LENGTH_STEPS] = {
    1,  3,  5,  8,   11,  14,  17,  20,  23,  26,  30,  34,  39,  45,  52,  60,
    69, 80, 92, 106, 122, 140, 162, 188, 220, 260, 310, 380, 480, 650, 950, 1500};

/* Seeking one item in a list costs about as much as adding this many postings. */
enum { SEEK_COST = 24 };

typedef struct {
    size_t term;
    uint32_t weight;
    int64_t bound;   /* the most that it and all lighter terms can add to a sum */
    Postings window; /* its postings in the present window */
    Postings rest;
} Cursor;

struct PostingsScorer {
    uint32_t by_impact[IMPACTS];
    Cursor *cursors; /* the heaviest first */
    size_t count;
    uint32_t *sums;       /* all zero between windows */
    uint16_t *candidates; /* the places in `sums` that may yet reach the floor */
    size_t candidate_count;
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

static int heaviest_first(const void *left, const void *right)
{
    const Cursor *a = left, *b = right;
    return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a->term, b->term);
}

PostingsScorer *postings_scorer_new(Arena *arena, const Bm25 *bm25, const double *weights,
                                    size_t count)
{
    PostingsScorer *scorer = NEW(arena, PostingsScorer);
    scorer->cursors = NEW_ARRAY(arena, Cursor, count);
    scorer->count = count;
    scorer->sums = NEW_ARRAY(arena, uint32_t, WINDOW);
    scorer->candidates = arena_alloc(arena, (WINDOW + 1) * sizeof *scorer->candidates);
    for (size_t i = 0; i < IMPACTS; i++) {
        size_t step = i / LENGTH_STEPS;
        double weight = bm25_weight(bm25, frequencies[step], lengths[i % LENGTH_STEPS]);
        scorer->by_impact[i] = (1 + (uint32_t)(weight / (bm25->k1 + 1) * 254)) << 8;
    }
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i] > 0 ? weights[i] : 0;
    for (size_t i = 0; i < count; i++)
        scorer->cursors[i] =
            (Cursor){i, 1 + (weights[i] > 0 ? (uint32_t)(weights[i] / total * WEIGHT_TOTAL) : 0)};
    list_sort(scorer->cursors, count, sizeof *scorer->cursors, heaviest_first);
    int64_t bound = UINT8_MAX;
    for (size_t i = count; i--;)
        scorer->cursors[i].bound = bound +=
            (int64_t)scorer->cursors[i].weight * scorer->by_impact[IMPACTS - LENGTH_STEPS];
    return scorer;
}

/* How many of the postings are of items below `item`. */
static inline size_t count_below(Postings list, uint32_t item)
{
    const Posting *low = list.items;
    for (size_t left = list.count; left > 1; left -= left / 2)
        low += posting_item(low[left / 2]) < item ? left / 2 : 0;
    return list.count ? (size_t)(low - list.items) + (posting_item(*low) < item) : 0;
}

static inline void add_posting(uint32_t *sums, const uint32_t *by_impact, uint32_t weight,
                               const Posting *posting)
{
    uint32_t *sum = &sums[posting_item(*posting) % WINDOW];
    *sum = (*sum + by_impact[posting->impact] * weight) | posting->tiebreak;
}

/* Goes through the list, and leaves the sum of an item that is no candidate at zero. */
static void add_by_scanning(PostingsScorer *scorer, Cursor cursor)
{
    uint32_t *sums = scorer->sums;
    const uint32_t *by_impact = scorer->by_impact;
    for (size_t i = 0; i < cursor.window.count; i++) {
        const Posting *posting = &cursor.window.items[i];
        uint32_t *sum = &sums[posting_item(*posting) % WINDOW];
        *sum += by_impact[posting->impact] * cursor.weight & -(uint32_t)(*sum != 0);
    }
}

static void add_by_seeking(PostingsScorer *scorer, Cursor cursor, uint32_t first)
{
    for (size_t i = 0; i < scorer->candidate_count; i++) {
        uint32_t item = first + scorer->candidates[i];
        size_t at = count_below(cursor.window, item);
        if (at < cursor.window.count && posting_item(cursor.window.items[at]) == item)
            add_posting(scorer->sums, scorer->by_impact, cursor.weight, &cursor.window.items[at]);
    }
}

/* Adds a list in which any item may be a new candidate. */
static void add_candidates(PostingsScorer *scorer, Cursor cursor)
{
    uint32_t *sums = scorer->sums;
    uint16_t *candidates = scorer->candidates;
    size_t count = scorer->candidate_count;
    for (size_t i = 0; i < cursor.window.count; i++) {
        uint32_t place = posting_item(cursor.window.items[i]) % WINDOW;
        candidates[count] = (uint16_t)place;
        count += !sums[place] & (count < WINDOW);
        add_posting(sums, scorer->by_impact, cursor.weight, &cursor.window.items[i]);
    }
    scorer->candidate_count = count;
}

static void prune_candidates(PostingsScorer *scorer, int64_t least)
{
    size_t kept = 0;
    for (size_t i = 0; i < scorer->candidate_count; i++) {
        uint16_t place = scorer->candidates[kept] = scorer->candidates[i];
        uint32_t stays = scorer->sums[place] >= least;
        scorer->sums[place] *= stays;
        kept += stays;
    }
    scorer->candidate_count = kept;
}

/* MaxScore: terms too light to lift an item to the floor by themselves are only sought for the
 * items that heavier terms have brought within their reach. */
static void score_window(PostingsScorer *scorer, uint32_t first, int64_t floor)
{
    scorer->candidate_count = 0;
    for (size_t i = 0; i < scorer->count; i++) {
        Cursor *cursor = &scorer->cursors[i];
        size_t count = count_below(cursor->rest, first + WINDOW);
        cursor->window = (Postings){cursor->rest.items, count};
        if (!count)
            continue;
        cursor->rest = (Postings){cursor->rest.items + count, cursor->rest.count - count};
        if (cursor->bound >= floor) {
            add_candidates(scorer, *cursor);
            continue;
        }
        if (count * 4 > scorer->candidate_count)
            prune_candidates(scorer, floor - cursor->bound);
        if (scorer->candidate_count * SEEK_COST < count)
            add_by_seeking(scorer, *cursor, first);
        else
            add_by_scanning(scorer, *cursor);
    }
}

void postings_score(PostingsScorer *scorer, const Postings *lists, const int64_t *floor,
                    PostingsVisitor *visit, void *context)
{
    uint32_t *sums = scorer->sums;
    for (size_t i = 0; i < scorer->count; i++)
        scorer->cursors[i].rest = lists[scorer->cursors[i].term];
    for (uint32_t first = 0; first < POSTINGS_ITEM_LIMIT; first += WINDOW) {
        score_window(scorer, first, *floor);
        for (size_t i = 0; i < scorer->candidate_count; i++) {
            uint32_t sum = sums[scorer->candidates[i]];
            sums[scorer->candidates[i]] = 0;
            if (sum >= *floor)
                visit(context, first + scorer->candidates[i], sum);
        }
    }
}
