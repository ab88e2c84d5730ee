#include "memory/recall/relevance.h"

#include "base/map.h"
#include "memory/store/term_index.h"
#include "rank/bm25.h"
#include "rank/fuse.h"
#include "rank/vector.h"

#include <string.h>

/* Facts are short, so length says less about them than it does about documents. */
static const Bm25 bm25_for_facts = {.k1 = 1.2, .b = 0.2};

/* The shares of its score that an episode lends to those one and two places from it. An answer
 * comes after the words that asked for it. */
enum { NEIGHBOURS = 2 };
static const double shares_forward[NEIGHBOURS] = {0.5, 0.3}, shares_back[NEIGHBOURS] = {0.2, 0.2};
/* How much of an episode's score depends on the best match in its session. */
static const double session_share = 0.4;
/* People open a conversation with their news. */
static const double opening_factor = 1.2;
/* What a fact gains, where the best match has 1. */
static const double person_gain = 0.4, period_gain = 0.8, dated_gain = 0.3;

/* Events are told some days after they happen. */
enum { TELLING_DELAY = 7 * SECONDS_PER_DAY };

enum { BLOOM_BITS = 4096 };

typedef struct {
    QuestionTerm asked;
    uint32_t document_frequency;
    size_t last_hit; /* 1 + its place among the hits */
} QueryTerm;

typedef struct {
    const QueryTerm *term;
    uint32_t candidate;
    uint32_t frequency;
} Hit;

typedef struct {
    Arena *arena;
    const Question *question;
    int64_t now;
    uint32_t session, task;
    bool shared;
    LIST(QueryTerm) terms;           /* by hash */
    uint64_t bloom[BLOOM_BITS / 64]; /* of their hashes: most words of an entry stop here */
    const VectorQuery *vector;
    size_t code_size;

    FactCandidates *candidates;
    LIST(Hit) hits;
    LIST(double) cosines; /* for each candidate; NAN if it has no vector */
} Scan;

static void add_terms(Scan *scan)
{
    LIST_EACH (term, &scan->question->terms) {
        LIST_PUSH(scan->arena, &scan->terms, (QueryTerm){*term});
        scan->bloom[term->hash % BLOOM_BITS / 64] |= UINT64_C(1) << term->hash % 64;
    }
}

static QueryTerm *find_term(const Scan *scan, uint32_t hash)
{
    size_t low = 0, high = scan->terms.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (scan->terms.items[middle].asked.hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < scan->terms.count && scan->terms.items[low].asked.hash == hash;
    return found ? &scan->terms.items[low] : NULL;
}

static void count_hits(Scan *scan, FactCandidate *candidate, const char *terms, size_t count)
{
    size_t first_hit = scan->hits.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t hash;
        memcpy(&hash, terms + i * sizeof hash, sizeof hash);
        if (!(scan->bloom[hash % BLOOM_BITS / 64] >> hash % 64 & 1))
            continue;
        QueryTerm *term = find_term(scan, hash);
        candidate->about_person |= term && term->asked.person && i == 0;
        candidate->dated |= term && term->asked.dates;
        if (term && term->last_hit > first_hit) {
            scan->hits.items[term->last_hit - 1].frequency++;
        } else if (term) {
            LIST_PUSH(scan->arena, &scan->hits, (Hit){term, (uint32_t)scan->candidates->count, 1});
            term->last_hit = scan->hits.count;
            term->document_frequency++;
        }
    }
}

static void scan_entry(void *context, const TermEntry *entry, int64_t seq, const char *terms,
                       Span vector)
{
    Scan *scan = context;
    if (entry->expires <= scan->now || (entry->task && entry->task != scan->task) ||
        ((entry->flags & ENTRY_CONFINED) && entry->session != scan->session))
        return;
    bool ranked = !(entry->flags & ENTRY_SUMMARY);
    FactCandidate candidate = {seq,          entry->time, 0, entry->session, entry->term_count,
                               entry->flags, scan->shared};
    if (ranked)
        count_hits(scan, &candidate, terms, entry->term_count);
    if (scan->vector)
        LIST_PUSH(scan->arena, &scan->cosines,
                  !ranked                          ? 0
                  : vector.size == scan->code_size ? vector_similarity(scan->vector, vector.data)
                                                   : NAN);
    LIST_PUSH(scan->arena, scan->candidates, candidate);
}

static bool in_period(const Question *question, const FactCandidate *candidate)
{
    Period period = question->period;
    int64_t delay = period.end - period.start > TELLING_DELAY ? TELLING_DELAY : TELLING_DELAY / 2;
    return period.end && candidate->time >= period.start && candidate->time < period.end + delay;
}

/* `matched` counts the question's terms that a fact has, each by its rarity. One that no other fact
 * has gives 0.5 in a question of 17 terms. */
static float confidence_by_words(const Question *question, double matched)
{
    double unmatched = fmax(0, (double)question->own_terms - fmax(matched, 1));
    return matched > 0 ? (float)(matched / (matched + sqrt(unmatched) / 4)) : 0;
}

/* Unrelated sentences have a cosine of about 0.1, and related ones 0.4. Shared words only lower the
 * bar, since a model tells "how vaccines work" from "I work at home". */
static float confidence_by_cosine(double cosine, double by_words)
{
    return (float)(1 / (1 + exp((0.275 - cosine - 0.17 * by_words) * 16)));
}

/* Some models, such as E5, put even unrelated texts close together. Most facts are unrelated to any
 * one task, so their mean then shows where 0 is. */
static double cosine_zero(const Scan *scan)
{
    static const double crowded = 0.65, margin = 0.02;
    double least = 1, sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < scan->cosines.count; i++) {
        if (!(scan->candidates->items[i].flags & ENTRY_SUMMARY)) {
            least = fmin(least, scan->cosines.items[i]);
            sum += scan->cosines.items[i];
            count++;
        }
    }
    return count >= 5 && least > crowded ? sum / (double)count - margin : 0;
}

static void add_earlier_turns(const Scan *scan, const double *earlier, double rarest_idf)
{
    FactCandidate *candidates = scan->candidates->items;
    FollowUpScale scale = {.rarest_idf = rarest_idf};
    for (size_t i = 0; i < scan->candidates->count; i++)
        follow_up_measure(&scale, candidates[i].score, earlier[i]);
    for (size_t i = 0; i < scan->candidates->count; i++)
        candidates[i].score +=
            follow_up_gain(&scan->question->follow_up, &scale, candidates[i].score, earlier[i]);
}

static void score_words(const Scan *scan)
{
    FactCandidate *candidates = scan->candidates->items;
    size_t count = 0, total_length = 0;
    for (size_t i = 0; i < scan->candidates->count; i++) {
        bool ranked = !(candidates[i].flags & ENTRY_SUMMARY);
        count += ranked;
        total_length += ranked ? candidates[i].length : 0;
    }
    Bm25 bm25 = bm25_for_facts;
    bm25.mean_length = count ? (double)total_length / (double)count : 0;
    const Question *question = scan->question;
    double rarest_idf = bm25_idf(1, count), matched = 0;
    double *earlier = question->follow_up.earlier.count
                          ? NEW_ARRAY(scan->arena, double, scan->candidates->count)
                          : NULL;
    LIST_EACH (hit, &scan->hits) {
        const QuestionTerm *asked = &hit->term->asked;
        FactCandidate *candidate = &candidates[hit->candidate];
        double idf = bm25_idf(hit->term->document_frequency, count);
        double score = idf * bm25_weight(&bm25, hit->frequency, candidate->length);
        candidate->score += asked->weight * score;
        if (earlier)
            earlier[hit->candidate] += asked->earlier * score;
        /* A candidate's hits are together. */
        matched = hit > scan->hits.items && hit[-1].candidate == hit->candidate ? matched : 0;
        if (asked->weight > 0 || (asked->earlier > 0 && question->follow_up.refers_back))
            matched += idf / rarest_idf * (asked->vague ? 0.2 : 1);
        candidate->confidence = confidence_by_words(question, matched);
    }
    if (earlier)
        add_earlier_turns(scan, earlier, rarest_idf);
}

Fact *candidate_fetch(Arena *arena, Store *store, const Request *request,
                      const FactCandidate *candidate)
{
    Scope owner = {request_tenant(request), candidate->shared ? "" : request->user};
    return store_by_seq(store, arena, owner, candidate->seq);
}

/* Facts that were written while the store had no embedder, or while it was away. */
static bool embed_the_rest(Scan *scan, Store *store, const Request *request,
                           StoreEmbedding *embedding, Error *err)
{
    LIST(Span) texts = {0};
    for (size_t i = 0; i < scan->cosines.count; i++) {
        if (!isnan(scan->cosines.items[i]))
            continue;
        const Fact *fact =
            candidate_fetch(scan->arena, store, request, &scan->candidates->items[i]);
        LIST_PUSH(scan->arena, &texts, span_of(fact ? fact->text : ""));
    }
    Span *codes = NEW_ARRAY(scan->arena, Span, texts.count);
    if (texts.count &&
        !embedding_encode(embedding, scan->arena, texts.items, texts.count, codes, err))
        return embedding_fall_back(embedding, err);
    for (size_t i = 0; i < scan->cosines.count; i++) {
        if (isnan(scan->cosines.items[i]))
            scan->cosines.items[i] = vector_similarity(scan->vector, codes++->data);
    }
    return true;
}

static void score_vectors(const Scan *scan, RankMode rank, double weight)
{
    size_t count = scan->candidates->count;
    double *words = NEW_ARRAY(scan->arena, double, count);
    double *fused = NEW_ARRAY(scan->arena, double, count);
    for (size_t i = 0; i < count && rank != RANK_VECTORS; i++)
        words[i] = scan->candidates->items[i].score;
    fuse_scores(words, scan->cosines.items, count, weight, fused);
    double zero = cosine_zero(scan);
    for (size_t i = 0; i < count; i++) {
        FactCandidate *candidate = &scan->candidates->items[i];
        candidate->score = fused[i];
        candidate->confidence = confidence_by_cosine((scan->cosines.items[i] - zero) / (1 - zero),
                                                     candidate->confidence);
    }
}

/* A session's latest episodes so far, nearest first, with the scores that they earned alone. */
typedef struct {
    FactCandidate *episodes[NEIGHBOURS];
    double scores[NEIGHBOURS];
    float confidence; /* the nearest's own */
    double best;
    const FactCandidate *opening;
} Session;

static Session *session_of(Map *sessions, FactCandidate *episode)
{
    if (!episode->session || (episode->flags & (ENTRY_EPISODE | ENTRY_SUMMARY)) != ENTRY_EPISODE)
        return NULL;
    void **slot = map_slot(sessions, (Span){(char *)&episode->session, sizeof episode->session});
    return *slot ? *slot : (*slot = NEW(sessions->arena, Session));
}

static void credit_neighbours(Arena *arena, const FactCandidates *candidates)
{
    Map sessions = map_new(arena);
    LIST_EACH (episode, candidates) {
        Session *session = session_of(&sessions, episode);
        if (!session)
            continue;
        double own = episode->score;
        float confidence = episode->confidence;
        episode->confidence = fmaxf(confidence, session->confidence);
        session->confidence = confidence;
        session->opening = session->opening ? session->opening : episode;
        session->best = fmax(session->best, own);
        for (size_t back = NEIGHBOURS; back--;) {
            if (session->episodes[back]) {
                session->episodes[back]->score += shares_back[back] * own;
                episode->score += shares_forward[back] * session->scores[back];
            }
            session->episodes[back] = back ? session->episodes[back - 1] : episode;
            session->scores[back] = back ? session->scores[back - 1] : own;
        }
    }
    LIST_EACH (episode, candidates) {
        const Session *session = episode->score > 0 ? session_of(&sessions, episode) : NULL;
        if (session)
            episode->score *= (1 - session_share + session_share * session->best) *
                              (episode == session->opening ? opening_factor : 1);
    }
}

static void credit_cues(const Question *question, const FactCandidates *candidates)
{
    LIST_EACH (candidate, candidates) {
        if (candidate->score > 0)
            candidate->score +=
                person_gain * candidate->about_person + dated_gain * candidate->dated;
        /* When a lasting fact was said tells nothing of what it is about. */
        bool is_event = candidate->flags & ENTRY_EPISODE;
        if (in_period(question, candidate) && (is_event || candidate->score > 0)) {
            candidate->score += period_gain;
            candidate->confidence = fmaxf(candidate->confidence, confidence_by_words(question, 1));
        }
    }
}

static void scale_to_best(const FactCandidates *candidates)
{
    double best = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        if (!(candidates->items[i].flags & ENTRY_SUMMARY) && candidates->items[i].score > best)
            best = candidates->items[i].score;
    }
    for (size_t i = 0; i < candidates->count && best > 0; i++)
        candidates->items[i].score /= best;
}

static bool embed_query(Scan *scan, StoreEmbedding *embedding, const char *text, Error *err)
{
    const float *vector = embedder_embed_query(embedding->embedder, scan->arena, text, err);
    if (!vector)
        return embedding_fall_back(embedding, err);
    size_t dimension = embedder_spec(embedding->embedder)->dimension;
    scan->vector = vector_query(scan->arena, vector, dimension);
    scan->code_size = vector_code_size(dimension);
    return true;
}

bool relevance_score(Arena *arena, Store *store, const Request *request, const Question *question,
                     RankMode rank, StoreEmbedding *embedding, FactCandidates *candidates,
                     Error *err)
{
    const char *text = question->follow_up.text;
    Scan scan = {arena,
                 question,
                 clock_now(request->now).seconds,
                 term_index_label(request->session),
                 term_index_label(fact_task_digest(arena, request->task)),
                 .candidates = candidates};
    add_terms(&scan);
    if (text && embedding->embedder && !embed_query(&scan, embedding, text, err))
        return false;
    const char *tenant = request_tenant(request);
    if (!str_blank(request->user))
        term_index_each(store, (Scope){tenant, request->user}, scan.vector, scan_entry, &scan);
    scan.shared = true;
    term_index_each(store, (Scope){tenant, ""}, scan.vector, scan_entry, &scan);

    score_words(&scan);
    if (scan.vector && !embed_the_rest(&scan, store, request, embedding, err))
        return false;
    if (scan.vector && embedding->embedder)
        score_vectors(&scan, rank, embedder_weight(embedding->embedder));
    scale_to_best(candidates);
    credit_neighbours(arena, candidates);
    credit_cues(question, candidates);
    scale_to_best(candidates);
    return true;
}
