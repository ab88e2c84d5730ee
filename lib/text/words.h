/* Text into search terms: folded, split and stemmed the same way for documents and questions.
 * Stores hold these terms, so a change to them is a change of format. */
#ifndef CTX_TEXT_WORDS_H
#define CTX_TEXT_WORDS_H

#include "base/str.h"

#define DEFAULT_LANGUAGE "english"

/* Lives in its arena, and belongs to one thread. */
typedef struct Analyzer Analyzer;

typedef struct {
    Span text;
    uint64_t hash;     /* hash64(text, 0) */
    uint32_t position; /* counts words; the whole of an identifier shares its first part's */
    bool common;       /* a stop word or a question word, which says little about the subject */
} Term;

typedef struct {
    const Term *items;
    size_t count;
} Terms;

/* `language` is a Snowball stemmer's name, or "none". */
Analyzer *analyzer_new(Arena *arena, const char *language, Error *err);

/* The terms of valid UTF-8 `text`, in order. They last until the next call. */
Terms analyzer_terms(Analyzer *analyzer, Span text);

#endif
