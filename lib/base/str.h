/* Strings. Text is NUL-terminated UTF-8 unless it is a Span. */
#ifndef CTX_BASE_STR_H
#define CTX_BASE_STR_H

#include "base/error.h"
#include "base/list.h"

#include <stdint.h>

/* Borrowed bytes, not terminated unless their source says so. */
typedef struct {
    const char *data;
    size_t size;
} Span;

typedef LIST(const char *) Strings;

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

Span span_of(const char *text);
Span span_trim(Span span); /* of ASCII white space */
bool span_is(Span span, const char *text);
bool span_starts(Span span, const char *prefix);

/* Takes from `*rest` up to the next `separator`, which it skips. False once `*rest` is empty. */
bool span_next(Span *rest, char separator, Span *part);

NEVER_NULL char *str_of(Arena *arena, Span span);
NEVER_NULL char *str_copy(Arena *arena, const char *text);
NEVER_NULL char *str_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* These take NULL, which equals only itself and sorts first. */
bool str_equal(const char *a, const char *b);
int str_compare(const char *a, const char *b);

bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
bool str_blank(const char *text); /* NULL, empty or all ASCII white space */

/* With a byte for each %XX. Any other percent sign stays, and so does %00. */
NEVER_NULL const char *str_percent_decoded(Arena *arena, Span text);

/* The whole of `text` as a decimal integer or a finite decimal number. */
bool str_to_integer(const char *text, int64_t *value);
bool str_to_number(const char *text, double *value);

/* The trimmed, non-empty parts of `text`. */
Strings strings_split(Arena *arena, const char *text, char separator);
NEVER_NULL const char *strings_join(Arena *arena, const Strings *strings, const char *separator);
bool strings_have(const Strings *strings, const char *text);
void strings_sort_unique(Strings *strings);

/* `names` ends with NULL. Returns the place of `text` among them, or -1. */
int names_find(const char *const *names, const char *text);
/* "a, b or c" */
NEVER_NULL const char *names_spell(Arena *arena, const char *const *names);
/* The name that `text` is a likely misspelling of, or NULL. */
const char *names_nearest(const char *const *names, const char *text);

#endif
