#include "evidence/search/choose/confidence.h"

#include "evidence/search/query/rarity.h"
#include "evidence/search/score/logits.h"

#include <string.h>

enum { LEADERS = 4, NEAR_HITS = 24 };

/* A logistic model, fitted on questions with and without answers; see ctx-performance(7). */
typedef struct {
    double bias, words, logit, cosine;
} Calibration;

/* By whether there is a reranker's logit, and whether there is a cosine. */
static const Calibration calibrations[2][2] = {
    {{0, 1, 0, 0}, {-7.3, 0.42, 0, 15.5}},
    {{0.5, 0.17, 0.44, 0}, {-5.45, 0, 0.28, 13.5}},
};

/* A message that refers back matches its answer less well than one that stands alone. */
#define FOLLOW_UP_ODDS 1.0

#define WORDS_BIAS (-4.6)
#define COVERAGE_WEIGHT 5.2
#define AMOUNT_WEIGHT 1.3

/* Among few chunks a match is seldom by chance, and a missing word says little. */
#define USUAL_CHUNKS 150.0
#define SIZE_WEIGHT 0.35
#define SIZE_LIMIT 1.0
#define FEW_CHUNKS_FACTOR 1.5

/* The cosine's weights are for sources on this many subjects. With fewer, none comes as close by
 * chance, so the best hit's lead over the others counts too. */
#define USUAL_SUBJECTS 300.0
#define LEAD_WEIGHT 0.25

/* A number that the sources lack is mostly the caller's own, such as an order's. */
#define OWN_NUMBER_WEIGHT 0.2

/* A term of the question that a follow-up refers to, beside one of its own. */
#define REFERRED_WEIGHT 0.6

/* What each term of the query counts for: more as it is rare in text at large, and in the sources.
 */
static const double *term_weights(const Retrieval *retrieval, const QueryTerms *query)
{
    double *weights = query_rarities(retrieval->arena, query, retrieval->follow_up.text,
                                     retrieval->retriever->tokenizer);
    for (size_t i = 0; i < query->terms.count; i++) {
        Span text = query->terms.items[i].text;
        if (!query->doc_freq[i] && strspn(text.data, "0123456789") == text.size)
            weights[i] *= OWN_NUMBER_WEIGHT;
        size_t doc_freq = query->doc_freq[i] ? query->doc_freq[i] : 1;
        weights[i] *= (i < query->own ? 1 : REFERRED_WEIGHT) *
                      sqrt(bm25_idf(doc_freq, query->chunks) / bm25_idf(1, query->chunks));
    }
    return weights;
}

/* By how fully the hit holds the query, and how much that is. */
static double odds_by_words(const Hit *hit, const double *weights)
{
    double asked = 0, held = 0, amount = 0;
    for (size_t i = 0; i < hit->query->terms.count; i++) {
        asked += weights[i];
        held += weights[i] * hit->strengths[i];
        amount += hit->strengths[i] > 0 ? weights[i] : 0;
    }
    double size = SIZE_WEIGHT * log(USUAL_CHUNKS / (double)(hit->query->chunks + 1));
    size = size > 0 ? FEW_CHUNKS_FACTOR * fmin(size, SIZE_LIMIT) : fmax(size, -SIZE_LIMIT);
    return WORDS_BIAS + size + COVERAGE_WEIGHT * (asked > 0 ? held / asked : 0) +
           AMOUNT_WEIGHT * log1p(amount);
}

/* What the lead of the `best` cosine adds to it. Chunks of one document are on one subject. */
static double lead_bonus(Arena *arena, const HitList *hits, double best, double zero)
{
    size_t near = hits->count < NEAR_HITS ? hits->count : NEAR_HITS;
    size_t chunks = hits->items[0]->query->chunks;
    /* The chunks that are no hits scored nothing. */
    double farthest = near < NEAR_HITS && near < chunks ? zero : best;
    Map documents = map_new(arena);
    for (size_t i = 0; i < near; i++) {
        const Hit *hit = hits->items[i];
        map_add(&documents, span_of(hit->document->doc));
        farthest = hit->cosine.set ? fmin(farthest, hit->cosine.value) : farthest;
    }
    double subjects = (double)chunks * (double)documents.count / (double)near;
    double weight = fmin(1, LEAD_WEIGHT * log(USUAL_SUBJECTS / subjects));
    return fmax(0, weight) * fmax(0, best - fmax(zero, farthest));
}

/* NAN without vectors, or with those of a static model, which tell no more than words do. Some
 * models put even unrelated texts close together, and then the farthest hit shows where 0 is.
 * A few close hits could be either case, so they give NAN too. */
static double best_cosine(const Retrieval *retrieval, const HitList *hits)
{
    static const double static_weight = 0.5, crowded = 0.65, margin = 0.05;
    double best = NAN, worst = 1;
    size_t count = 0;
    if (!retrieval->vector || embedder_weight(retrieval->retriever->embedder) < static_weight)
        return NAN;
    LIST_EACH (hit, hits) {
        if (!(*hit)->cosine.set)
            continue;
        best = (*hit)->reason ? best : fmax(best, (*hit)->cosine.value);
        worst = fmin(worst, (*hit)->cosine.value);
        count++;
    }
    if (count <= LEADERS && worst > crowded)
        return NAN;
    double zero = worst > crowded ? worst - margin : 0;
    return (best - zero) / (1 - zero) + lead_bonus(retrieval->arena, hits, best, zero);
}

/* NAN if the reranker scored none. */
static double best_logit(Arena *arena, const HitList *hits)
{
    double *scores = NEW_ARRAY(arena, double, hits->count), best = NAN;
    size_t count = 0;
    LIST_EACH (hit, hits) {
        if ((*hit)->reranked.set)
            scores[count++] = (*hit)->reranked.value;
    }
    const double *logits = rerank_logits(arena, scores, count);
    for (size_t i = 0; i < count; i++)
        best = fmax(best, logits[i]);
    return best;
}

double hits_confidence(const Retrieval *retrieval, const HitList *hits)
{
    double words = -INFINITY;
    const QueryTerms *weighed = NULL;
    const double *weights = NULL;
    for (size_t i = 0, leaders = 0; i < hits->count && leaders < LEADERS; i++) {
        const Hit *hit = hits->items[i];
        if (hit->reason)
            continue;
        if (!weights || hit->query != weighed)
            weights = term_weights(retrieval, weighed = hit->query);
        words = fmax(words, odds_by_words(hit, weights));
        leaders++;
    }
    if (!weights || retrieval->follow_up.small_talk)
        return 0;
    double logit = best_logit(retrieval->arena, hits), cosine = best_cosine(retrieval, hits);
    const Calibration *fit = &calibrations[!isnan(logit)][!isnan(cosine)];
    double odds = fit->bias + fit->words * words + (isnan(logit) ? 0 : fit->logit * logit) +
                  (isnan(cosine) ? 0 : fit->cosine * cosine);
    if (retrieval->follow_up.refers_back)
        odds += FOLLOW_UP_ODDS;
    return round(1e4 / (1 + exp(-odds))) / 1e4;
}

void hits_abstain(Retrieval *retrieval, const HitList *hits)
{
    Score least = retrieval->options->abstain;
    Retrieved *retrieved = retrieval->retrieved;
    bool small_talk = retrieval->follow_up.small_talk;
    if (!least.set || !retrieval->collections.count ||
        (retrieved->confidence >= least.value && !small_talk))
        return;
    const char *detail =
        small_talk ? "the message is small talk"
                   : str_format(retrieval->arena,
                                "the sources do not seem to answer: the confidence is %g, below %g",
                                retrieved->confidence, least.value);
    LIST_EACH (hit, hits) {
        (*hit)->detail = (*hit)->reason ? (*hit)->detail : detail;
        (*hit)->reason = (*hit)->reason ? (*hit)->reason : ABSTAINED;
    }
    LIST_PUSH(retrieval->arena, &retrieved->dropped,
              (Dropped){.stage = RETRIEVE_STAGE,
                        .id = "evidence",
                        .reason = ABSTAINED,
                        .region = "evidence",
                        .detail = detail,
                        .score = score_of(retrieved->confidence)});
}
