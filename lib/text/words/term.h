/* What a word is searched for by. */
#ifndef CTX_TEXT_WORDS_TERM_H
#define CTX_TEXT_WORDS_TERM_H

#include "base/str.h"

typedef struct {
    Span text;         /* lasts as long as the analyzer */
    uint64_t hash;     /* hash64(text, 0) */
    uint32_t number;   /* from 0, in the order that this analyzer first met each term */
    uint32_t position; /* counts words; the whole of an identifier shares its first part's */
    bool common;       /* a stop word or a question word, which says little about the subject */
    bool figure;       /* it starts or ends with a digit */
} Term;

typedef struct {
    const Term *items;
    size_t count;
} Terms;

#endif
