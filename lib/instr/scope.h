/* Rules that apply only to some files, as coding agents' rule files say with globs. */
#ifndef CTX_INSTR_SCOPE_H
#define CTX_INSTR_SCOPE_H

#include "instr/reader.h"

/* `target` as a path below the real path `folder`, or NULL if it is elsewhere. */
const char *scope_below(Arena *arena, const char *folder, const char *target);

/* Whether a file with this front matter, which may be NULL, applies to the policy's targets. */
bool scope_applies(const Reader *reader, const Yaml *front, bool *applies, Error *err);

#endif
