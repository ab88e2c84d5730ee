/* What the report, the page and the diff say alike. */
#ifndef CTX_PACK_EXPLAIN_H
#define CTX_PACK_EXPLAIN_H

#include "pack/pack.h"

/* "gpt-4o (openai): 612 of 4000 tokens, exact" */
const char *explain_total(Arena *arena, const Pack *pack);

/* The counted tokens that no region holds: the marks around messages, and an output schema. */
int64_t explain_framing(const Packing *packing);

/* Everything left out, by earlier stages first. */
DroppedList explain_dropped(Arena *arena, const Packing *packing);

/* Text that is safe on a terminal, and on one line; "-" for NULL. */
const char *explain_plain(Arena *arena, const char *text);

#endif
