#include "evidence/search/score/feedback.h"

#include "rank/bm25.h"

#include <math.h>
#include <string.h>

/* Hits are compared with the LEADERS, by words that are rare within the SAMPLE. With fewer hits
 * there is no telling which those are. */
enum { LEADERS = 5, SAMPLE = 24 };

/* A resemblance counts up to a limit, so that many variants of one text cannot carry each other
 * past a better hit. Copies, and parts of one document, are no evidence at all. */
#define FEEDBACK_WEIGHT 2.0
#define RESEMBLANCE_LIMIT 0.15
#define COPY_RESEMBLANCE 0.8
/* A hit with none of the query's terms must earn this share of the best score by resemblance. */
#define LEAST_SHARE 0.1

typedef struct {
    uint8_t doc_freq; /* in the sample */
    uint8_t leaders;  /* a bit for each that holds it */
} WordUse;

typedef struct {
    WordUse uses[WORD_SLOTS];
    double weights[SAMPLE + 1]; /* by doc_freq */
} Sample;

/* The weight of the hit's words, and of those that it shares with each leader. */
static double weigh(const Sample *sample, const Hit *hit, double shared[LEADERS])
{
    double total = 0;
    for (size_t i = 0; i < hit->word_count; i++) {
        WordUse use = sample->uses[hit->words[i]];
        total += sample->weights[use.doc_freq];
        for (unsigned bits = use.leaders; bits; bits &= bits - 1)
            shared[__builtin_ctz(bits)] += sample->weights[use.doc_freq];
    }
    return total;
}

static void add_resemblance(Arena *arena, const HitList *hits, size_t found)
{
    Sample *sample = NEW(arena, Sample);
    for (size_t doc_freq = 0; doc_freq <= SAMPLE; doc_freq++) {
        double idf = bm25_idf(doc_freq ? doc_freq : 1, SAMPLE);
        sample->weights[doc_freq] = idf * idf;
    }
    for (size_t i = 0; i < SAMPLE; i++) {
        for (size_t n = 0; n < hits->items[i]->word_count; n++) {
            WordUse *use = &sample->uses[hits->items[i]->words[n]];
            use->doc_freq++;
            use->leaders |= (uint8_t)(i < LEADERS ? 1U << i : 0);
        }
    }
    double best = hits->items[0]->score;
    double totals[LEADERS], votes[LEADERS], all_votes = 0;
    for (size_t i = 0; i < LEADERS; i++) {
        double share = hits->items[i]->score / best;
        totals[i] = weigh(sample, hits->items[i], (double[LEADERS]){0});
        all_votes += votes[i] = share * share;
    }
    /* A few matches are no crowd to vote on each other. */
    size_t first = found < SAMPLE ? found : 0;
    for (size_t i = first; i < hits->count && (i >= found || hits->items[i]->score > 0); i++) {
        Hit *hit = hits->items[i];
        double shared[LEADERS] = {0};
        double total = weigh(sample, hit, shared);
        for (size_t n = 0; n < LEADERS; n++) {
            double resemblance = shared[n] > 0 ? shared[n] / sqrt(total * totals[n]) : 0;
            if (resemblance < COPY_RESEMBLANCE &&
                strcmp(hit->document->doc, hits->items[n]->document->doc) != 0)
                hit->feedback += FEEDBACK_WEIGHT * best * votes[n] / all_votes *
                                 fmin(resemblance, RESEMBLANCE_LIMIT);
        }
        hit->score += hit->feedback;
    }
}

void hits_add_feedback(Arena *arena, HitList *hits, size_t found)
{
    double best = found ? hits->items[0]->score : 0;
    if (hits->count >= SAMPLE && best > 0)
        add_resemblance(arena, hits, found);
    size_t kept = found;
    for (size_t i = found; i < hits->count; i++) {
        if (hits->items[i]->score > LEAST_SHARE * best)
            hits->items[kept++] = hits->items[i];
    }
    hits->count = kept;
    hits_sort(hits);
}
