/* The record of a finished request. */
#ifndef CTX_STREAM_PACK_H
#define CTX_STREAM_PACK_H

#include "stream/record.h"

typedef struct {
    Place place;
    const char *model;
    const char *api;
    const char *tokenizer;
    int64_t tokens;
    bool exact;
    int64_t budget;
    const char *hash; /* SHA-256 of the body as json_print writes it */
    const char *prefix_hash;
    const char *policy_version;
    const Json *regions; /* name -> {tokens, budget, owner, ids} */
    const Json *body;
} Pack;

extern const RecordType pack_type;

#endif
