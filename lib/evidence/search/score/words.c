#include "evidence/search/score/words.h"

#include <string.h>

/* Two terms that are neighbours in the query and in the text count as this much of a third. */
#define PAIR_WEIGHT 0.25
/* How many times a term counts in a title or heading. */
enum { HEADING_WEIGHT = 2 };

enum { BLOOM_SLOTS = 256 };

typedef struct {
    Arena *arena;
    Analyzer *analyzer;
    const QueryTerms *query;
    Bm25 bm25;
    double *idfs;
    bool bloom[BLOOM_SLOTS]; /* false for a term's number rules out that it is asked for */
    uint32_t *frequencies;
    uint8_t *pair_counts; /* a square: how often one asked term follows another */
    size_t length;
    Buf text;
    bool taken[WORD_SLOTS];
    uint16_t words[WORD_SLOTS + 1];
    size_t word_count;
} Scorer;

static size_t query_place(const Scorer *scorer, const Term *term)
{
    const Terms *asked = &scorer->query->terms;
    for (size_t i = 0; scorer->bloom[term->number % BLOOM_SLOTS] && i < asked->count; i++) {
        if (asked->items[i].number == term->number)
            return i;
    }
    return SIZE_MAX;
}

static void count_query_terms(Scorer *scorer, Terms terms, uint32_t weight)
{
    size_t count = scorer->query->terms.count;
    size_t before = SIZE_MAX;
    for (size_t i = 0; i < terms.count; i++) {
        const Term *term = &terms.items[i];
        size_t place = query_place(scorer, term);
        uint16_t slot = scorer->words[scorer->word_count] = term->hash % WORD_SLOTS;
        scorer->word_count += !term->common & !scorer->taken[slot];
        scorer->taken[slot] |= !term->common;
        scorer->length += !term->common;
        if (place != SIZE_MAX)
            scorer->frequencies[place] += weight;
        if ((term->common && place == SIZE_MAX) || (i && term->position <= term[-1].position))
            continue;
        if (place != SIZE_MAX && before != SIZE_MAX) {
            uint8_t *pairs = &scorer->pair_counts[before * count + place];
            *pairs = (uint8_t)(*pairs + (*pairs < UINT8_MAX));
        }
        before = place;
    }
}

static void take_words(Scorer *scorer, Hit *hit)
{
    hit->words = arena_alloc(scorer->arena, scorer->word_count * sizeof *hit->words);
    hit->word_count = scorer->word_count;
    for (size_t i = 0; i < hit->word_count; i++)
        scorer->taken[hit->words[i] = scorer->words[i]] = false;
    scorer->word_count = 0;
}

static void note_bigrams(Arena *arena, Terms terms, Hit *hit)
{
    hit->bigrams = arena_alloc(arena, terms.count * sizeof *hit->bigrams);
    hit->bigram_count = terms.count;
    uint64_t before = 0;
    for (size_t i = 0; i < terms.count; i++) {
        const Term *term = &terms.items[i];
        hit->bigrams[i] = (uint32_t)((before * 31 + term->hash) >> 32);
        before = term->hash;
        hit->key_terms += term->figure ? term->hash : 0;
    }
}

static void score_hit(Scorer *scorer, Hit *hit, bool explain)
{
    const QueryTerms *query = scorer->query;
    size_t count = query->terms.count;
    memset(scorer->frequencies, 0, count * sizeof *scorer->frequencies);
    memset(scorer->pair_counts, 0, count * count);
    scorer->length = 0;
    Span heading = chunk_indexed_text(&scorer->text, hit->document, &hit->chunk);
    heading.size -= hit->chunk.text.size;
    count_query_terms(scorer, analyzer_terms(scorer->analyzer, heading), HEADING_WEIGHT);
    Terms terms = analyzer_terms(scorer->analyzer, hit->chunk.text);
    count_query_terms(scorer, terms, 1);
    take_words(scorer, hit);
    note_bigrams(scorer->arena, terms, hit);

    double length = (double)scorer->length;
    float *strengths = NEW_ARRAY(scorer->arena, float, count);
    hit->strengths = strengths;
    for (size_t i = 0; i < count; i++) {
        uint32_t frequency = scorer->frequencies[i];
        if (!frequency)
            continue;
        double strength = bm25_weight(&scorer->bm25, frequency, length);
        double score = scorer->idfs[i] * strength;
        strengths[i] = (float)strength;
        hit->earlier += query->earlier ? query->earlier[i] * score : 0;
        if (i >= query->own)
            continue;
        hit->bm25 += score;
        hit->key_terms ^= query->terms.items[i].hash;
        if (explain)
            LIST_PUSH(
                scorer->arena, &hit->terms,
                (TermScore){query->terms.items[i].text.data, frequency, scorer->idfs[i], score});
    }
    for (size_t i = 1; i < query->sequence.count; i++) {
        uint32_t a = query->sequence.items[i - 1], b = query->sequence.items[i];
        uint8_t *pairs = &scorer->pair_counts[a * count + b];
        if (*pairs)
            hit->proximity += PAIR_WEIGHT * (scorer->idfs[a] + scorer->idfs[b]) / 2 *
                              bm25_weight(&scorer->bm25, *pairs, length);
        *pairs = 0;
    }
    hit->query = query;
    hit->score = hit->bm25 + hit->proximity;
}

void hits_score_words(Arena *arena, const QueryTerms *query, const HitList *hits, bool explain)
{
    if (!hits->count)
        return;
    size_t count = query->terms.count;
    Scorer scorer = {arena,
                     query->analyzer,
                     query,
                     evidence_bm25(query->chunks, query->length),
                     NEW_ARRAY(arena, double, count),
                     .frequencies = NEW_ARRAY(arena, uint32_t, count),
                     .pair_counts = NEW_ARRAY(arena, uint8_t, count * count),
                     .text = buf_new(arena)};
    for (size_t i = 0; i < count; i++) {
        scorer.idfs[i] = bm25_idf(query->doc_freq[i], query->chunks);
        scorer.bloom[query->terms.items[i].number % BLOOM_SLOTS] = true;
    }
    for (size_t i = 0; i < hits->count; i++)
        score_hit(&scorer, hits->items[i], explain);
}
