/* A rule's `verify`: the part of it that a program can check in an answer. */
#ifndef CTX_INSTR_VERIFY_H
#define CTX_INSTR_VERIFY_H

#include "stream/instructions.h"

/* Fails, at the rule's place, unless its `verify` is absent or well-formed. */
bool verify_well_formed(Arena *arena, const Instruction *rule, Error *err);

/* Appends to `problems` each way in which `answer` breaks the rule's `verify`, as in "the answer
 * must not match '\d{13,19}'". They never quote the answer. Fails only on a malformed `verify`, or
 * at the limit on a pattern's work. */
bool verify_answer(Arena *arena, const Instruction *rule, const char *answer, Strings *problems,
                   Error *err);

/* Runs of characters between white space. */
int64_t count_words(const char *text);

#endif
