/* A stream that has been read: its lines as they came, and its records by kind. */
#ifndef CTX_STREAM_STREAM_H
#define CTX_STREAM_STREAM_H

#include "stream/request.h"

enum { STREAM_VERSION = 1 };

typedef struct {
    const char *kind;
    const Json *json;
    Span line; /* the bytes, without the newline */
    Place place;
    size_t part; /* which stream_add brought it, from 0 */
} Record;

typedef struct {
    Arena *arena;
    LIST(Record) records;
    size_t parts;
    Request request; /* all request records, merged; `task` is NULL if there are none */
    JsonUnion meta;  /* what request.meta points to */
    bool has_error;  /* an earlier stage left an error record */
} Stream;

static inline Stream stream_new(Arena *arena)
{
    return (Stream){.arena = arena};
}

/* Adds one file's records; `bytes` is borrowed. Fails if they are none, malformed, of another
 * request or cut short, and with that record's status and code if one is an error. */
bool stream_add(Stream *stream, Span bytes, const char *file, Error *err);
bool stream_add_file(Stream *stream, const char *path, Error *err);

/* Appends every line as it came. */
void stream_copy(const Stream *stream, Buf *out);

/* The last record of a kind, or NULL. */
const Record *stream_last(const Stream *stream, const char *kind);

/* Whether a stage's `begin` is there. "ctx-" may be left out, and "recall" names ctx-remember. */
bool stream_ran(const Stream *stream, const char *stage);

/* Sets a LIST of `type`'s structs to the records of that kind, in order. */
#define STREAM_COLLECT(stream, type, list, err)                                                    \
    ((list)->capacity = 0, ((list)->items = stream_collect(stream, type, &(list)->count, err)))
void *stream_collect(const Stream *stream, const RecordType *type, size_t *count, Error *err);

void stream_write_begin(Buf *out, const char *stage);
void stream_write_error(Buf *out, const char *stage, const Error *error);

#endif
