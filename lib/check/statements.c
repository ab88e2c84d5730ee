#include "check/statements.h"

#include "base/buf.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define MARK "chunk:"

typedef struct {
    Arena *arena;
    StatementList statements;
    CitationMarkList marks;
    Buf words; /* of the current sentence, without its citations */
    Strings cited;
    bool in_code; /* between fences */
    bool in_backticks;
    bool in_brackets;
} Cutter;

/* The size of the first of `choices` that `text` starts with, or 0. */
static size_t starts_with_any(const char *text, const char *const *choices)
{
    for (; *choices; choices++)
        if (!strncasecmp(text, *choices, strlen(*choices)))
            return strlen(*choices);
    return 0;
}

/* Besides [chunk:a], models write [chunk: a], [chunk:a, chunk:b], [chunk:a; b], (chunk:a),
 * [^chunk:a], [see chunk:a] or the whole header. Returns the end of the citation at `text`, or NULL
 * if none starts there. */
static const char *take_citation(Cutter *cutter, const char *text)
{
    static const char *const openers[] = {"[" MARK, "[ " MARK, "[^" MARK,
                                          "(" MARK, "【" MARK, NULL};
    static const char *const marks[] = {MARK, "[" MARK, "^" MARK, NULL};
    static const char *const square[] = {"]", "】", "\n", NULL}, *const round[] = {")", "\n", NULL};
    const char *const *closers = *text == '(' ? round : square;
    size_t opener = starts_with_any(text, openers);
    if (!opener && cutter->in_brackets && str_starts(text, " " MARK))
        opener = strlen(" " MARK);
    if (!opener)
        return NULL;
    cutter->in_brackets = false;
    const char *at = text + opener;
    for (bool wanted = true; *at && !starts_with_any(at, closers);) {
        size_t mark = starts_with_any(at, marks);
        if (mark || *at == ' ') {
            wanted = wanted || mark;
            at += mark ? mark : 1;
            continue;
        }
        const char *start = at;
        while (*at && *at != ' ' && !starts_with_any(at, closers))
            at++;
        Span word = {start, (size_t)(at - start)};
        bool taken = wanted && !memchr(word.data, '=', word.size);
        if (taken)
            LIST_PUSH(cutter->arena, &cutter->cited, str_of(cutter->arena, word));
        wanted = taken && (at[-1] == ',' || at[-1] == ';');
    }
    return *at == '\n' ? at : at + starts_with_any(at, closers);
}

static bool asserts(const char *sentence)
{
    static const char *const doubts[] = {"do not know",
                                         "don't know",
                                         "don’t know",
                                         "not sure",
                                         "cannot find",
                                         "could not find",
                                         "couldn't find",
                                         "cannot answer",
                                         "can't answer",
                                         "no information",
                                         "not enough information",
                                         "no evidence",
                                         NULL};
    if (*sentence == '#' || str_ends(sentence, "?") || str_ends(sentence, "？") ||
        str_ends(sentence, ":"))
        return false;
    size_t words = 0, wide = 0;
    for (const char *c = sentence; *c; c++) {
        if (starts_with_any(c, doubts))
            return false;
        words += isalnum((unsigned char)*c) && (c == sentence || c[-1] == ' ');
        wide += (unsigned char)*c >= 0xc0;
    }
    /* Some scripts have no spaces. */
    return words >= 2 || wide >= 4;
}

static void end_sentence(Cutter *cutter)
{
    Arena *arena = cutter->arena;
    StatementList *all = &cutter->statements;
    AnswerStatement statement = {cutter->cited,
                                 !cutter->in_code && cutter->words.size &&
                                     asserts(str_of(arena, span_trim(buf_span(&cutter->words))))};
    if (statement.asserts || (statement.cited.count && !all->count)) {
        LIST_PUSH(arena, all, statement);
    } else {
        for (size_t i = 0; i < statement.cited.count; i++)
            LIST_PUSH(arena, &all->items[all->count - 1].cited, statement.cited.items[i]);
    }
    cutter->cited = (Strings){0};
    buf_resize(&cutter->words, 0);
}

/* The size of the stop at `text` if a sentence ends there: "e.g. this" and "3.5" go on. */
static size_t full_stop(const char *text)
{
    static const char *const wide[] = {"。", "！", "？", NULL};
    if (strchr(".!?", *text) &&
        (text[1] == '[' || (text[1] == ' ' && !islower((unsigned char)text[2]))))
        return 1;
    return starts_with_any(text, wide);
}

static void note_marks(Cutter *cutter, const char *at, bool starts_line)
{
    if (starts_line && str_starts(at, "```"))
        cutter->in_code = !cutter->in_code;
    cutter->in_backticks = *at != '\n' && cutter->in_backticks != (*at == '`');
    cutter->in_brackets = *at == '[' || (cutter->in_brackets && *at != ']' && *at != '\n');
}

static Cutter cut(Arena *arena, const char *text)
{
    Cutter cutter = {arena, .words = buf_new(arena)};
    bool stopped = false;
    for (const char *at = text, *next; *at; at = next) {
        /* In code, data[chunk:end] is a slice. */
        bool subscript = (cutter.in_code || cutter.in_backticks) && isalnum((unsigned char)at[-1]);
        size_t before = cutter.cited.count;
        if (!subscript && (next = take_citation(&cutter, at))) {
            CitationMark mark = {{at, (size_t)(next - at)}};
            for (size_t i = before; i < cutter.cited.count; i++)
                LIST_PUSH(arena, &mark.cited, cutter.cited.items[i]);
            LIST_PUSH(arena, &cutter.marks, mark);
            continue;
        }
        if (*at == '\n' || (stopped && *at != ' ')) {
            end_sentence(&cutter);
            stopped = false;
        }
        note_marks(&cutter, at, at == text || at[-1] == '\n');
        size_t stop = full_stop(at);
        stopped = stopped || stop;
        next = at + (stop ? stop : 1);
        buf_add_bytes(&cutter.words, at, *at == '\n' ? 0 : (size_t)(next - at));
    }
    end_sentence(&cutter);
    return cutter;
}

StatementList statements_of(Arena *arena, const char *text)
{
    return cut(arena, text).statements;
}

CitationMarkList citation_marks(Arena *arena, const char *text)
{
    return cut(arena, text).marks;
}
