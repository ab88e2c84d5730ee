/* What goes into the user message: metadata, memory, evidence and the task. */
#include "base/map.h"
#include "pack/gather/gather.h"
#include "stream/memory.h"

#include <string.h>

static bool add_fact(Packing *packing, const char *key, const char *value, Error *err)
{
    if (!value)
        return true;
    const char *fact = str_format(packing->arena, "%s: %s", key, value);
    if (!gather_redact(packing, packing->redactor, &fact, err))
        return false;
    Buf text = buf_new(packing->arena);
    gather_fence(packing, &text, fence_one_line(packing->arena, fact), FENCE_DATA);
    buf_add_char(&text, '\n');
    packing_add(packing, REGION_METADATA, (Item){.id = key, .text = text.data});
    return true;
}

static bool add_metadata(Packing *packing, const Request *request, Error *err)
{
    const struct {
        const char *key, *value;
    } known[] = {
        {"date", packing->now.set ? time_format_date(packing->arena, packing->now) : NULL},
        {"tenant", str_equal(request->tenant, DEFAULT_TENANT) ? NULL : request->tenant},
        {"user", request->user},
        {"domain", request->domain},
    };
    /* An app that writes its own prompt has said what it wants of the caller and the date. */
    for (size_t i = 0; !packing->unpacked && i < COUNT_OF(known); i++) {
        if (!json_get(request->meta, known[i].key) &&
            !add_fact(packing, known[i].key, known[i].value, err))
            return false;
    }
    JSON_EACH (member, request->meta) {
        const char *text = json_string(member);
        if (!add_fact(packing, json_key(member), text ? text : json_print(packing->arena, member),
                      err))
            return false;
    }
    return true;
}

bool gather_request(Packing *packing, Error *err)
{
    const Request *request = &packing->stream->request;
    const char *task = request->task;
    if (!task)
        return true;
    if (packing->unpacked) /* its task is among the turns */
        return add_metadata(packing, request, err);
    if (!gather_redact(packing, packing->redactor, &task, err))
        return false;
    Buf text = buf_new(packing->arena);
    gather_fence(packing, &text, task, FENCE_TASK);
    packing_add(packing, REGION_TASK, (Item){.id = "task", .text = text.data, .required = true});
    return add_metadata(packing, request, err);
}

/* The stages before have filtered for the caller, so a stranger's record means a broken pipeline.
 * The message does not say whose it is. */
static bool check_owner(const Packing *packing, Place place, const char *kind, const char *tenant,
                        const char *user, Error *err)
{
    const Request *request = &packing->stream->request;
    bool foreign_tenant = tenant && !str_equal(tenant, request_tenant(request));
    bool foreign_user = user && !str_equal(user, request->user);
    return !(foreign_tenant || foreign_user) ||
           FAIL_AT(err, place, "foreign_record",
                   "this %s belongs to another %s than the request's; was the stream made for "
                   "another caller?",
                   kind, foreign_tenant ? "tenant" : "user");
}

typedef struct {
    const char *key, *value;
} HeaderField;

typedef struct {
    const char *kind;
    HeaderField fields[3];
    const char *title;
    const char *text;
} Block;

static bool add_block(Packing *packing, Region region, Item item, Block block, Error *err)
{
    Buf out = buf_new(packing->arena);
    buf_reserve(&out, strlen(block.text) + 128);
    buf_format(&out, "[%s:", block.kind);
    fence_add_field(&out, item.id);
    for (HeaderField *field = block.fields; field < block.fields + COUNT_OF(block.fields);
         field++) {
        if (str_blank(field->value))
            continue;
        if (!gather_redact(packing, packing->redactor, &field->value, err))
            return false;
        buf_format(&out, " %s=", field->key);
        fence_add_field(&out, field->value);
    }
    buf_add(&out, "]\n");
    /* One text, so that no mark can start in the title and end below it. */
    if (!str_blank(block.title) && !strstr(block.text, block.title))
        block.text = str_format(packing->arena, "%s\n%s", block.title, block.text);
    if (!gather_redact(packing, packing->redactor, &block.text, err))
        return false;
    gather_fence(packing, &out, block.text, FENCE_DATA);
    buf_add(&out, out.data[out.size - 1] == '\n' ? "\n" : "\n\n");
    item.text = out.data;
    packing_add(packing, region, item);
    return true;
}

static const char *date_of(Arena *arena, Time time)
{
    return time.set ? time_format_date(arena, time) : NULL;
}

static bool add_memory(Packing *packing, const Memory *memory, Error *err)
{
    Item item = {.id = memory->id, .score = memory->score, .pinned = memory->pin};
    if (!check_owner(packing, memory->place, "memory", memory->tenant, memory->user, err))
        return false;
    if (memory->session && !str_equal(memory->tier, "long-term") &&
        !str_equal(memory->session, packing->stream->request.session)) {
        packing_drop(packing, REGION_MEMORY, &item, "session", "it belongs to another session");
        return true;
    }
    if (memory->expires_at.set && memory->expires_at.seconds <= clock_now(packing->now).seconds) {
        packing_drop(packing, REGION_MEMORY, &item, "expired", NULL);
        return true;
    }
    return add_block(packing, REGION_MEMORY, item,
                     (Block){"memory",
                             {{"source", memory->source},
                              {"noted", date_of(packing->arena, memory->created_at)}},
                             .text = memory->text},
                     err);
}

static bool add_summaries(Packing *packing, Error *err)
{
    SummaryList all;
    if (!STREAM_COLLECT(packing->stream, &summary_type, &all, err))
        return false;
    Map seen = map_new(packing->arena);
    LIST_EACH (summary, &all) {
        if (!map_add(&seen, span_of(summary->text)))
            continue;
        Item item = {.id = summary->id ? summary->id
                                       : str_format(packing->arena, "summary-%zu", seen.count),
                     .pinned = summary->approved};
        Block block = {
            "summary", {{"approved", summary->approved ? "yes" : "no"}}, .text = summary->text};
        if (!add_block(packing, REGION_MEMORY, item, block, err))
            return false;
    }
    return true;
}

bool gather_memory(Packing *packing, Error *err)
{
    MemoryList all;
    if (!STREAM_COLLECT(packing->stream, &memory_type, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        if (!add_memory(packing, &all.items[i], err))
            return false;
    }
    return add_summaries(packing, err) && gather_rank(packing, REGION_MEMORY, err);
}

static bool has_in_order(Span line, Span bytes)
{
    size_t found = 0;
    for (size_t at = 0; at < line.size && found < bytes.size; at++)
        found += line.data[at] == bytes.data[found];
    return found == bytes.size;
}

/* Whether one of the text's first lines is this heading, in whatever markup. A chunk's `own`
 * heading may have markup within it too, or stand below a long comment. */
static bool opens_with(const char *text, Span heading, bool own)
{
    enum { OPENING_LINES = 8, MARKUP_BYTES = 12 };
    Span rest = span_of(text), line;
    for (int i = 0; (own || i < OPENING_LINES) && span_next(&rest, '\n', &line); i++) {
        bool marked = span_starts(line, "#"), opening = i < OPENING_LINES;
        bool underlined = span_starts(rest, "---") || span_starts(rest, "===");
        if (own && opening && (marked || underlined) && has_in_order(line, heading))
            return true;
        line = opening ? line : span_trim(line);
        if ((opening ? marked || line.size <= heading.size + MARKUP_BYTES
                     : line.size == heading.size) &&
            memmem(line.data, line.size, heading.data, heading.size))
            return true;
    }
    return false;
}

/* The chunk's document and section, as "Title > Chapter > Section", up to what it shows itself. */
static const char *place_of(Arena *arena, const Evidence *chunk)
{
    static const char step[] = " > ";
    char *path = str_copy(arena, chunk->headings ? chunk->headings : "");
    for (bool own = true; *path; own = false) {
        char *cut = path, *last = path;
        for (char *at = path; (at = strstr(at, step)); last = at += strlen(step))
            cut = at;
        if (!opens_with(chunk->text, span_of(last), own))
            break;
        *cut = '\0';
    }
    const char *title = str_blank(chunk->title) ? NULL : chunk->title;
    if (!title || !*path)
        return title ? title : path;
    /* A page's title is often its first heading, and then the site's name. */
    const char *below = strstr(path, step);
    if (strncmp(title, path, below ? (size_t)(below - path) : strlen(path)) == 0)
        return str_format(arena, "%s%s", title, below ? below : "");
    return str_format(arena, "%s%s%s", title, step, path);
}

static bool add_chunk(Packing *packing, const Evidence *chunk, Map *refused, Error *err)
{
    Item item = {
        .id = chunk->id, .doc = chunk->doc, .score = chunk->score, .required = chunk->required};
    if (!*chunk->id)
        return FAIL_AT(err, chunk->place, "bad_record", "evidence \"id\" is empty");
    if (!check_owner(packing, chunk->place, "evidence", chunk->tenant, NULL, err))
        return false;
    if (str_equal(chunk->authority, authority_names[AUTHORITY_UNKNOWN])) {
        if (map_add(refused, span_of(chunk->id)))
            packing_drop(packing, REGION_EVIDENCE, &item, "authority", "its authority is unknown");
        return !chunk->required ||
               FAIL(err, STATUS_NO_EVIDENCE, "no_evidence",
                    "%s:%zu: this evidence is required, but unknown authority is never packed",
                    chunk->place.file, chunk->place.line);
    }
    if (!chunk->required && str_blank(chunk->text) && str_blank(chunk->title)) {
        packing_drop(packing, REGION_EVIDENCE, &item, "empty", NULL);
        return true;
    }
    const char *source = str_blank(chunk->source) ? chunk->doc : chunk->source;
    const char *date = date_of(packing->arena, chunk->updated_at);
    Block block = {
        "chunk",
        {{"source", str_blank(source) ? "unknown" : source},
         {"updated", date ? date : "unknown"},
         {"authority", chunk->authority ? chunk->authority : authority_names[AUTHORITY_REVIEWED]}},
        place_of(packing->arena, chunk),
        chunk->text};
    return add_block(packing, REGION_EVIDENCE, item, block, err);
}

/* A ctx-retrieve that only chose tools or attached files says so in its `end`. */
static void note_searches(Packing *packing)
{
    const Stream *stream = packing->stream;
    size_t runs = 0, idle = 0;
    for (size_t i = 0; i < stream->records.count; i++) {
        const Record *record = &stream->records.items[i];
        bool begins = str_equal(record->kind, "begin");
        if ((!begins && !str_equal(record->kind, "end")) ||
            !str_equal(json_string(json_get(record->json, "stage")), "ctx-retrieve"))
            continue;
        const Json *searched = json_get(record->json, "searched");
        runs += begins;
        idle += json_type(searched) == JSON_BOOL && !json_true(searched);
        packing->small_talk |= json_true(json_get(record->json, "small_talk"));
    }
    packing->searched = runs > idle;
}

bool gather_evidence(Packing *packing, Error *err)
{
    EvidenceList all;
    if (!STREAM_COLLECT(packing->stream, &evidence_type, &all, err))
        return false;
    Map refused = map_new(packing->arena);
    for (size_t i = 0; i < all.count; i++) {
        if (!add_chunk(packing, &all.items[i], &refused, err))
            return false;
    }
    note_searches(packing);
    return gather_rank(packing, REGION_EVIDENCE, err);
}
