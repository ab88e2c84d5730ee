/* Finding, with no model, what a user's message says that is worth keeping. */
#ifndef CTX_MEMORY_EXTRACT_STATEMENTS_H
#define CTX_MEMORY_EXTRACT_STATEMENTS_H

#include "memory/extract/wording.h"
#include "memory/fact/fact.h"

/* A fact as it was said, or a request to forget one, with what tells which facts it concerns. */
typedef struct {
    Fact fact;             /* its text, type, key and pin. A decision is episodic. */
    const char *subject;   /* of its key, or NULL */
    Strings topics;        /* the subject among them */
    const char *value;     /* what it says of them, such as "Lima"; may be NULL */
    const char *qualifier; /* "the demo" of "for the demo": it replaces no fact that lacks this */
    bool negative, ends;   /* as in a WordingRule */
    RuleCondition condition;
    ForgetBy forget;
    const char *target; /* the id of the fact that an extractor replaces or forgets, or NULL */
    bool heard_before;  /* in an earlier request, so what is stored may be newer */
} Statement;

typedef LIST(Statement) Statements;

/* The part of a message from its last retraction to its first frame; none of a joke. */
Span statements_part_meant(const Wording *wording, const char *text);

/* Appends the statements of a message, in order. */
void statements_find(const Wording *wording, const char *message, Statements *found);

/* The clauses of a message that its writer asserts or asks for: those that are no joke, quotation,
 * supposition, question, passing state or credential. */
Strings statements_in_earnest(const Wording *wording, const char *message);

/* A stored fact as the rules read it. If none does, it has only the subject of its key. */
Statement statement_of_fact(const Wording *wording, const Fact *fact);

#endif
