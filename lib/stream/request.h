/* The request that a stream is about: the task, who asks, and when. */
#ifndef CTX_STREAM_REQUEST_H
#define CTX_STREAM_REQUEST_H

#include "stream/record.h"

#define DEFAULT_TENANT "default"

typedef struct {
    Place place;
    const char *task;
    const char *query;
    const char *tenant; /* NULL stands for DEFAULT_TENANT: read it with request_tenant */
    const char *user;
    Strings groups; /* sorted, each once */
    const char *session;
    const char *domain;
    const Json *meta; /* an object */
    Time now;         /* set only when the clock is pinned: read it with clock_now */
} Request;

extern const RecordType request_type;

bool request_read(Arena *arena, const Json *object, Place place, Request *request, Error *err);

const char *request_tenant(const Request *request);

/* What to search for: the query, or else the task. NULL if there is neither. */
const char *request_search_text(const Request *request);

/* Folds in another record of the same request. Task, tenant, user and groups must agree; of the
 * other fields, the first value stands. `meta` is left for the caller to gather. */
bool request_merge(Arena *arena, Request *request, const Request *other, Error *err);

/* Folds in a later stage's options, where only those given count. They may not contradict the
 * request, nor change who asks, since earlier stages have filtered for that caller. `*added` tells
 * whether they supplied something that later stages should know; a query is the stage's own. */
bool request_apply(Arena *arena, Request *request, const Request *options, bool *added, Error *err);

#endif
