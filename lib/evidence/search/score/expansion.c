#include "evidence/search/score/expansion.h"

#include "evidence/search/score/candidates.h"

/* In fewer chunks, there is no telling a topic's words from those that any two texts share. */
enum { MOST_TERMS = 3, LEAST_CHUNKS = 1000, ADDED_TERMS = 24 };

/* Of all the added terms together. It is small, so that they only rank what the query misses. */
#define ADDED_WEIGHT 0.1

typedef struct {
    Term term;
    double weight;
    const char *doc; /* the first that holds it */
    bool shared;
} TermUse;

typedef LIST(TermUse *) TermUses;

/* A name or a figure asks for that very thing, and with a model or earlier turns there is already
 * more to go by. */
static bool wants_expansion(const Retrieval *retrieval, const HitPool *pool)
{
    if (retrieval->vector || retrieval->follow_up.earlier.count || pool->queries.count != 1 ||
        pool->more || pool->usable.count >= retrieval->options->count)
        return false;
    const QueryTerms *query = pool->queries.items[0];
    LIST_EACH (term, &query->terms) {
        if (term->figure)
            return false;
    }
    return query->own <= MOST_TERMS && query->own == query->sequence.count &&
           query->chunks >= LEAST_CHUNKS;
}

static int by_weight(const void *left, const void *right)
{
    const TermUse *a = *(TermUse *const *)left, *b = *(TermUse *const *)right;
    int order = ORDER(b->weight, a->weight);
    return order ? order : ORDER(a->term.hash, b->term.hash);
}

/* Those of at least two documents, as one cannot show which of its words are the topic's. */
static TermUses shared_terms(Arena *arena, const QueryTerms *query, const HitList *hits)
{
    TermUses shared = {0};
    Map uses = map_new(arena);
    LIST_EACH (hit, hits) {
        Terms terms = analyzer_terms(query->analyzer, (*hit)->chunk.text);
        LIST_EACH (term, &terms) {
            if (term->common || term->figure || query_own_place(query, term) != SIZE_MAX)
                continue;
            void **slot = map_slot(&uses, term->text);
            TermUse *use = *slot ? *slot : NEW(arena, TermUse);
            if (!*slot)
                *use = (TermUse){*term, .doc = (*hit)->document->doc};
            *slot = use;
            use->weight += (*hit)->score / (double)terms.count;
            if (!use->shared && !str_equal(use->doc, (*hit)->document->doc)) {
                use->shared = true;
                LIST_PUSH(arena, &shared, use);
            }
        }
    }
    LIST_SORT(&shared, by_weight);
    shared.count = shared.count < ADDED_TERMS ? shared.count : ADDED_TERMS;
    return shared;
}

bool candidates_expand(const Retrieval *retrieval, size_t depth, HitPool *pool, Error *err)
{
    if (!wants_expansion(retrieval, pool))
        return true;
    Arena *arena = retrieval->arena;
    TermUses shared = shared_terms(arena, pool->queries.items[0], &pool->usable);
    if (!shared.count)
        return true;
    Term *terms = NEW_ARRAY(arena, Term, shared.count);
    Retrieval expanded = *retrieval;
    expanded.steering = (Steering){.added = {terms, shared.count}, .weights = map_new(arena)};
    double total = 0;
    LIST_EACH (use, &shared)
        total += (*use)->weight;
    for (size_t i = 0; i < shared.count; i++) {
        terms[i] = shared.items[i]->term;
        shared.items[i]->weight *= ADDED_WEIGHT / total;
        *map_slot(&expanded.steering.weights, terms[i].text) = &shared.items[i]->weight;
    }
    HitPool wider;
    if (!candidates_gather(&expanded, pool->usable.count + depth, NULL, &wider, err))
        return false;
    LIST_EACH (hit, &wider.usable) {
        if ((*hit)->score <= 0)
            LIST_PUSH(arena, &pool->usable, *hit);
    }
    return true;
}
