/* Text into search terms: folded, split and stemmed the same way for documents and questions.
 * Stores hold these terms, so a text may come to give more of them, but never other ones. */
#ifndef CTX_TEXT_WORDS_WORDS_H
#define CTX_TEXT_WORDS_WORDS_H

#include "text/words/term.h"

#define DEFAULT_LANGUAGE "english"

/* Lives in its arena, and belongs to one thread. */
typedef struct Analyzer Analyzer;

/* `language` is a Snowball stemmer's name, or "none". */
Analyzer *analyzer_new(Arena *arena, const char *language, Error *err);

/* The terms of valid UTF-8 `text`, in order. The array lasts until the next call.
 *
 * An identifier such as readFile, OPS-1042 or src/io.c gives its parts and then its whole. Scripts
 * written without spaces give each pair of neighbouring characters, and each ideograph.
 *
 * A word also gives the form in which people ask for it: Łódź gives lodz, v2.4.1 gives 2.4.1, and a
 * Korean word of one syllable is given without its particle. */
Terms analyzer_terms(Analyzer *analyzer, Span text);

#endif
