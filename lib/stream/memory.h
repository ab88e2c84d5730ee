/* The records of the memory layer, turns aside. */
#ifndef CTX_STREAM_MEMORY_H
#define CTX_STREAM_MEMORY_H

#include "stream/record.h"

typedef struct {
    Place place;
    const char *id;
    const char *text;
    const char *tier; /* one of tier_names */
    const char *type; /* one of memory_type_names */
    const char *key;
    const char *source;
    Time created_at;
    Time expires_at;
    Time review_at;
    const char *tenant;
    const char *user; /* NULL when it belongs to the whole tenant */
    const char *session;
    bool consent;
    bool pin;
    Score score;
} Memory;

typedef struct {
    Place place;
    const char *id;
    const char *text;
    const Json *covers; /* the turns that it stands for */
    bool approved;
    const char *source;
} Summary;

typedef LIST(Memory) MemoryList;
typedef LIST(Summary) SummaryList;

extern const RecordType memory_type;
extern const RecordType summary_type;

/* Both end with NULL. */
extern const char *const tier_names[];
extern const char *const memory_type_names[];

#endif
