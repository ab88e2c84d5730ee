#include "evidence/search/score/candidates.h"

#include "evidence/index/sqlite/sqlite.h"
#include "evidence/search/score/history.h"
#include "evidence/search/score/words.h"
#include "rank/postings.h"
#include "rank/vector.h"

/* A chunk holds only some of the earlier turns' terms, so they get this weight for each of the
 * message's. */
#define EARLIER_TERMS_EACH 2.0

/* A private index is ours to mend. */
static bool search_collection(Retrieval *retrieval, Collection *collection, Query query,
                              Matches *matches, Error *err)
{
    /* Every chunk would tie as the nearest to a query that means nothing to the model. */
    if (query.vector && vector_is_zero(query.vector, collection->index->model.dimension))
        query.vector = NULL;
    if (collection->index->back_end->search(collection->index, retrieval->arena, &query, matches,
                                            err))
        return true;
    if (collection->location || collection->update.rebuild || !sqlite_is_damage(err))
        return false;
    collection->update.rebuild = true;
    return collection_open(retrieval->retriever->arena, collection, retrieval->options,
                           retrieval->arena, retrieval->retrieved, err) &&
           search_collection(retrieval, collection, query, matches, err);
}

static Span candidate_key(Arena *arena, const Candidate *candidate)
{
    const char *tenant = candidate->document->tenant;
    return span_of(str_format(arena, "%s %s", candidate->chunk.id, tenant ? tenant : ""));
}

/* The filter is applied again here, so a back end's slip cannot leak a document. */
static void add_hits(const Retrieval *retrieval, const Collection *collection,
                     const Matches *matches, Map *seen, HitPool *pool)
{
    bool by_vector = retrieval->vector && collection->index->model.dimension;
    for (size_t i = 0; i < matches->candidates.count; i++) {
        const Candidate *candidate = &matches->candidates.items[i];
        FilterResult result = filter_document(candidate->document, &retrieval->filter);
        if (result == FILTER_HIDDEN ||
            (seen && !map_add(seen, candidate_key(retrieval->arena, candidate))))
            continue;
        Hit *hit = NEW(retrieval->arena, Hit);
        *hit = (Hit){candidate->document, candidate->chunk,
                     retrieval->collections.count > 1 ? collection->name : NULL,
                     .cosine = {candidate->cosine, by_vector}};
        if (result != FILTER_USABLE) {
            hit->reason = filter_reason(result);
            hit->detail = filter_detail(retrieval->arena, hit->document, &retrieval->filter);
        }
        HitList *hits = hit->reason ? &pool->unusable : &pool->usable;
        LIST_PUSH(retrieval->arena, hits, hit);
    }
    pool->more |= matches->more;
}

static HitList hits_from(const HitList *hits, size_t first)
{
    return first < hits->count ? (HitList){hits->items + first, hits->count - first} : (HitList){0};
}

/* Together, the earlier turns' terms count about as much as the message's. */
static const double *blended_weights(Arena *arena, const QueryTerms *terms)
{
    double total = 0;
    for (size_t i = 0; i < terms->terms.count; i++)
        total += terms->earlier[i];
    double scale = fmin(EARLIER_TERMS_EACH * (double)(terms->own + 1) / total, 1);
    double *weights = NEW_ARRAY(arena, double, terms->terms.count);
    for (size_t i = 0; i < terms->terms.count; i++)
        weights[i] = (i < terms->own) + scale * terms->earlier[i];
    return weights;
}

/* The hints come after the query's terms, whose statistics so keep their places. */
static Query steered(Arena *arena, const Steering *steering, Analyzer *analyzer, Query query)
{
    if (steering->required)
        query.required =
            memcpy(NEW(arena, Term), analyzer_terms(analyzer, span_of(steering->required)).items,
                   sizeof(Term));
    if (!steering->hints && !steering->added.count)
        return query;
    Terms hints =
        steering->hints ? analyzer_terms(analyzer, span_of(steering->hints)) : steering->added;
    size_t count = query.terms.count + hints.count;
    count = count < POSTINGS_TERM_LIMIT ? count : POSTINGS_TERM_LIMIT;
    Term *terms = NEW_ARRAY(arena, Term, count);
    double *weights = NEW_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        terms[i] =
            i < query.terms.count ? query.terms.items[i] : hints.items[i - query.terms.count];
        const double *weight = map_get(&steering->weights, terms[i].text);
        weights[i] = (weight ? *weight : 1) *
                     (query.weights && i < query.terms.count ? query.weights[i] : 1);
    }
    query.terms = (Terms){terms, count};
    query.weights = weights;
    return query;
}

/* A follow-up is searched for twice, so that the earlier turns cannot crowd out what the message
 * finds alone. */
static bool gather_collection(Retrieval *retrieval, Collection *collection, Query query,
                              QueryTerms *terms, HitPool *pool, Error *err)
{
    Matches matches = {0};
    Map seen = map_new(retrieval->arena);
    query.terms = (Terms){terms->terms.items, terms->own};
    if (!search_collection(retrieval, collection,
                           steered(retrieval->arena, &retrieval->steering, terms->analyzer, query),
                           &matches, err))
        return false;
    add_hits(retrieval, collection, &matches, terms->earlier ? &seen : NULL, pool);
    if (terms->earlier) {
        query.terms = terms->terms;
        query.weights = blended_weights(retrieval->arena, terms);
        if (!search_collection(
                retrieval, collection,
                steered(retrieval->arena, &retrieval->steering, terms->analyzer, query), &matches,
                err))
            return false;
        add_hits(retrieval, collection, &matches, &seen, pool);
    }
    terms->chunks += matches.chunks;
    terms->length += matches.length;
    for (size_t i = 0; i < terms->terms.count; i++)
        terms->doc_freq[i] += matches.doc_freq[i];
    return true;
}

/* The indexes of one language pool their statistics, and so rank as one. */
static bool gather_language(Retrieval *retrieval, const char *language, Query query, HitPool *pool,
                            Error *err)
{
    Arena *arena = retrieval->arena;
    void **analyzer = map_slot(&retrieval->retriever->analyzers, span_of(language));
    if (!*analyzer && !(*analyzer = analyzer_new(retrieval->retriever->arena, language, err)))
        return false;
    QueryTerms *terms = NEW(arena, QueryTerms);
    *terms = query_terms_of(arena, *analyzer, retrieval->text, &retrieval->follow_up);
    LIST_PUSH(arena, &pool->queries, terms);
    pool->query_terms = terms->sequence.count;
    HitPool before = *pool;
    for (size_t i = 0; i < retrieval->collections.count; i++) {
        Collection *collection = retrieval->collections.items[i];
        if (str_equal(collection->index->language, language) &&
            !gather_collection(retrieval, collection, query, terms, pool, err))
            return false;
    }
    const HitList added[] = {hits_from(&pool->usable, before.usable.count),
                             hits_from(&pool->unusable, before.unusable.count)};
    for (size_t i = 0; i < COUNT_OF(added); i++)
        hits_score_words(arena, terms, &added[i], retrieval->options->explain);
    return true;
}

bool candidates_gather(Retrieval *retrieval, size_t depth, const char *doc, HitPool *pool,
                       Error *err)
{
    Query query = {&retrieval->filter, .vector = retrieval->vector, .depth = depth, .doc = doc};
    Map done = map_new(retrieval->arena);
    *pool = (HitPool){0};
    for (size_t i = 0; i < retrieval->collections.count; i++) {
        const char *language = retrieval->collections.items[i]->index->language;
        if (map_add(&done, span_of(language)) &&
            !gather_language(retrieval, language, query, pool, err))
            return false;
    }
    if (retrieval->follow_up.earlier.count)
        hits_add_history(&retrieval->follow_up, pool, doc || retrieval->vector);
    hits_sort(&pool->usable);
    hits_sort(&pool->unusable);
    return true;
}
