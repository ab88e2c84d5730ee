/* What a user's statements do to what is believed of them. It touches no store. */
#ifndef CTX_MEMORY_EXTRACT_REVISE_H
#define CTX_MEMORY_EXTRACT_REVISE_H

#include "memory/extract/statements.h"
#include "text/words/words.h"

typedef LIST(struct Belief *) Beliefs;

typedef struct Belief {
    Statement said;
    int64_t digest;
    bool stored;   /* before this revision */
    bool outdated; /* by a fact that was said later, and was already there */
    bool replaced, erased;
    Beliefs replaces;
} Belief;

typedef struct {
    const Wording *wording;
    Analyzer *analyzer;
    Beliefs beliefs; /* the stored ones, then the new in the order said */
    Place stranger;  /* the last message whose writer gave another name than the user's */
} Revision;

/* Starts from the user's live facts. */
bool revision_start(Revision *revision, const Wording *wording, const FactList *known, Error *err);

/* Takes in one statement, whose fact has been admitted. False for a request to forget that names no
 * fact, or might mean any of several. */
bool revise(Revision *revision, const Statement *statement);

#endif
