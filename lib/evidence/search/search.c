#include "evidence/search/search.h"

#include "evidence/search/choose/choose.h"
#include "evidence/search/choose/confidence.h"
#include "evidence/search/choose/duplicates.h"
#include "evidence/search/choose/injection.h"
#include "evidence/search/code/code.h"
#include "evidence/search/code/rank.h"
#include "evidence/search/query/query.h"
#include "evidence/search/query/spelling.h"
#include "evidence/search/query/vector.h"
#include "evidence/search/report/report.h"
#include "evidence/search/score/candidates.h"
#include "evidence/search/score/expansion.h"
#include "evidence/search/score/feedback.h"
#include "evidence/search/score/hybrid.h"
#include "evidence/search/score/rerank.h"
#include "evidence/search/trim/trim.h"

/* Candidates are scored again from their text, so more are fetched than are wanted. When too many
 * turn out to be repeats, the search goes deeper. */
enum { LEAST_DEPTH = 24, DEPTH_LIMIT = 20000 };

Retriever *retriever_open(Arena *arena, const SearchOptions *given, Error *err)
{
    Retriever *retriever = NEW(arena, Retriever);
    *retriever = (Retriever){arena, *given, .analyzers = map_new(arena)};
    SearchOptions *options = &retriever->options;
    ReadOptions *read = &options->indexing.read;
    options->count = options->count ? options->count : DEFAULT_EVIDENCE_COUNT;
    options->rerank_depth = options->rerank_depth ? options->rerank_depth : DEFAULT_RERANK_DEPTH;
    read->chunk_tokens = read->chunk_tokens ? read->chunk_tokens : DEFAULT_CHUNK_TOKENS;
    if (options->rerank &&
        !(retriever->reranker = reranker_open(arena, options->rerank, options->rerank_model, err)))
        return NULL;
    if (options->sources.count &&
        !(retriever->tokenizer = tokenizer_open(arena, DEFAULT_TOKENIZER, err)))
        return NULL;
    if (options->rank == RANK_WORDS)
        options->indexing.model = (EmbedderSpec){0};
    return collections_from(arena, options, &retriever->collections, err) ? retriever : NULL;
}

static bool prose_gather(Retrieval *retrieval, size_t depth, HitPool *pool, Error *err)
{
    if (!candidates_gather(retrieval, depth, NULL, pool, err))
        return false;
    size_t found = pool->usable.count;
    if (!candidates_expand(retrieval, depth, pool, err))
        return false;
    hits_add_feedback(retrieval->arena, &pool->usable, found);
    return true;
}

static bool find_candidates(Retrieval *retrieval, HitPool *pool, Error *err)
{
    const SearchOptions *options = retrieval->options;
    size_t wanted = options->rerank && options->rerank_depth > options->count
                        ? options->rerank_depth
                        : options->count;
    for (size_t depth = 2 * wanted > LEAST_DEPTH ? 2 * wanted : LEAST_DEPTH;; depth *= 4) {
        if (!(options->indexing.read.code ? code_gather : prose_gather)(retrieval, depth, pool,
                                                                        err))
            return false;
        if (retrieval->vector) {
            hits_fuse(retrieval, &pool->usable);
            /* With fewer matches than were asked for, both measures have run dry. */
            pool->more &= pool->usable.count >= depth;
        }
        if (options->injection == INJECTION_DROP)
            hits_drop_injections(retrieval->arena, &pool->usable);
        size_t left =
            hits_drop_duplicates(retrieval->arena, &pool->usable, options->keep_duplicates);
        if (left >= wanted || !pool->more || depth >= DEPTH_LIMIT)
            return true;
    }
}

static bool score_candidates(Retrieval *retrieval, HitPool *pool, Error *err)
{
    const SearchOptions *options = retrieval->options;
    /* In code, a name that is not there is seldom a slip. */
    if (!find_candidates(retrieval, pool, err) ||
        (!options->indexing.read.code && !query_correct_spelling(retrieval, pool, err)))
        return false;
    if (retrieval->retrieved->corrections.count &&
        (!query_embed(retrieval, err) || !find_candidates(retrieval, pool, err)))
        return false;
    bool in_vain = options->abstain.set && retrieval->follow_up.small_talk;
    return !retrieval->retriever->reranker || in_vain || hits_rerank(retrieval, &pool->usable, err);
}

bool retriever_search(Retriever *retriever, Arena *arena, const Request *request,
                      Retrieved *retrieved, Error *err)
{
    FollowUp alone = follow_up_of(arena, request_search_text(request), NULL);
    return retriever_follow_up(retriever, arena, request, &alone, retrieved, err);
}

bool retriever_follow_up(Retriever *retriever, Arena *arena, const Request *request,
                         const FollowUp *follow_up, Retrieved *retrieved, Error *err)
{
    Retrieval retrieval = {retriever, &retriever->options, arena, request, retrieved, *follow_up};
    HitPool pool;
    *retrieved = (Retrieved){0};
    if (!query_prepare(&retrieval, err) || !score_candidates(&retrieval, &pool, err))
        return false;
    retrieved->confidence = hits_confidence(&retrieval, &pool.usable);
    hits_abstain(&retrieval, &pool.usable);
    if (!retriever->options.no_chunks) {
        HitList chosen = hits_choose(arena, &pool.usable, &retriever->options);
        if ((retriever->options.trim && !hits_trim(&retrieval, &chosen, err)) ||
            !report_search(&retrieval, &pool, &chosen, err))
            return false;
    }
    return !retriever->options.indexing.read.code || code_complete(&retrieval, &pool.usable, err);
}
