#include "evidence/search/trim/weigh.h"

#include <float.h>

enum { MASK_TERMS = 64, SHORT_PASSAGE = 60, LONG_PASSAGE = 400 };

/* What each of these adds to the log-odds, where it is as good as the best. They were fitted on
 * questions with marked answers; see ctx-performance(7). */
#define HIT_WEIGHT 4.9    /* the score of its chunk */
#define MATCH_WEIGHT 3.0  /* the query's terms that it holds */
#define PAIR_WEIGHT 1.8   /* those that it and the passage before it hold */
#define BEFORE_WEIGHT 0.5 /* those of any passage before it, fading with distance */
#define BEFORE_FADE 0.7
#define NEXT_WEIGHT 1.2   /* those of the next, in the same paragraph */
#define LENGTH_WEIGHT 0.6 /* taken off, for each factor of e in its length */

/* A term that only earlier turns have, beside one of the message's. */
#define EARLIER_WEIGHT 0.3
/* A chunk that is this many logits below the best has no standing left. */
#define LOGIT_SPAN 10.0

static size_t masked_terms(const QueryTerms *query)
{
    return query->terms.count < MASK_TERMS ? query->terms.count : MASK_TERMS;
}

static uint64_t terms_in(const QueryTerms *query, Span text)
{
    uint64_t mask = 0;
    Terms terms = analyzer_terms(query->analyzer, text);
    LIST_EACH (term, &terms) {
        for (size_t i = 0; i < masked_terms(query); i++)
            mask |= (uint64_t)(query->terms.items[i].number == term->number) << i;
    }
    return mask;
}

/* An item, a row or a block of code is also about what introduces it. */
static void find_terms(const Excerpt *excerpt)
{
    for (size_t i = 0; i < excerpt->passages.count; i++) {
        const Passage *passage = &excerpt->passages.items[i];
        excerpt->states[i].terms = terms_in(excerpt->hit->query, passage->text);
        if (passage->kind != PASSAGE_SENTENCE && passage->parent != NO_PASSAGE &&
            excerpt->passages.items[passage->parent].kind != PASSAGE_HEADING)
            excerpt->states[i].terms |= excerpt->states[passage->parent].terms;
    }
}

/* A term tells passages apart as far as it is rare among them, whatever it is in the sources. */
static void weigh_terms(const Retrieval *retrieval, const ExcerptList *excerpts,
                        const QueryTerms *query, double weights[MASK_TERMS])
{
    size_t passages = 0, holding[MASK_TERMS] = {0};
    LIST_EACH (excerpt, excerpts) {
        for (size_t i = 0; excerpt->hit->query == query && i < excerpt->passages.count; i++) {
            passages++;
            for (uint64_t bits = excerpt->states[i].terms; bits; bits &= bits - 1)
                holding[__builtin_ctzll(bits)]++;
        }
    }
    double earlier = retrieval->follow_up.refers_back ? EARLIER_WEIGHT : 0;
    for (size_t i = 0; i < masked_terms(query); i++)
        weights[i] = bm25_idf(holding[i], passages) *
                     (i < query->own ? 1 : earlier * fmin(query->earlier[i], 1));
}

static double weight_of(uint64_t terms, const double *weights)
{
    double sum = 0;
    for (; terms; terms &= terms - 1)
        sum += weights[__builtin_ctzll(terms)];
    return sum;
}

static void set_odds(const Excerpt *excerpt, const double *weights, double best_match,
                     double standing)
{
    const Passage *passages = excerpt->passages.items;
    double before = 0;
    for (size_t i = 0; i < excerpt->passages.count; i++) {
        PassageState *state = &excerpt->states[i];
        bool goes_on =
            i + 1 < excerpt->passages.count && passages[i + 1].paragraph == passages[i].paragraph;
        double match = weight_of(state->terms, weights);
        double pair = weight_of(state->terms | (i ? state[-1].terms : 0), weights);
        double next = goes_on ? weight_of(state[1].terms, weights) : 0;
        double size = fmin(fmax((double)passages[i].text.size, SHORT_PASSAGE), LONG_PASSAGE);
        state->odds = HIT_WEIGHT * standing - LENGTH_WEIGHT * log(size) +
                      (MATCH_WEIGHT * match + PAIR_WEIGHT * pair + BEFORE_WEIGHT * before +
                       NEXT_WEIGHT * next) /
                          best_match;
        before = fmax(match, BEFORE_FADE * before);
    }
}

/* Each chunk's score as a share of the best. A reranker's own score is taken, as it tells better
 * than a blend which chunk holds the answer. Scores below 0 are logits. */
static const double *standings_of(Arena *arena, const ExcerptList *excerpts)
{
    double *scores = NEW_ARRAY(arena, double, excerpts->count), best = -INFINITY, worst = INFINITY;
    for (size_t n = 0; n < excerpts->count; n++) {
        const Hit *hit = excerpts->items[n].hit;
        scores[n] = hit->reranked.set ? hit->reranked.value : hit->score / hit_variety(hit);
        best = fmax(best, scores[n]);
        worst = fmin(worst, scores[n]);
    }
    for (size_t n = 0; n < excerpts->count; n++)
        scores[n] = worst < 0 || best <= 0 ? fmax(1 + (scores[n] - best) / LOGIT_SPAN, 0)
                                           : scores[n] / best;
    return scores;
}

void excerpts_weigh(const Retrieval *retrieval, const ExcerptList *excerpts)
{
    const double **weights = NEW_ARRAY(retrieval->arena, const double *, excerpts->count);
    double best_match = DBL_MIN;
    LIST_EACH (excerpt, excerpts)
        find_terms(excerpt);
    Map by_query = map_new(retrieval->arena);
    for (size_t n = 0; n < excerpts->count; n++) {
        const Excerpt *excerpt = &excerpts->items[n];
        const Hit *hit = excerpt->hit;
        void **slot = map_slot(&by_query, (Span){(const char *)&hit->query, sizeof(void *)});
        if (!*slot)
            weigh_terms(retrieval, excerpts, hit->query,
                        *slot = NEW_ARRAY(retrieval->arena, double, MASK_TERMS));
        weights[n] = *slot;
        for (size_t i = 0; i < excerpt->passages.count; i++)
            best_match = fmax(best_match, weight_of(excerpt->states[i].terms, weights[n]));
    }
    const double *standings = standings_of(retrieval->arena, excerpts);
    for (size_t n = 0; n < excerpts->count; n++)
        set_odds(&excerpts->items[n], weights[n], best_match, standings[n]);
}
