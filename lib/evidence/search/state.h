/* What the steps of a search share. */
#ifndef CTX_EVIDENCE_SEARCH_STATE_H
#define CTX_EVIDENCE_SEARCH_STATE_H

#include "embed/reranker.h"
#include "evidence/search/collection.h"
#include "evidence/search/hit.h"
#include "token/token.h"

/* Lives in its arena, and belongs to one thread. */
typedef struct {
    Arena *arena;
    SearchOptions options; /* with the defaults filled in */
    CollectionList collections;
    Map analyzers; /* by language */
    Tokenizer *tokenizer;
    Embedder *embedder;
    Reranker *reranker;     /* NULL without --rerank */
    const char *unembedded; /* why a collection that should have vectors has none */
} Retriever;

/* What steers the fetching of candidates, and leaves their scores by words as they are. */
typedef struct {
    const char *required; /* a word that each must hold; may be NULL */
    const char *hints;    /* more words to find them by; may be NULL */
    Terms added;          /* or else such terms, in the search's one language */
    Map weights;          /* from a term to a double, where that is not 1 */
} Steering;

/* One request's search. */
typedef struct {
    Retriever *retriever;
    const SearchOptions *options;
    Arena *arena;
    const Request *request;
    Retrieved *retrieved;
    FollowUp follow_up;
    /* From query_prepare. */
    CollectionList collections; /* those that serve the request, open */
    const char *text;           /* whose words are searched for */
    const float *vector;        /* NULL to search by words alone */
    Filter filter;
    Steering steering;
} Retrieval;

typedef struct {
    HitList usable, unusable; /* by the filter; both are visible to the caller */
    bool more;                /* a greater depth may give more usable ones */
    size_t query_terms;
    LIST(const QueryTerms *) queries; /* one for each language */
} HitPool;

#endif
