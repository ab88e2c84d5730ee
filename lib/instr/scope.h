/* Rules that apply only to some files, as coding agents' rule files say with globs. */
#ifndef CTX_INSTR_SCOPE_H
#define CTX_INSTR_SCOPE_H

#include "instr/reader.h"

/* `target` as a path below the real path `folder`, or NULL if it is elsewhere. */
const char *scope_below(Arena *arena, const char *folder, const char *target);

/* The top of the git work tree that `folder` is in, or else `folder`. */
const char *scope_top(Arena *arena, const char *folder);

/* The real folder that a rule file speaks for: the one that holds its .claude, .cursor or .github,
 * or else its own. */
const char *scope_project(Arena *arena, const char *path);

/* Whether a file with this front matter, which may be NULL, applies to the policy's targets. */
bool scope_applies(const Reader *reader, const Yaml *front, bool *applies, Error *err);

#endif
