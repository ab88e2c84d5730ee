/* An update works in place. A rebuild fills a new index, and then moves the alias to it. */
#include "evidence/opensearch_load.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

/* An index has an alias of this ending for as long as it is being filled. */
#define LOADING "-loading"

enum { LOTS_PAGE = 5000 };

typedef struct {
    Cluster *cluster;
    Arena *arena;
    const IndexUpdate *update;
    IndexReport *report;
    Strings origins; /* of the update's sources */
    Layout layout;
    Holdings held;
} Update;

static const Json *ask(const Update *job, Arena *arena, const char *index, const char *action,
                       const Buf *body, Error *err)
{
    return cluster_ask(job->cluster, arena, str_format(arena, "%s/%s", index, action), body, err);
}

static bool refresh(const Update *job, const char *index, Error *err)
{
    return ask(job, job->arena, index, "_refresh", NULL, err) != NULL;
}

static bool add_lot(Update *job, const Json *bucket, Error *err)
{
    Arena *arena = job->arena;
    const char *version = json_string(json_get(json_get(bucket, "key"), "version"));
    const char *origin = json_string(json_get(json_get(bucket, "key"), "origin"));
    int64_t chunks;
    if (!version || !origin || strlen(origin) != (size_t)ORIGIN_PARTS * ORIGIN_DIGITS ||
        !json_integer(json_get(bucket, "doc_count"), &chunks))
        return cluster_confused(job->cluster, "list of what it holds", err);
    version = str_copy(arena, version);
    void **slot = map_slot(&job->held.by_version, span_of(version));
    Lot *lot = *slot;
    if (!lot) {
        lot = *slot = NEW(arena, Lot);
        *lot = (Lot){version, str_copy(arena, origin)};
        LIST_PUSH(arena, &job->held.lots, lot);
    }
    lot->chunks += (size_t)chunks;
    return true;
}

static bool read_holdings(Update *job, Error *err)
{
    Arena *page = arena_child(job->arena);
    /* A run that was cut short may have left chunks that do not show yet. */
    if (!refresh(job, job->layout.index, err))
        return false;
    for (const char *after = NULL;;) {
        arena_reset(page);
        Buf body = buf_new(page);
        buf_format(&body,
                   "{\"size\":0,\"aggs\":{\"lots\":{\"composite\":{\"size\":%d,\"sources\":["
                   "{\"version\":{\"terms\":{\"field\":\"version\"}}},"
                   "{\"origin\":{\"terms\":{\"field\":\"origin\"}}}]%s%s}}}}",
                   LOTS_PAGE, after ? ",\"after\":" : "", after ? after : "");
        const Json *reply = ask(job, page, job->layout.index, "_search", &body, err);
        const Json *lots = json_get(json_get(reply, "aggregations"), "lots");
        const Json *buckets = json_get(lots, "buckets");
        if (json_type(buckets) != JSON_ARRAY)
            return reply && cluster_confused(job->cluster, "list of what it holds", err);
        JSON_EACH (bucket, buckets) {
            if (!add_lot(job, bucket, err))
                return false;
        }
        if (json_count(buckets) < LOTS_PAGE)
            return true;
        after = json_print(job->arena, json_get(lots, "after_key"));
    }
}

static bool delete_unwanted(const Update *job, Error *err)
{
    for (size_t next = 0; next < job->held.lots.count;) {
        Strings versions = {0};
        /* Few enough for the request to end well within its time. */
        for (size_t chunks = 0; next < job->held.lots.count && chunks < RESULT_WINDOW / 2; next++) {
            const Lot *lot = job->held.lots.items[next];
            if (!lot->wanted && lot_is_replaced(lot, job->update, &job->origins)) {
                LIST_PUSH(job->arena, &versions, lot->version);
                chunks += lot->chunks;
            }
        }
        Buf body = buf_new(job->arena);
        buf_add(&body, "{\"query\":{\"terms\":{");
        json_put_strings(&body, "version", &versions);
        buf_add(&body, "}}}");
        /* A conflict means that the chunk has been deleted, or written again, since it was seen. */
        if (versions.count && !ask(job, job->arena, job->layout.index,
                                   "_delete_by_query?conflicts=proceed", &body, err))
            return false;
    }
    return true;
}

/* Shows what has been written, and counts it. */
static bool publish(const Update *job, Error *err)
{
    if (!refresh(job, job->layout.index, err))
        return false;
    const Json *reply = ask(job, job->arena, job->layout.index, "_count", NULL, err);
    int64_t chunks;
    if (!json_integer(json_get(reply, "count"), &chunks))
        return reply && cluster_confused(job->cluster, "count", err);
    job->report->chunks = (size_t)chunks;
    return true;
}

/* Deletes an index that is being filled. Its loading alias goes first, and only one of this and
 * the switch can take that away, so a live index is never deleted. */
static void abandon(const Update *job, const char *index)
{
    Error ignored;
    const char *alias = str_format(job->arena, "%s/_alias/%s" LOADING, index, index);
    if (cluster_send(job->cluster, job->arena, "DELETE", alias, NULL, &ignored))
        cluster_send(job->cluster, job->arena, "DELETE", index, NULL, &ignored);
}

static void abandon_earlier_builds(const Update *job)
{
    Error ignored;
    const char *prefix = str_format(job->arena, "%s" GENERATION_MARK, job->cluster->name);
    const char *path = str_format(job->arena, "%s*/_alias/%s*" LOADING, prefix, prefix);
    JSON_EACH (index, cluster_send(job->cluster, job->arena, "GET", path, NULL, &ignored)) {
        const char *name = json_key(index);
        const char *serial = name && str_starts(name, prefix) ? name + strlen(prefix) : "";
        if (serial[0] && !serial[strspn(serial, "0123456789abcdef")])
            abandon(job, name);
    }
}

static bool switch_alias(const Update *job, const char *old, Error *err)
{
    const char *index = job->layout.index;
    Buf body = buf_new(job->arena);
    buf_format(&body,
               "{\"actions\":[{\"remove\":{\"index\":\"%s\",\"alias\":\"%s" LOADING
               "\",\"must_exist\":true}},{\"add\":{\"index\":\"%s\",\"alias\":\"%s\"}}",
               index, index, index, job->cluster->name);
    if (old) {
        buf_add(&body, ",{\"remove_index\":{");
        json_put_string(&body, "index", old);
        buf_add(&body, "}}");
    }
    buf_add(&body, "]}");
    const Json *reply = cluster_send(job->cluster, job->arena, "POST", "_aliases", &body, err);
    return reply && (json_true(json_get(reply, "acknowledged")) ||
                     FAIL(err, STATUS_TRY_AGAIN, "partial",
                          "%s: not every node confirmed the new index", job->cluster->label));
}

static bool rebuild(Update *job, const char *old, Error *err)
{
    Arena *arena = job->arena;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *index = str_format(arena, "%s" GENERATION_MARK "%llx%08lx%x", job->cluster->name,
                                   (long long)now.tv_sec, now.tv_nsec, (unsigned)getpid());
    const char *loading = str_format(arena, "%s" LOADING, index);
    job->layout.index = index;
    abandon_earlier_builds(job);
    if (!layout_create(job->cluster, arena, &job->layout, loading, err))
        return false;
    Holdings none = {.by_version = map_new(arena)};
    if (lots_load(job->cluster, arena, &job->layout, loading, job->update, &none, job->report,
                  err) &&
        publish(job, err) && switch_alias(job, old, err))
        return true;
    if (job->cluster->status)
        abandon(job, index);
    return false;
}

/* Sets the layout's language and model. With new ones, nothing that is stored can stay. */
static bool settle_analysis(Update *job, bool *renewed, Error *err)
{
    Layout *layout = &job->layout;
    const IndexUpdate *update = job->update;
    *renewed = update->language && !str_equal(update->language, layout->language);
    if (*renewed)
        layout->language = update->language;
    if (!update->model.location)
        return true;
    Embedder *embedder = embedder_open(job->arena, &update->model, err);
    /* A server tells its dimension only by answering. */
    if (!embedder ||
        !index_model_agrees(job->cluster->label, &layout->model, embedder_spec(embedder), err) ||
        (!layout->model.location && !embedder_embed(embedder, job->arena, &(Span){"a", 1}, 1, err)))
        return false;
    size_t dimension = layout->model.dimension;
    *renewed |= !layout->model.location;
    layout->model = *embedder_spec(embedder);
    layout->model.dimension = dimension ? dimension : layout->model.dimension;
    return true;
}

static bool check_none_kept(const Update *job, Error *err)
{
    for (size_t i = 0; i < job->held.lots.count; i++) {
        if (!lot_is_replaced(job->held.lots.items[i], job->update, &job->origins))
            return FAIL_USAGE(err,
                              "%s: it holds other sources, which another language or model would "
                              "lose; give them all, with --rebuild",
                              job->cluster->label);
    }
    return true;
}

bool opensearch_update(Arena *arena, const char *location, const IndexUpdate *update,
                       IndexReport *report, Error *err)
{
    Update job = {
        cluster_open(arena, location, err),    arena, update, report, source_origins(arena, update),
        .held = {.by_version = map_new(arena)}};
    if (!job.cluster || !layout_read(job.cluster, arena, &job.layout, err))
        return false;
    const char *old = job.layout.index;
    if (update->rebuild)
        job.layout = (Layout){.language = DEFAULT_LANGUAGE};
    bool renewed;
    if (!settle_analysis(&job, &renewed, err) || (job.layout.index && !read_holdings(&job, err)))
        return false;
    if (!job.layout.index || renewed)
        return check_none_kept(&job, err) && rebuild(&job, old, err);
    return lots_load(job.cluster, arena, &job.layout, job.cluster->name, update, &job.held, report,
                     err) &&
           delete_unwanted(&job, err) && publish(&job, err);
}
