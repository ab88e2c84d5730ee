/* What a case claims about its context, and judging each claim. */
#ifndef CTX_EVAL_ASSERTION_H
#define CTX_EVAL_ASSERTION_H

#include "eval/context.h"
#include "eval/setup.h"

typedef enum {
    CLAIM_TEXT,
    CLAIM_PATTERN,
    CLAIM_WORDS,
    CLAIM_EQUAL,
    CLAIM_EVIDENCE,
    CLAIM_MEMORY,
    CLAIM_TOOL,
    CLAIM_DROPPED,
    CLAIM_MAX_TOKENS,
    CLAIM_EXIT,
    CLAIM_ERROR,
    CLAIM_SNAPSHOT,
    CLAIM_CITES,
    CLAIM_CALLS,
    CLAIM_CHECK_FAILS,
    CLAIM_TENANT_ISOLATED,
    CLAIM_NO_STALE_CITATIONS,
    CLAIM_UNCERTAIN,
    CLAIM_TOOLS_AUTHORIZED,
    CLAIM_JUDGE,
} Claim;

/* What must be there to judge it by. */
typedef enum { NEEDS_NOTHING, NEEDS_REQUEST, NEEDS_PACK, NEEDS_ANSWER } Needs;

typedef enum { TAKES_NOTHING, TAKES_TEXT, TAKES_TEXT_OR_NOTHING, TAKES_COUNT } Takes;

typedef struct {
    const char *name;
    Claim claim;
    Needs needs;
    Takes takes;
    bool negated;
    bool reads_answer; /* it needs none, but says more when there is one */
} AssertionRule;

typedef struct {
    Place place;
    const AssertionRule *rule;
    const char *text; /* as it was written; may be NULL */
    int64_t count;
} Assertion;

typedef LIST(Assertion) AssertionList;

/* Every assertion's name; ends with NULL. */
const char *const *assertion_names(Arena *arena);

/* Appends those under a case's `assertions`, which may be NULL. */
bool assertions_read(Arena *arena, const Yaml *node, AssertionList *assertions, Error *err);

typedef struct {
    const char *name; /* the case's */
    const Setup *setup;
    const Context *context;
    const char *judge; /* a shell command, or NULL */
    double timeout;
    bool update_snapshots;
} Hearing;

/* Sets `*failure` to why the assertion does not hold, or to NULL. Fails when it cannot be told.
 * What the assertion needs must be in the context. */
bool assertion_judge(const Assertion *assertion, const Hearing *hearing, const char **failure,
                     Error *err);

/* What the fixture calls stale. */
Staleness setup_staleness(const Setup *setup);

/* Describes what of another tenant or user reached the context, or gives NULL. */
const char *hearing_leak(const Hearing *hearing);

#endif
