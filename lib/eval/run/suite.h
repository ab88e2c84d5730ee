/* Running a suite's cases through the real programs. */
#ifndef CTX_EVAL_RUN_SUITE_H
#define CTX_EVAL_RUN_SUITE_H

#include "eval/cases/case.h"
#include "eval/report/result.h"

typedef struct {
    Programs programs;
    bool call;         /* the user lets ctx-call answer; otherwise it is never run */
    const char *judge; /* a shell command, or NULL */
    bool update_snapshots;
    bool explain;
    bool timings;
    bool audit;
} SuiteOptions;

/* A result for each case, in the suite's order. Whatever goes wrong is that case's error. */
CaseResultList suite_run(Arena *arena, const Suite *suite, const SuiteOptions *options);

#endif
