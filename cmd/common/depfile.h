/* A Make rule that says which files an output was built from. */
#ifndef CTX_CMD_DEPFILE_H
#define CTX_CMD_DEPFILE_H

#include "base/str.h"

/* A NULL `target` is `path` without its ".d". Each source also gets an empty rule, so that
 * deleting one rebuilds the target and does not stop Make. */
bool depfile_write(Arena *arena, const char *path, const char *target, Strings sources, Error *err);

#endif
