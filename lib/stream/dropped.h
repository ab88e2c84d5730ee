/* The record that a stage leaves for each item that it left out, and that the caller may see. */
#ifndef CTX_STREAM_DROPPED_H
#define CTX_STREAM_DROPPED_H

#include "stream/record.h"

typedef struct {
    Place place;
    const char *stage;
    const char *id;
    const char *reason; /* one word, such as stale, duplicate or budget */
    const char *region; /* where the item would have gone */
    const char *doc;
    const char *detail; /* for a person; it never quotes the item */
    int64_t tokens;
    Score score;
} Dropped;

typedef LIST(Dropped) DroppedList;

extern const RecordType dropped_type;

#endif
