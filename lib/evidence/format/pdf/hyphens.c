#include "evidence/format/pdf/hyphens.h"

#include <ctype.h>
#include <string.h>

#define SOFT_HYPHEN "\u00ad"
#define TRUE_HYPHEN "\u2010"

enum { WORD_LIMIT = 64, SHORTEST_PART = 3 };

static bool is_letter(char c)
{
    return isalpha((unsigned char)c) || ((c & 0x80) && c != '\xe2');
}

/* In lower case, and without the punctuation around it. */
static Span bare(Span word, char room[WORD_LIMIT])
{
    while (word.size && ispunct((unsigned char)word.data[0]))
        word = (Span){word.data + 1, word.size - 1};
    while (word.size && ispunct((unsigned char)word.data[word.size - 1]))
        word.size--;
    word.size = word.size < WORD_LIMIT ? word.size : WORD_LIMIT;
    for (size_t i = 0; i < word.size; i++)
        room[i] = (char)tolower((unsigned char)word.data[i]);
    return (Span){room, word.size};
}

static bool ends_with(Span text, const char *end)
{
    size_t size = strlen(end);
    return text.size > size && memcmp(text.data + text.size - size, end, size) == 0;
}

static size_t hyphen_size(Span text)
{
    size_t size = ends_with(text, "-")           ? 1
                  : ends_with(text, SOFT_HYPHEN) ? 2
                  : ends_with(text, TRUE_HYPHEN) ? 3
                                                 : 0;
    int before = size ? (unsigned char)text.data[text.size - size - 1] : ' ';
    return isalnum(before) || (before & 0x80) ? size : 0;
}

bool ends_in_hyphen(Span text)
{
    return hyphen_size(text) > 0;
}

Map pdf_vocabulary(Arena *arena, const Pdf *pdf)
{
    Map words = map_new(arena);
    bool broken = false;
    LIST_EACH (page, &pdf->pages) {
        LIST_EACH (line, &page->lines) {
            for (Span rest = span_of(line->text), word; span_next(&rest, ' ', &word);) {
                char room[WORD_LIMIT];
                bool second_half = broken;
                broken = !rest.size && ends_in_hyphen(word);
                word = bare(word, room);
                if (!broken && !second_half && !map_get(&words, word))
                    map_add(&words, (Span){str_of(arena, word), word.size});
            }
        }
    }
    return words;
}

static bool has(const Map *vocabulary, Span first, const char *between, Span second)
{
    char joined[2 * WORD_LIMIT + 1];
    char *end = mempcpy(mempcpy(mempcpy(joined, first.data, first.size), between, strlen(between)),
                        second.data, second.size);
    return map_get(vocabulary, span_between(joined, end)) != NULL;
}

static bool all_letters(Span word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!is_letter(word.data[i]))
            return false;
    }
    return word.size > 0;
}

/* Typesetters break only words of letters. Any doubt keeps the hyphen: OPS-1042 is not OPS1042. */
static bool is_typesetters(const Map *vocabulary, Span before, Span after)
{
    char first_room[WORD_LIMIT], second_room[WORD_LIMIT];
    Span first = bare(before, first_room), second = bare(after, second_room);
    const char *clitic = memmem(second.data, second.size, "’", strlen("’"));
    clitic = clitic ? clitic : memchr(second.data, '\'', second.size);
    second.size = clitic ? (size_t)(clitic - second.data) : second.size;
    if (!first.size || !is_letter(first.data[first.size - 1]) || !is_letter(after.data[0]) ||
        has(vocabulary, first, "-", second))
        return false;
    if (has(vocabulary, first, "", second))
        return true;
    bool capitals = isupper((unsigned char)after.data[0]) ||
                    isupper((unsigned char)before.data[before.size - 1]);
    bool two_words = first.size >= SHORTEST_PART && second.size >= SHORTEST_PART &&
                     map_get(vocabulary, first) && map_get(vocabulary, second);
    return all_letters(first) && all_letters(second) && first.size > 1 && before.data[0] != '-' &&
           !capitals && !two_words;
}

void join_line(Buf *text, const Map *vocabulary, const char *separator, const char *line)
{
    size_t hyphen = hyphen_size(buf_span(text)), end = text->size - hyphen, start = end;
    Span after = {line, strcspn(line, " ")};
    /* As in "two- and three-day passes". */
    if (!hyphen || span_is(after, "and") || span_is(after, "or")) {
        buf_format(text, "%s%s", text->size ? separator : "", line);
        return;
    }
    while (start && end - start < WORD_LIMIT && !isspace((unsigned char)text->data[start - 1]))
        start--;
    if (ends_with(buf_span(text), SOFT_HYPHEN) ||
        is_typesetters(vocabulary, (Span){text->data + start, end - start}, after))
        buf_resize(text, end);
    buf_add(text, line);
}
