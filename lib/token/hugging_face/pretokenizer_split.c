#include "token/hugging_face/pretokenizer.h"
#include "token/split/unicode.h"
#include "token/vocab/table.h"

#include <stdlib.h>
#include <utf8proc.h>

/* utf8proc sorts a run of combining marks in quadratic time. */
enum { MARK_RUN_LIMIT = 1000 };

typedef struct {
    const Pretokenizer *pretokenizer;
    Arena *scratch;
    PieceHandler *handle;
    void *context;
} Splitter;

typedef bool Stage(const Splitter *splitter, Span text, Error *err);

static bool check_marks(Span text, bool *all_ascii, Error *err)
{
    const char *end = text.data + text.size;
    size_t marks = 0;
    *all_ascii = true;
    for (const char *at = text.data; at < end;) {
        Char next = char_at(at, end);
        /* The two half-width voicing signs are letters that decompose to marks. */
        Span character = {at, next.size};
        bool voicing =
            next.size == 3 && (span_is(character, "\uff9e") || span_is(character, "\uff9f"));
        marks = next.kind & CHAR_MARK || voicing ? marks + 1 : 0;
        if (marks > MARK_RUN_LIMIT)
            return FAIL(err, STATUS_INPUT, "limit",
                        "more than %d combining marks in a row cannot be normalised",
                        MARK_RUN_LIMIT);
        *all_ascii &= next.size == 1;
        at += next.size;
    }
    return true;
}

bool pretokenizer_normalize(const Pretokenizer *pretokenizer, Arena *arena, Span *text, Error *err)
{
    bool all_ascii = true;
    if (pretokenizer->forms.count && !check_marks(*text, &all_ascii, err))
        return false;
    for (size_t i = 0; i < pretokenizer->forms.count && !all_ascii; i++) {
        utf8proc_uint8_t *normal;
        utf8proc_ssize_t size =
            utf8proc_map((const utf8proc_uint8_t *)text->data, (utf8proc_ssize_t)text->size,
                         &normal, (utf8proc_option_t)pretokenizer->forms.items[i]);
        if (size < 0)
            return FAIL(err, STATUS_FAILED, "limit", "cannot normalise: %s", utf8proc_errmsg(size));
        arena_defer(arena, free, normal);
        *text = (Span){(const char *)normal, (size_t)size};
    }
    return true;
}

static bool split_from(const Splitter *splitter, size_t level, Span text, Error *err)
{
    if (!text.size)
        return true;
    if (level == splitter->pretokenizer->steps.count) {
        splitter->handle(splitter->context, text, NULL);
        return true;
    }
    const SplitStep *step = &splitter->pretokenizer->steps.items[level];
    if (step->prefix_space && text.data[0] != ' ') {
        Buf spaced = buf_new(splitter->scratch);
        buf_add_char(&spaced, ' ');
        buf_add_span(&spaced, text);
        text = buf_span(&spaced);
    }
    Span subject = step->regex ? text_for_pcre2(splitter->scratch, text) : (Span){0};
    size_t done = 0;
    for (size_t from = 0; from < subject.size;) {
        RegexMatch match;
        if (!regex_find(step->regex, subject, from, &match, err))
            return false;
        if (!match.found || !match.groups[0].data)
            break;
        size_t start = (size_t)(match.groups[0].data - subject.data), size = match.groups[0].size;
        Span gap = {text.data + done, step->drop_between ? 0 : start - done};
        if (!split_from(splitter, level + 1, gap, err) ||
            !split_from(splitter, level + 1, (Span){text.data + start, size}, err))
            return false;
        done = start + size;
        from = size ? done : done + char_at(text.data + done, text.data + text.size).size;
    }
    return step->drop_between ||
           split_from(splitter, level + 1, (Span){text.data + done, text.size - done}, err);
}

static bool split(const Splitter *splitter, Span text, Error *err)
{
    return split_from(splitter, 0, text, err);
}

/* The longest added token that `text` starts with, and its size. */
static const AddedToken *match_added(const AddedTokens *tokens, Span text, size_t *size)
{
    const AddedToken *longest = NULL, *token;
    if (!tokens->first_bytes[(uint8_t)text.data[0]])
        return NULL;
    for (size_t n = 1; n <= text.size && (token = map_get(&tokens->prefixes, (Span){text.data, n}));
         n++) {
        if (token->id != ABSENT) {
            longest = token;
            *size = n;
        }
    }
    return longest;
}

static bool is_word_character(const Splitter *splitter, const char *at, const char *end)
{
    Span character = text_for_pcre2(splitter->scratch, (Span){at, char_at(at, end).size});
    RegexMatch match;
    Error never;
    return regex_find(splitter->pretokenizer->word_character, character, 0, &match, &never) &&
           match.found;
}

static bool stands_alone(const Splitter *splitter, Span text, const char *at, size_t size)
{
    const char *end = text.data + text.size;
    return !(at > text.data && is_word_character(splitter, char_before(text.data, at), end)) &&
           !is_word_character(splitter, at + size, end);
}

/* Hands on each added token in `text`, and gives what lies between them to `rest`. */
static bool take_added(const Splitter *splitter, const AddedTokens *tokens, Span text, Stage *rest,
                       Error *err)
{
    const char *done = text.data, *end = text.data + text.size;
    size_t size;
    for (const char *at = text.data; tokens->any_ordinary && at < end; at += size) {
        size = 1;
        const AddedToken *token = match_added(tokens, span_between(at, end), &size);
        if (!token || token->special ||
            (token->single_word && !stands_alone(splitter, text, at, size)))
            continue;
        const char *start = at;
        while (token->lstrip && start > done &&
               char_at(char_before(done, start), end).kind & CHAR_WHITE)
            start = char_before(done, start);
        if (start > done && !rest(splitter, span_between(done, start), err))
            return false;
        splitter->handle(splitter->context, (Span){at, size}, token);
        done = token->rstrip && done > at + size ? done : at + size;
        for (Char next; token->rstrip && (next = char_at(done, end)).kind & CHAR_WHITE;)
            done += next.size;
    }
    return rest(splitter, span_between(done, end), err);
}

static bool normalize_and_split(const Splitter *splitter, Span text, Error *err)
{
    return pretokenizer_normalize(splitter->pretokenizer, splitter->scratch, &text, err) &&
           take_added(splitter, &splitter->pretokenizer->normalized, text, split, err);
}

bool pretokenizer_split(const Pretokenizer *pretokenizer, Arena *scratch, Span text,
                        PieceHandler *handle, void *context, Error *err)
{
    Splitter splitter = {pretokenizer, scratch, handle, context};
    return !text.size || take_added(&splitter, &pretokenizer->raw, text, normalize_and_split, err);
}
