/* How cases came out, and the totals over them. */
#ifndef CTX_EVAL_REPORT_RESULT_H
#define CTX_EVAL_REPORT_RESULT_H

#include "eval/assert/assertion.h"
#include "eval/report/metrics.h"

typedef struct {
    Place place;
    const char *check;
    const char *message;
} CaseFailure;

typedef struct {
    const char *name;
    Place place;
    Outcome outcome;
    LIST(CaseFailure) failures;
    const char *explanation; /* of a case that did not pass, when one was asked for */
    int64_t tokens;          /* 0 when no request was built */
    const char *model, *tokenizer, *hash;
    Metrics metrics;
    struct PackAudit *audit; /* when one was asked for */
} CaseResult;

typedef LIST(CaseResult) CaseResultList;

/* Adds a failure, which is copied; the outcome only ever gets worse. */
void result_fail(Arena *arena, CaseResult *result, Outcome outcome, CaseFailure failure);

/* Copies and measures what the context shows by itself, once the outcome is settled. */
void result_measure(Arena *arena, CaseResult *result, const Context *context,
                    const Staleness *staleness, bool leaked);

/* "CASE: why" for the first result that is at least as bad as `least`, or NULL. */
const char *results_first_failure(Arena *arena, const CaseResultList *results, Outcome least);

typedef struct {
    size_t counts[OUTCOME_COUNT];
    Metrics metrics;
    const char *model, *tokenizer; /* several are joined by commas; NULL for none */
    const char *commit;            /* the caller's to set */
} Totals;

Totals results_total(Arena *arena, const CaseResultList *results);

/* The git commit of the work tree that holds `path`, or NULL. */
const char *commit_at(Arena *arena, const char *path);

#endif
