#include "evidence/search/trim/sentence.h"

#include "text/talk.h"

#include <ctype.h>
#include <string.h>

/* A longer line was not wrapped, so its end is a sentence's. */
enum { WRAPPED_LINE_LIMIT = 160 };
/* A bracket or backquote that is not closed this soon is a stray. */
enum { BRACKET_REACH = 400 };

static const char abbreviations[] =
    " mr mrs ms dr prof st jr sr vs cf al fig figs eq no nos vol sec art ch pp para approx ca incl"
    " excl max min est dept inc ltd co corp gen lt col capt sgt rev jan feb mar apr aug sep sept "
    "oct"
    " nov dec bzw ggf nr ";

/* The size of whichever of `marks` starts `text`, or 0. */
static size_t mark_size(Span text, const char *const *marks)
{
    while (*marks && !span_starts(text, *marks))
        marks++;
    return *marks ? strlen(*marks) : 0;
}

/* "Dr.", "e.g.", the "J." of a name or the "1." of a list. */
static bool ends_abbreviation(const char *start, const char *stop)
{
    const char *word = stop;
    while (word > start && isalnum((unsigned char)word[-1]))
        word--;
    if (word == stop || (word > start && word[-1] & 0x80))
        return false;
    if (isdigit((unsigned char)*word))
        return word == start;
    return stop - word == 1 || word_in(span_between(word, stop), abbreviations);
}

/* Where the sentence ends if the mark at `stop` ends it, or NULL. */
static const char *end_at_stop(const char *start, const char *stop, const char *end)
{
    static const char *const closers[] = {"\"", "'", ")", "*", "_", "”", "’", "»", NULL};
    const char *after = stop + 1;
    for (size_t size; (size = mark_size(span_between(after, end), closers));)
        after += size;
    Span next = span_trim(span_between(after, end));
    bool goes_on = next.size && (next.data == after || islower((unsigned char)*next.data));
    return goes_on || (*stop == '.' && ends_abbreviation(start, stop)) ? NULL : after;
}

static const char *sentence_end(const char *start, const char *end)
{
    static const char *const wide_stops[] = {"。", "！", "？", "।", NULL};
    const char *line = start;
    for (const char *at = start; at < end; at++) {
        const char *found = NULL;
        switch (*at) {
        case '.':
        case '!':
        case '?':
            found = end_at_stop(start, at, end);
            break;
        case '\n':
            found = at - line > WRAPPED_LINE_LIMIT && !islower((unsigned char)at[1]) ? at : NULL;
            line = at;
            break;
        case '(':
        case '`': {
            size_t reach = end - at - 1 < BRACKET_REACH ? (size_t)(end - at - 1) : BRACKET_REACH;
            const char *close = memchr(at + 1, *at == '(' ? ')' : '`', reach);
            at = close ? close : at;
            break;
        }
        default:
            if ((*at & 0xf0) == 0xe0 && mark_size(span_between(at, end), wide_stops))
                found = at + strlen(wide_stops[0]);
        }
        if (found)
            return found;
    }
    return end;
}

bool sentence_next(Span *rest, Span *sentence)
{
    *rest = span_trim(*rest);
    if (!rest->size)
        return false;
    const char *end = rest->data + rest->size, *stop = sentence_end(rest->data, end);
    *sentence = span_trim(span_between(rest->data, stop));
    *rest = span_between(stop, end);
    return true;
}
