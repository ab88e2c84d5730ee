/* Hugging Face's tokenizer.json, for byte-level BPE. It takes long to parse, so it is compiled once
 * into the user's cache. */
#ifndef CTX_TOKEN_HUGGING_FACE_H
#define CTX_TOKEN_HUGGING_FACE_H

#include "token/recipe.h"
#include "token/vocab.h"

typedef struct {
    const char *name;       /* from its content alone */
    const char *cache_file; /* NULL if it was compiled just now */
    Vocab vocab;
    Recipe recipe;
    bool ignore_merges;
} HuggingFace;

/* Reads the file at `path` through the cache. Without a cache it is only slower. */
bool hugging_face_open(Arena *arena, const char *path, HuggingFace *tokenizer, Error *err);

/* Compiles `text`, which was read from `file`, for vocab_open. The settings are a JSON object with
 * what recipe_read needs, `name`, `ignore_merges` and the given `stamp`. */
bool hugging_face_compile(Arena *arena, Span text, const char *file, const char *stamp,
                          Span *compiled, Error *err);

#endif
