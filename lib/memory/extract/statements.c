#include "memory/extract/statements.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Longer than this, a clause is an account or a pasted text rather than a fact. */
enum { CLAUSE_LIMIT = 300 };

typedef struct {
    const char *said;      /* in the user's words */
    const char *respelled; /* for the rules */
    bool doubtful;         /* so it is no fact, though it may ask to forget one */
    bool corrects;         /* its sentence tells of a change */
} Clause;

typedef struct {
    const Wording *wording;
    Span meant; /* the part of the message that is the user's own, in earnest */
    LIST(Clause) clauses;
    bool quoting; /* a quotation mark is open */
} Splitter;

/* What the rules may know of a clause's surroundings. */
typedef struct {
    Span message;
    const Statement *before; /* in the message, or NULL */
    bool corrects;
} Context;

static bool has(const Wording *wording, WordingPattern pattern, Span text)
{
    return wording_finds(wording->patterns[pattern], text, 0, &(RegexMatch){0});
}

/* The part of `text` from `*at` to the pattern's next match, which `*at` then passes. */
static Span take_until(Regex *pattern, Span text, size_t *at, RegexMatch *match)
{
    size_t start = *at, end = text.size;
    *at = text.size;
    if (wording_finds(pattern, text, start, match) && match->found && match->groups[0].size) {
        end = (size_t)(match->groups[0].data - text.data);
        *at = end + match->groups[0].size;
    }
    return (Span){text.data + start, end - start};
}

static Span without_opening(const Wording *wording, Span clause)
{
    RegexMatch match;
    wording_finds(wording->patterns[WORDING_OPENINGS], clause, 0, &match);
    size_t opening = match.found ? match.groups[0].size : 0;
    return span_trim((Span){clause.data + opening, clause.size - opening});
}

/* An apostrophe has a letter on both sides, and inches have a digit before them. */
static void follow_quotes(Splitter *splitter, Span text)
{
    for (size_t i = 0; i < text.size; i++) {
        Span rest = {text.data + i, text.size - i};
        bool starts_word = (i == 0 || text.data[i - 1] == ' ') && rest.size > 1;
        bool ends_word = rest.size == 1 || !isalnum((unsigned char)rest.data[1]);
        if (span_starts(rest, "“") || span_starts(rest, "«"))
            splitter->quoting = true;
        else if (span_starts(rest, "”") || span_starts(rest, "»"))
            splitter->quoting = false;
        else if (*rest.data == '"' || (*rest.data == '\'' && (starts_word || ends_word)))
            splitter->quoting = starts_word;
    }
}

static void split_sentence(Splitter *splitter, Span sentence)
{
    const Wording *wording = splitter->wording;
    bool supposed = false, lacks_subject = false;
    bool corrects = has(wording, WORDING_CORRECTIONS, sentence);
    const char *subject = NULL;
    for (size_t at = 0; at < sentence.size;) {
        RegexMatch end;
        Span whole = take_until(wording->patterns[WORDING_CLAUSE_ENDS], sentence, &at, &end);
        Span said = without_opening(wording, whole);
        if (lacks_subject && subject)
            said =
                span_of(str_format(wording->arena, "%s %.*s", subject, (int)said.size, said.data));
        lacks_subject = end.groups[1].data != NULL;
        bool quoted = splitter->quoting;
        follow_quotes(splitter, whole);
        if (said.size > CLAUSE_LIMIT)
            return;
        Span respelled = span_of(wording_respell(wording, said));
        subject = strncasecmp(respelled.data, "I ", 2) == 0    ? "I"
                  : strncasecmp(respelled.data, "we ", 3) == 0 ? "We"
                                                               : NULL;
        supposed |= has(wording, WORDING_SUPPOSITIONS, respelled);
        if (said.size && !quoted && !supposed && !has(wording, WORDING_CREDENTIALS, respelled))
            LIST_PUSH(wording->arena, &splitter->clauses,
                      (Clause){str_of(wording->arena, said), respelled.data,
                               has(wording, WORDING_DOUBTS, respelled), corrects});
    }
}

Span statements_part_meant(const Wording *wording, const char *text)
{
    Span message = span_of(text);
    RegexMatch match;
    size_t start = 0, end = message.size;
    if (has(wording, WORDING_JOKES, message))
        return span_of("");
    if (wording_finds(wording->patterns[WORDING_FRAMES], message, 0, &match))
        end = match.found ? (size_t)(match.groups[0].data - message.data) : 0;
    while (start < end &&
           wording_finds(wording->patterns[WORDING_RETRACTIONS], message, start, &match))
        start = match.found && match.groups[0].size
                    ? (size_t)(match.groups[0].data - message.data) + match.groups[0].size
                    : end;
    return start < end ? (Span){message.data + start, end - start} : span_of("");
}

static Splitter split_message(const Wording *wording, const char *message)
{
    Splitter splitter = {wording, statements_part_meant(wording, message)};
    Span rest = splitter.meant;
    RegexMatch match;
    bool fenced = false;
    for (Span line; span_next(&rest, '\n', &line);) {
        line = span_trim(line);
        if (span_starts(line, "```") || span_starts(line, "\"\"\""))
            fenced = !fenced;
        else if (!fenced && !span_starts(line, ">"))
            for (size_t at = 0; at < line.size;)
                split_sentence(&splitter, take_until(wording->patterns[WORDING_SENTENCE_ENDS], line,
                                                     &at, &match));
    }
    return splitter;
}

static const char *key_of(Arena *arena, const WordingRule *rule, const RegexMatch *match)
{
    char *key = rule->key ? wording_fill(arena, rule->key, match) : NULL;
    for (char *c = key; c && *c; c++)
        *c = (char)(*c == ' ' ? '-' : tolower((unsigned char)*c));
    return key;
}

static Span last_group(const RegexMatch *match)
{
    size_t last = REGEX_GROUPS - 1;
    while (last && !match->groups[last].data)
        last--;
    return last ? match->groups[last] : span_of("");
}

static Statement apply(const Wording *wording, const WordingRule *rule, const RegexMatch *match)
{
    Arena *arena = wording->arena;
    Statement statement = {
        {.key = key_of(arena, rule, match), .type = rule->type, .pin = rule->pin},
        .topics = strings_split(arena, rule->topic ? rule->topic : "", ' '),
        .negative = rule->negative,
        .ends = rule->ends,
        .condition = rule->condition,
        .forget = rule->forget,
    };
    Span value = take_until(wording->patterns[WORDING_VALUE_ENDS], last_group(match), &(size_t){0},
                            &(RegexMatch){0});
    statement.value = value.size ? str_of(arena, value) : NULL;
    statement.subject = wording_subject(
        wording, rule->forget == FORGET_SUBJECT ? statement.value : statement.fact.key);
    if (statement.subject)
        LIST_PUSH(arena, &statement.topics, statement.subject);
    return statement;
}

/* What the first phrase after the value limits it to, or NULL. A place does not limit it. Nor does
 * another name, as in "Alice in Chains", unless the rule is loose. */
static const char *qualifier_of(const Wording *wording, const WordingRule *rule, Span clause,
                                const RegexMatch *match)
{
    Span value = last_group(match);
    RegexMatch phrase;
    for (size_t at = value.size ? (size_t)(value.data - clause.data) : match->groups[0].size;
         wording_finds(wording->patterns[WORDING_QUALIFIERS], clause, at, &phrase) &&
         phrase.found;) {
        Span object = last_group(&phrase);
        if (!object.size)
            break;
        if (!wording_starts_with_place(wording, object) &&
            (rule->loose || !isupper((unsigned char)*object.data)))
            return str_of(wording->arena, take_until(wording->patterns[WORDING_VALUE_ENDS], object,
                                                     &(size_t){0}, &phrase));
        at = (size_t)(object.data - clause.data);
    }
    return NULL;
}

static bool may_apply(const Wording *wording, const WordingRule *rule, Span clause,
                      const RegexMatch *match, const Context *context)
{
    if (rule->cue && !wording_finds(rule->cue, context->message, 0, &(RegexMatch){0}))
        return false;
    if (rule->unless && wording_finds(rule->unless, clause, 0, &(RegexMatch){0}))
        return false;
    if (rule->condition == IF_AFTER)
        return context->before && strings_have(&context->before->topics, rule->key);
    return rule->condition != IF_PLACE || wording_starts_with_place(wording, last_group(match));
}

static bool read_clause(const Wording *wording, Span clause, const Context *context,
                        Statement *statement)
{
    LIST_EACH (rule, &wording->rules) {
        RegexMatch match;
        if (!wording_finds(rule->match, clause, 0, &match) || !match.found ||
            !may_apply(wording, rule, clause, &match, context))
            continue;
        *statement = apply(wording, rule, &match);
        if (rule->loose || !context->corrects)
            statement->qualifier = qualifier_of(wording, rule, clause, &match);
        if (rule->loose && statement->qualifier)
            statement->condition = IF_KNOWN;
        Statement inner;
        if ((rule->restates || rule->forget == FORGET_STATEMENT) &&
            read_clause(wording, span_of(wording_respell(wording, last_group(&match))), context,
                        &inner)) {
            *statement = inner;
            statement->forget = rule->forget;
        }
        return true;
    }
    return false;
}

void statements_find(const Wording *wording, const char *message, Statements *found)
{
    Splitter splitter = split_message(wording, message);
    size_t first = found->count;
    LIST_EACH (clause, &splitter.clauses) {
        Statement statement;
        Context context = {splitter.meant,
                           found->count > first ? &found->items[found->count - 1] : NULL,
                           clause->corrects};
        if (read_clause(wording, span_of(clause->respelled), &context, &statement) &&
            (statement.forget || !clause->doubtful)) {
            statement.fact.text = clause->said;
            LIST_PUSH(wording->arena, found, statement);
        }
    }
}

Strings statements_in_earnest(const Wording *wording, const char *message)
{
    Splitter splitter = split_message(wording, message);
    Strings said = {0};
    LIST_EACH (clause, &splitter.clauses) {
        if (!clause->doubtful)
            LIST_PUSH(wording->arena, &said, clause->said);
    }
    return said;
}

Statement statement_of_fact(const Wording *wording, const Fact *fact)
{
    Statement statement = {0};
    Span text = span_of(fact->text);
    if (text.size <= CLAUSE_LIMIT)
        read_clause(wording, span_of(wording_respell(wording, text)), &(Context){text}, &statement);
    statement.fact = *fact;
    statement.forget = FORGET_NOTHING;
    if (fact->key) {
        statement.subject = wording_subject(wording, fact->key);
        LIST_PUSH(wording->arena, &statement.topics, statement.subject);
    }
    return statement;
}
