#include "test.h"

#include "base/hash.h"
#include "rank/best.h"
#include "rank/postings.h"

enum { ITEMS = 20000, TERMS = 600, ASKED = 4 };

typedef struct {
    uint32_t first, last;
    Span bytes;
} KeptBlock;

static LIST(KeptBlock) blocks;
static uint8_t frequencies[ITEMS][ASKED];
static size_t lengths[ITEMS];
static int64_t scores[ITEMS];

static void keep_block(void *context, uint32_t first, uint32_t last, Span block)
{
    (void)context;
    ASSERT(first == (blocks.count ? blocks.items[blocks.count - 1].last + 1 : 0), "a gap");
    LIST_PUSH(test_arena, &blocks,
              (KeptBlock){first, last, {str_of(test_arena, block), block.size}});
}

static void keep_score(void *context, uint32_t item, int64_t score)
{
    (void)context;
    ASSERT(!scores[item], "item %u came twice", item);
    scores[item] = score;
}

static uint64_t term_of(size_t number)
{
    return hash64(span_of(""), number);
}

static Postings list_of(uint64_t term)
{
    size_t at = 0;
    while (blocks.items[at].last < postings_key(term))
        at++;
    Postings list;
    ASSERT(postings_find(blocks.items[at].bytes, term, &list), "a malformed block");
    return list;
}

static void build_random_lists(void)
{
    PostingsBuilder *builder = postings_builder_new(test_arena);
    for (uint32_t item = 0; item < ITEMS; item++) {
        uint64_t terms[ASKED + 1] = {term_of(ASKED + test_random(TERMS))};
        uint8_t impacts[ASKED + 1] = {0};
        size_t count = 1;
        lengths[item] = 5 + test_random(300);
        for (size_t term = 0; term < ASKED; term++) {
            if (test_random(2U << term))
                continue;
            frequencies[item][term] = (uint8_t)(1 + test_random(5));
            terms[count] = term_of(term);
            impacts[count++] =
                impact_of_length(lengths[item]) + impact_of_frequency(frequencies[item][term]);
        }
        postings_add(builder, item, (uint8_t)item, terms, impacts, count);
    }
    postings_finish(builder, keep_block, NULL);
    ck_assert_uint_eq(blocks.items[blocks.count - 1].last, UINT32_MAX);
}

TEST(scores_are_close_to_plain_bm25)
{
    build_random_lists();
    ck_assert_uint_eq(list_of(term_of(ASKED + TERMS)).count, 0);
    const Bm25 bm25 = {1.2, 0.75, 150};
    const double weights[ASKED] = {0.1, 0.2, 0.3, 0.4};
    Postings lists[ASKED];
    for (size_t term = 0; term < ASKED; term++)
        lists[term] = list_of(term_of(term));
    postings_score(postings_scorer_new(test_arena, &bm25, weights, ASKED), lists, &(int64_t){0},
                   keep_score, NULL);
    double least = INFINITY, most = 0;
    for (size_t item = 0; item < ITEMS; item++) {
        double plain = 0;
        for (size_t term = 0; term < ASKED; term++)
            plain +=
                weights[term] * bm25_weight(&bm25, frequencies[item][term], (double)lengths[item]);
        ASSERT((plain > 0) == (scores[item] > 0), "item %zu", item);
        if (plain > 0) {
            least = fmin(least, (double)scores[item] / plain);
            most = fmax(most, (double)scores[item] / plain);
        }
    }
    ck_assert_double_lt(most / least, 1.12);
}

TEST(a_floor_loses_nothing_above_it)
{
    static int64_t all[ITEMS];
    build_random_lists();
    const Bm25 bm25 = {1.2, 0.75, 150};
    for (int round = 0; round < 100; round++) {
        double weights[ASKED + 1];
        Postings lists[ASKED + 1];
        for (size_t term = 0; term <= ASKED; term++) {
            weights[term] = 1 + test_random(1U << (2 * term + 2));
            lists[term] = list_of(term_of(term));
        }
        PostingsScorer *scorer = postings_scorer_new(test_arena, &bm25, weights, ASKED + 1);
        memset(scores, 0, sizeof scores);
        postings_score(scorer, lists, &(int64_t){0}, keep_score, NULL);
        memcpy(all, scores, sizeof all);
        memset(scores, 0, sizeof scores);
        Postings among = lists[test_random(ASKED + 1)];
        int64_t floor = all[posting_item(among.items[test_random(among.count)])];
        postings_score(scorer, lists, &floor, keep_score, NULL);
        for (size_t item = 0; item < ITEMS; item++)
            ASSERT(scores[item] == (all[item] >= floor ? all[item] : 0), "item %zu", item);
    }
}

TEST(the_best_are_those_that_fewer_than_wanted_beat)
{
    for (int round = 0; round < 500; round++) {
        size_t count = test_random(300), wanted = 1 + test_random(20), expected = 0;
        uint32_t spread = 1 + test_random(100);
        Best best = best_new(test_arena, wanted);
        for (size_t i = 0; i < count; i++)
            best_offer(&best, scores[i] = (int64_t)test_random(spread) - 9, i);
        best_trim(&best);
        for (size_t i = 0; i < count; i++) {
            size_t better = 0, kept = 0;
            for (size_t n = 0; n < count; n++)
                better += scores[n] > scores[i];
            for (size_t n = 0; n < best.kept.count; n++)
                kept += best.kept.items[n].item == i;
            ASSERT(kept == (better < wanted), "round %d, item %zu", round, i);
            expected += kept;
        }
        ASSERT(expected == best.kept.count, "round %d", round);
    }
}
