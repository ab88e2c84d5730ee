#include "pack/compact/clip.h"

#include "base/map.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* How much of a long line is kept on each side of the word that marks it. */
enum { CONTEXT_BEFORE = 100, CONTEXT_AFTER = 200 };

static bool is_inside_character(char c)
{
    return (c & 0xC0) == 0x80;
}

Span clip_start(Span text, size_t bytes)
{
    if (bytes >= text.size)
        return text;
    while (bytes && is_inside_character(text.data[bytes]))
        bytes--;
    return (Span){text.data, bytes};
}

/* These end and start at a line break, if there is one near enough. */
static Span head_of(Span text, size_t bytes)
{
    Span head = clip_start(text, bytes);
    const char *end = memrchr(head.data + head.size / 2, '\n', head.size - head.size / 2);
    return end ? (Span){head.data, (size_t)(end - head.data)} : head;
}

static Span tail_of(Span text, size_t bytes)
{
    const char *end = text.data + text.size, *start = end - (bytes < text.size ? bytes : text.size);
    const char *line = memchr(start, '\n', (size_t)(end - start) / 2);
    for (start = line ? line + 1 : start; start < end && is_inside_character(*start);)
        start++;
    return span_between(start, end);
}

typedef enum { NO_SIGN, WEAK_SIGN, STRONG_SIGN } Sign;

/* "ValueError:" and "FAILED" are strong signs, "it failed" is weak, and test_error_page none. */
static Sign sign_at(const char *at, const char *end)
{
    static const char *const words[] = {"error",     "err!",
                                        "exception", "failure",
                                        "failed",    "fail",
                                        "fatal",     "panicked",
                                        "panic",     "traceback",
                                        "critical",  "denied",
                                        "refused",   "segmentation fault",
                                        "timed out", "not found",
                                        "no such ",  "cannot",
                                        "undefined", NULL};
    char first = (char)(*at | 0x20);
    for (const char *const *word = words; *word; word++) {
        size_t size = **word == first ? strlen(*word) : 0;
        if (!size || size > (size_t)(end - at) || strncasecmp(at, *word, size) != 0)
            continue;
        unsigned char next = at + size < end ? (unsigned char)at[size] : ' ';
        if (isalpha((unsigned char)at[size - 1]) && (isalnum(next) || next == '_'))
            return NO_SIGN;
        return next == ':' || next == '[' || isupper((unsigned char)at[1]) ? STRONG_SIGN
                                                                           : WEAK_SIGN;
    }
    return NO_SIGN;
}

typedef struct {
    Span line;
    Sign sign;
    bool kept;
} ErrorLine;

typedef LIST(ErrorLine) ErrorLines;

static Span line_around(Span text, const char *at)
{
    const char *start = at, *end = at, *limit = text.data + text.size;
    while (start > text.data && start[-1] != '\n' &&
           (at - start < CONTEXT_BEFORE || is_inside_character(*start)))
        start--;
    while (end < limit && *end != '\n' && (end - at < CONTEXT_AFTER || is_inside_character(*end)))
        end++;
    return span_between(start, end);
}

static ErrorLines find_errors(Arena *arena, Span text)
{
    ErrorLines lines = {0};
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end; at++) {
        bool starts_word = at == text.data || !islower((unsigned char)at[-1]) ||
                           isupper((unsigned char)*at) || (at - text.data > 1 && at[-2] == '\\');
        Sign sign = starts_word && isalpha((unsigned char)*at) ? sign_at(at, end) : NO_SIGN;
        ErrorLine *last = lines.count ? LIST_END(&lines) - 1 : NULL;
        if (sign && last && at < last->line.data + last->line.size)
            last->sign = sign > last->sign ? sign : last->sign;
        else if (sign)
            LIST_PUSH(arena, &lines, (ErrorLine){line_around(text, at), sign});
    }
    return lines;
}

static Span without_digits(Arena *arena, Span line)
{
    char *rest = arena_alloc(arena, line.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < line.size; i++) {
        if (!isdigit((unsigned char)line.data[i]))
            rest[size++] = line.data[i];
    }
    return (Span){rest, size};
}

/* Strong signs first, and one line of each kind before any that differs only in its numbers. */
static size_t keep_errors(Arena *arena, ErrorLines *lines, size_t bytes)
{
    static const struct {
        Sign sign;
        bool repeats;
    } rounds[] = {{STRONG_SIGN, false}, {WEAK_SIGN, false}, {STRONG_SIGN, true}};
    Map kinds = map_new(arena), seen = map_new(arena);
    size_t spent = 0;
    for (size_t round = 0; round < COUNT_OF(rounds); round++) {
        LIST_EACH (error, lines) {
            if (error->kept || error->sign != rounds[round].sign ||
                spent + error->line.size >= bytes)
                continue;
            error->kept =
                (rounds[round].repeats || map_add(&kinds, without_digits(arena, error->line))) &&
                map_add(&seen, error->line);
            spent += error->kept ? error->line.size + 1 : 0;
        }
    }
    return spent;
}

Clip clip_text(Arena *arena, Span text, size_t bytes)
{
    /* The error lines may take a third. The ends get what they leave. */
    Clip clip = {0};
    size_t least_end = bytes / 3 < text.size / 2 ? bytes / 3 : text.size / 2;
    Span head = head_of(text, least_end), tail = tail_of(text, least_end);
    ErrorLines lines =
        find_errors(arena, (Span){text.data + head.size, text.size - head.size - tail.size});
    size_t ends = bytes - keep_errors(arena, &lines, bytes / 3);
    ends = ends < text.size ? ends : text.size;
    clip.head = head_of(text, ends / 2);
    clip.tail = tail_of(text, ends / 2);
    clip.middle = (Span){text.data + clip.head.size, text.size - clip.head.size - clip.tail.size};
    LIST_EACH (error, &lines) {
        if (error->kept && error->line.data + error->line.size > clip.middle.data &&
            error->line.data < clip.tail.data)
            LIST_PUSH(arena, &clip.errors, str_of(arena, error->line));
    }
    return clip;
}
