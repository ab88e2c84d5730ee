/* What --explain shows of a case that did not pass. */
#ifndef CTX_EVAL_RUN_EXPLAIN_H
#define CTX_EVAL_RUN_EXPLAIN_H

#include "eval/assert/context.h"
#include "eval/cases/case.h"
#include "eval/programs.h"

/* The programs, with ctx-retrieve asked what became of each document that the case wants. */
Programs explain_programs(Arena *arena, const Programs *programs, const Case *item);

/* Those answers, what was left out, and the request's text; NULL if there is none of them. */
const char *explain_context(Arena *arena, const Context *context);

#endif
