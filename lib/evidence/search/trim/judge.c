#include "evidence/search/trim/judge.h"

#include "base/utf8.h"
#include "evidence/search/query/vector.h"
#include "evidence/search/score/logits.h"

/* A vector says little of a sentence that words have not, and embedding each takes about as long as
 * a whole search by words. So fewer are embedded than are reranked. */
enum { MOST_RERANKED = 48, MOST_EMBEDDED = 8, JUDGED_BYTES = 800 };

/* What a point of a reranker's logit, and of a cosine, adds to a passage's log-odds. */
#define LOGIT_WEIGHT 0.25
#define COSINE_WEIGHT 4.5
/* What is added for a passage that a reranking command left out. */
#define LEFT_OUT_ODDS (-2.0)
/* Words and a reranker mostly tell the same, so their sum overstates the odds. */
#define RERANKED_SCALE 0.55

/* With what it is an item of, or goes on from. */
static Span judged_text(Arena *arena, const Offer *offer)
{
    const Passage *all = offer->excerpt->passages.items, *passage = &all[offer->place];
    size_t lead = passage->kind == PASSAGE_SENTENCE && passage->needs_previous ? offer->place - 1
                                                                               : passage->parent;
    Buf text = buf_new(arena);
    if (lead != NO_PASSAGE && all[lead].text.size < JUDGED_BYTES / 2) {
        buf_add_span(&text, all[lead].text);
        buf_add_char(&text, '\n');
    }
    buf_add_span(&text, passage->text);
    buf_resize(&text,
               utf8_valid_prefix(text.data, text.size < JUDGED_BYTES ? text.size : JUDGED_BYTES));
    return buf_span(&text);
}

static const double *cosines_of(const Retrieval *retrieval, const Span *texts, size_t count,
                                Error *err)
{
    Embedder *embedder = retrieval->retriever->embedder;
    const float *vectors = embedder_embed(embedder, retrieval->arena, texts, count, err);
    size_t dimension = embedder_spec(embedder)->dimension;
    double *cosines = NEW_ARRAY(retrieval->arena, double, count);
    for (size_t i = 0; vectors && i < count; i++) {
        for (size_t d = 0; d < dimension; d++)
            cosines[i] += (double)retrieval->vector[d] * vectors[i * dimension + d];
    }
    return vectors ? cosines : NULL;
}

/* Each moves by how far it is from the mean, so that being judged is no gain by itself. */
static void add_scores(const OfferList *offers, const double *scores, size_t count, double weight)
{
    double sum = 0, scored = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(scores[i]) ? 0 : scores[i];
        scored += !isnan(scores[i]);
    }
    for (size_t i = 0; i < count; i++)
        offers->items[i].value +=
            isnan(scores[i]) ? LEFT_OUT_ODDS : weight * (scores[i] - sum / scored);
}

bool offers_judge(Retrieval *retrieval, const OfferList *offers, Error *err)
{
    const Retriever *retriever = retrieval->retriever;
    Arena *arena = retrieval->arena;
    size_t most = retriever->reranker ? MOST_RERANKED : MOST_EMBEDDED;
    size_t count = offers->count < most ? offers->count : most;
    if (count < 2 || (!retriever->reranker && !retrieval->vector))
        return true;
    Span texts[MOST_RERANKED];
    for (size_t i = 0; i < count; i++)
        texts[i] = judged_text(arena, &offers->items[i]);
    if (retriever->reranker) {
        RerankBatch batch = {retrieval->follow_up.text, texts, count, .id_prefix = "passage"};
        const double *scores = reranker_score(retriever->reranker, arena, &batch, err);
        if (!scores)
            return false;
        add_scores(offers, rerank_logits(arena, scores, count), count, LOGIT_WEIGHT);
        LIST_EACH (offer, offers)
            offer->value *= RERANKED_SCALE;
        return true;
    }
    const double *cosines = cosines_of(retrieval, texts, count, err);
    if (cosines)
        add_scores(offers, cosines, count, COSINE_WEIGHT * embedder_weight(retriever->embedder));
    /* A server that the user has never named gets no text but queries. */
    return cosines || str_equal(err->code, "unnamed_server") ||
           retriever_fall_back(retriever, arena, retrieval->retrieved, err);
}
