/* JSON Schema's patterns, which are ECMAScript's, as PCRE2 needs them. */
#ifndef CTX_SCHEMA_PATTERN_H
#define CTX_SCHEMA_PATTERN_H

#include "base/regex.h"

Regex *pattern_compile(Arena *arena, const char *pattern, Place place, Error *err);

/* A JSON string with its U+0000s, which json_parse_with_nul disguises, as real ones. */
Span pattern_subject(Arena *arena, const char *text);

#endif
