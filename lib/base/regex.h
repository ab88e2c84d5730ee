/* Perl-style patterns over UTF-8 text, by PCRE2, with a bound on the work of their searches.
 * A Regex lives in its arena and belongs to one thread. */
#ifndef CTX_BASE_REGEX_H
#define CTX_BASE_REGEX_H

#include "base/str.h"

typedef struct Regex Regex;

typedef enum {
    REGEX_IGNORE_CASE = 1,
    REGEX_MULTILINE = 2, /* ^ and $ match at every line */
    REGEX_UNICODE = 4,   /* \d, \w and \b go by Unicode properties, not ASCII */
    REGEX_ECMA = 8,      /* \uXXXX escapes, and $ only at the very end, as in JSON Schema */
    REGEX_HOT = 16,      /* compile to machine code: worth it beyond some 100 KB of text */
} RegexFlags;

enum { REGEX_GROUPS = 10 };

typedef struct {
    bool found;
    Span groups[REGEX_GROUPS]; /* [0] is the whole match; `data` is NULL where one is unset */
} RegexMatch;

/* `place` is where the pattern was written, for messages. */
Regex *regex_compile(Arena *arena, const char *pattern, unsigned flags, Place place, Error *err);

/* The first match at or after `offset`. `text` must be valid UTF-8, and `offset` the start of a
 * character. Fails only when the search passes the work limit, which is never "no match". */
bool regex_find(Regex *regex, Span text, size_t offset, RegexMatch *match, Error *err);

#endif
