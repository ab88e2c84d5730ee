/* The patterns by which observe reads English, as share/facts.yaml gives them. */
#ifndef CTX_MEMORY_EXTRACT_WORDING_H
#define CTX_MEMORY_EXTRACT_WORDING_H

#include "base/regex.h"

typedef enum {
    WORDING_JOKES,         /* nothing in a message that has one is meant */
    WORDING_FRAMES,        /* what follows one is fiction or another's words */
    WORDING_RETRACTIONS,   /* what comes before one was not meant */
    WORDING_SENTENCE_ENDS, /* these three cut a message into clauses */
    WORDING_CLAUSE_ENDS,
    WORDING_OPENINGS,
    WORDING_SUPPOSITIONS, /* a clause with one of these three is no fact */
    WORDING_DOUBTS,
    WORDING_CREDENTIALS,
    WORDING_QUALIFIERS, /* a clause with one may hold only in part, unless it has the next */
    WORDING_CORRECTIONS,
    WORDING_VALUE_ENDS,
    WORDING_ERASING, /* these two check what a model finds */
    WORDING_IMPERSONAL,
    WORDING_PATTERNS,
} WordingPattern;

typedef enum { IF_ALWAYS, IF_PLACE, IF_KNOWN, IF_AFTER, IF_FIRST } RuleCondition;
typedef enum { FORGET_NOTHING, FORGET_SUBJECT, FORGET_STATEMENT, FORGET_MENTION } ForgetBy;

/* The file says what each field means. */
typedef struct {
    Regex *match, *unless, *cue;
    const char *key, *topic, *type;
    bool pin, negative, ends, restates, loose;
    RuleCondition condition;
    ForgetBy forget;
} WordingRule;

/* What a pattern's matches stand for: another spelling, or a subject. */
typedef struct {
    Regex *from;
    const char *to;
} Rewrite;

typedef LIST(Rewrite) Rewrites;

/* Lives in its arena, and belongs to one thread. */
typedef struct {
    Arena *arena;
    Regex *patterns[WORDING_PATTERNS];
    Rewrites spellings, subjects;
    LIST(WordingRule) rules;
    Strings habits;
    Span places;
} Wording;

Wording *wording_load(Arena *arena, Error *err);

/* Whether the pattern matches at or after `offset`. A search that passes the limit on work does. */
bool wording_finds(Regex *pattern, Span text, size_t offset, RegexMatch *match);

/* `form` with the match's groups for $1 to $9. */
NEVER_NULL char *wording_fill(Arena *arena, const char *form, const RegexMatch *match);

/* The clause in the one spelling that the rules know. */
NEVER_NULL const char *wording_respell(const Wording *wording, Span clause);

/* The one name of a key's subject: "phone" for "Mobile_Number". NULL for NULL. */
const char *wording_subject(const Wording *wording, const char *key);

/* Whether `text` starts with the whole name of a town or country. */
bool wording_starts_with_place(const Wording *wording, Span text);

#endif
