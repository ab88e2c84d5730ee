/* A libFuzzer target is one file that includes this and defines fuzz(). Inputs to start from, and
 * each input that once found a fault, are in tests/fuzz/inputs/NAME/; `make check` replays them. */
#ifndef CTX_TESTS_FUZZ_H
#define CTX_TESTS_FUZZ_H

#include "base/str.h"

#include <stdlib.h>

/* `bytes` are any bytes, and are not terminated. Call abort() when a property does not hold. The
 * current folder is a scratch folder. */
void fuzz(Arena *arena, Span bytes, Error *err);

/* Writes a file in the scratch folder, for a reader that takes a path, and returns `name`. */
const char *fuzz_file(Arena *arena, const char *name, Span bytes);

#endif
