#include "stream/request.h"

static const Field fields[] = {
    FIELD(Request, task, field_string, .required = true),
    FIELD(Request, query, field_string),
    FIELD(Request, tenant, field_label),
    FIELD(Request, user, field_label),
    FIELD(Request, groups, field_strings),
    FIELD(Request, session, field_label),
    FIELD(Request, domain, field_string),
    FIELD(Request, meta, field_object),
    FIELD(Request, now, field_time),
};
const RecordType request_type = RECORD_TYPE("request", Request, fields);

bool request_read(Arena *arena, const Json *object, Place place, Request *request, Error *err)
{
    if (!record_read(arena, &request_type, object, place, request, err))
        return false;
    JSON_EACH (member, object) {
        static const char *const named[] = {"task",    "query",  "tenant", "user",
                                            "session", "domain", NULL};
        if (json_string(member) && str_blank(json_string(member)) &&
            names_find(named, json_key(member)) >= 0)
            return FAIL_AT(err, place, "bad_record", "request \"%s\" is empty", json_key(member));
    }
    strings_sort_unique(&request->groups);
    return true;
}

const char *request_tenant(const Request *request)
{
    return request->tenant ? request->tenant : DEFAULT_TENANT;
}

const char *request_search_text(const Request *request)
{
    return request->query ? request->query : request->task;
}

/* One field of two requests, as text to compare and to show. */
typedef struct {
    const char *name;
    const char *ours;
    const char *theirs;
} Pair;

enum { IDENTITY_FIELDS = 4, PAIRED_FIELDS = 8 };

static const char *groups_text(Arena *arena, const Request *request)
{
    Buf text = buf_new(arena);
    json_put_strings(&text, NULL, &request->groups);
    return request->groups.count ? text.data : NULL;
}

static const char *now_text(Arena *arena, const Request *request)
{
    return request->now.set ? time_format(arena, request->now) : NULL;
}

typedef struct {
    Pair of[PAIRED_FIELDS]; /* the identity first */
} Pairs;

static Pairs pair_fields(Arena *arena, const Request *ours, const Request *theirs)
{
    return (Pairs){{
        {"task", ours->task, theirs->task},
        {"tenant", request_tenant(ours), theirs->tenant},
        {"user", ours->user, theirs->user},
        {"group", groups_text(arena, ours), groups_text(arena, theirs)},
        {"query", ours->query, theirs->query},
        {"session", ours->session, theirs->session},
        {"domain", ours->domain, theirs->domain},
        {"now", now_text(arena, ours), now_text(arena, theirs)},
    }};
}

static const char *shown(Arena *arena, const char *value)
{
    return value ? str_format(arena, "'%.80s'", value) : "none";
}

static void fill_blanks(Request *request, const Request *other)
{
    request->query = request->query ? request->query : other->query;
    request->session = request->session ? request->session : other->session;
    request->domain = request->domain ? request->domain : other->domain;
    request->now = request->now.set ? request->now : other->now;
}

bool request_merge(Arena *arena, Request *request, const Request *other, Error *err)
{
    Request explicit = *other;
    explicit.tenant = request_tenant(other);
    Pairs pairs = pair_fields(arena, request, &explicit);
    for (const Pair *pair = pairs.of; pair < pairs.of + IDENTITY_FIELDS; pair++) {
        if (!str_equal(pair->ours, pair->theirs))
            return FAIL_AT(
                err, other->place, "request_mismatch",
                "another request: its %s is %s, but %s at %s:%zu; a stream is one request",
                pair->name, shown(arena, pair->theirs), shown(arena, pair->ours),
                request->place.file, request->place.line);
    }
    fill_blanks(request, other);
    return true;
}

bool request_apply(Arena *arena, Request *request, const Request *options, bool *added, Error *err)
{
    Pairs pairs = pair_fields(arena, request, options);
    for (size_t i = 0; i < PAIRED_FIELDS; i++) {
        Pair pair = pairs.of[i];
        if (pair.theirs && (pair.ours || i < IDENTITY_FIELDS) && !str_equal(pair.ours, pair.theirs))
            return FAIL_AT(
                err, request->place, "request_mismatch",
                "--%s is %s, but the stream's request has %s; give it to the first stage",
                pair.name, shown(arena, pair.theirs), shown(arena, pair.ours));
    }
    Request before = *request;
    fill_blanks(request, options);
    JsonUnion meta = {0};
    json_union_add(arena, &meta, request->meta);
    const char *clash = json_union_add(arena, &meta, options->meta);
    request->meta = meta.object;
    *added = request->session != before.session || request->domain != before.domain ||
             request->now.set != before.now.set ||
             json_count(request->meta) != json_count(before.meta);
    return !clash || FAIL_AT(err, request->place, "request_mismatch",
                             "--meta %s differs from the stream's request", clash);
}
