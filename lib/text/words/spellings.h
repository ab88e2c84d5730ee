/* Words into terms. Folding and stemming cost far more than a look-up, so each word is remembered
 * as it was spelt. */
#ifndef CTX_TEXT_WORDS_SPELLINGS_H
#define CTX_TEXT_WORDS_SPELLINGS_H

#include "base/map.h"
#include "text/words/fold.h"
#include "text/words/term.h"

#include <string.h>

enum { SPELLING_BYTES = 16, SPELLING_QUEUE = 64, IDENTIFIER_LIMIT = 96 };

typedef struct {
    uint64_t key[2]; /* the word, padded with zeros */
    const Term *term;
    bool common;
    bool special; /* it is in `plain_terms` */
} Spelling;

/* Look-ups wait in a queue while their memory is fetched. */
typedef struct {
    uint64_t key[2];
    uint32_t position;
    uint64_t hash;
} QueuedWord;

typedef struct {
    Arena *arena;
    WordFolder *folder;
    Map vocabulary; /* a term's text to its Term */
    Map long_words;
    Map plain_terms; /* a word that has special letters to its Term without them */
    Buf plain;
    Spelling *slots;
    unsigned slot_bits;
    size_t slots_used;
    QueuedWord queue[SPELLING_QUEUE];
    size_t queued;
    LIST(Term) terms; /* of the words added, once they are flushed */
} Spellings;

void spellings_init(Spellings *spellings, Arena *arena, WordFolder *folder);

void spellings_flush(Spellings *spellings);

void spellings_add_long(Spellings *spellings, Span word, uint32_t position);

static inline uint64_t spelling_hash(const uint64_t key[2])
{
    return (key[0] ^ key[1] * 0xff51afd7ed558ccdU) * 0x9e3779b97f4a7c15U;
}

/* Bytes up to `readable` may be loaded, which spares a copy of varying length. */
static inline void spellings_add(Spellings *spellings, Span word, const char *readable,
                                 uint32_t position)
{
    static const uint64_t masks[4] = {UINT64_MAX, UINT64_MAX};
    if (word.size > SPELLING_BYTES) {
        spellings_add_long(spellings, word, position);
        return;
    }
    char padded[SPELLING_BYTES];
    if (readable - word.data < SPELLING_BYTES)
        word.data = memcpy(memset(padded, 0, sizeof padded), word.data, word.size);
    uint64_t key[2], mask[2];
    memcpy(mask, (const char *)masks + SPELLING_BYTES - word.size, SPELLING_BYTES);
    memcpy(key, word.data, SPELLING_BYTES);
    key[0] &= mask[0];
    key[1] &= mask[1];
    uint64_t hash = spelling_hash(key);
    spellings->queue[spellings->queued++] = (QueuedWord){{key[0], key[1]}, position, hash};
    __builtin_prefetch(&spellings->slots[hash >> (64 - spellings->slot_bits)]);
    if (spellings->queued == SPELLING_QUEUE)
        spellings_flush(spellings);
}

#endif
