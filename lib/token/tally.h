/* Counting the tokens of files and pipes of any size, in constant memory and on several threads.
 * The results do not depend on how many. */
#ifndef CTX_TOKEN_TALLY_H
#define CTX_TOKEN_TALLY_H

#include "token/token.h"

/* A stretch of one file. Each file's stretches come in order, and end with one that is `last`. */
typedef struct {
    const char *path;
    bool last;
    const Error *failure; /* why the file ends here; it then has no tokens */
    size_t tokens;
    Span ids; /* if they were asked for: in decimal, each after a comma */
} Stretch;

typedef struct {
    const char *tokenizer;
    size_t threads;
    bool with_ids;
    bool (*receive)(void *context, const Stretch *stretch, Error *err);
    void *context;
} TallyPlan;

/* The path "-" is standard input. A file that cannot be read, or is not UTF-8, fails by itself;
 * this fails if the tokenizer or `receive` does. */
bool tally_files(Arena *arena, const TallyPlan *plan, const Strings *paths, Error *err);

#endif
