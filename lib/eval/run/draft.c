#include "eval/run/draft.h"

#include "eval/run/logs.h"
#include "stream/instructions.h"

#include <inttypes.h>
#include <string.h>

/* Values are written as JSON, which YAML reads, so that no logged text can pass for a key. YAML
 * does not allow some characters that JSON does, and takes others for line ends. */
static void put_json(Buf *out, const char *prefix, const char *json)
{
    buf_add(out, prefix);
    for (const unsigned char *at = (const unsigned char *)json; *at; at++) {
        if (*at == 0x7f) {
            buf_add(out, "\\u007f");
        } else if (at[0] == 0xc2 && at[1] < 0xa0) {
            buf_format(out, "\\u%04x", *++at);
        } else if ((at[0] == 0xe2 && at[1] == 0x80 && (at[2] | 1) == 0xa9) ||
                   (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe)) {
            buf_format(out, "\\u%04x",
                       (at[0] & 0xfU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU));
            at += 2;
        } else {
            buf_add_char(out, (char)*at);
        }
    }
    buf_add_char(out, '\n');
}

static void put_text(Buf *out, const char *prefix, const char *text)
{
    Buf json = buf_new(out->arena);
    json_put_string(&json, NULL, text);
    if (text)
        put_json(out, prefix, json.data);
}

/* The record with only these fields; `fields` ends with NULL. */
static const char *with_fields(Arena *arena, const Json *record, const char *const *fields)
{
    Buf json = buf_new(arena);
    json_open_object(&json, NULL);
    for (; *fields; fields++)
        json_put_value(&json, *fields, json_get(record, *fields));
    json_close_object(&json);
    return json.data;
}

static void put_request(Buf *out, const Context *context)
{
    static const char *const keys[] = {"tenant", "user",  "groups", "session",
                                       "domain", "query", "meta",   "now"};
    const Record *request = stream_last(&context->stream, request_type.kind);
    for (size_t i = 0; request && i < COUNT_OF(keys); i++) {
        const Json *value = json_get(request->json, keys[i]);
        if (!json_missing(value))
            put_json(out, str_format(out->arena, "    %s: ", keys[i]),
                     json_print(out->arena, value));
    }
    put_text(out, "    model: ", context->pack.model);
    put_text(out, "    api: ", context->pack.api);
    if (context->pack.budget)
        buf_format(out, "    budget: %" PRId64 "\n", context->pack.budget);
}

/* A fixture's list, and the records that fill it. */
typedef struct {
    const char *key, *kind;
    const char *section; /* of an instruction */
    const char *const *fields;
    const char *advice;
} Part;

/* Where the conversation before the task ends. In an unpacked request the task is itself a turn,
 * and in any other stream the tool loop starts after the first pack. */
static const Record *history_end(const Context *context)
{
    const Record *end = NULL;
    const Turn *turn = context->turns.items;
    bool unpacked = stream_last(&context->stream, "body") != NULL;
    LIST_EACH (record, &context->stream.records) {
        if (str_equal(record->kind, pack_type.kind))
            return end ? end : record;
        if (!str_equal(record->kind, turn_type.kind))
            continue;
        if (unpacked && turn_is(turn, ROLE_USER) && !str_blank(turn_text(context->arena, turn)))
            end = record;
        turn++;
    }
    return end;
}

static void put_part(Buf *out, const Context *context, const Part *part, const char *indent)
{
    bool opened = false;
    const Record *end = str_equal(part->kind, turn_type.kind) ? history_end(context) : NULL;
    LIST_EACH (record, &context->stream.records) {
        const char *section = json_string(json_get(record->json, "section"));
        if (record == end || str_equal(record->kind, pack_type.kind))
            break;
        if (!str_equal(record->kind, part->kind) ||
            (part->section && !str_equal(section ? section : "rule", part->section)))
            continue;
        if (!opened && part->advice)
            buf_format(out, "%s# %s\n", indent, part->advice);
        if (!opened)
            buf_format(out, "%s%s:\n", indent, part->key);
        opened = true;
        put_json(out, str_format(out->arena, "%s  - ", indent),
                 with_fields(out->arena, record->json, part->fields));
    }
}

#define FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool put_policy(Buf *out, const Context *context, Error *err)
{
    const Part parts[] = {
        {"rules", "instruction", "rule", FIELDS("id", "text", "key", "value", "verify", "trust")},
        {"forbidden", "instruction", "forbidden", FIELDS("id", "text", "verify", "trust")},
        {"examples", "example", NULL, FIELDS("input", "output")},
    };
    InstructionList instructions;
    Strings roles = {0};
    const Json *schema = NULL;
    if (!STREAM_COLLECT(&context->stream, &instruction_type, &instructions, err))
        return false;
    if (!instructions.count)
        return true;
    LIST_EACH (instruction, &instructions) {
        if (str_equal(instruction->section, "role") && instruction_trusted(instruction))
            LIST_PUSH(out->arena, &roles, instruction->text);
        schema = str_equal(instruction->section, "schema") ? instruction->value : schema;
    }
    buf_add(out, "    # To test today's policy, name its file here instead.\n    policy:\n");
    put_text(out, "      role: ", roles.count ? strings_join(out->arena, &roles, "\n") : NULL);
    if (schema)
        put_json(out, "      output_schema: ", json_print(out->arena, schema));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        put_part(out, context, &parts[i], "      ");
    return true;
}

/* The tool loop that led to the last request. */
static void put_live(Buf *out, const Context *context)
{
    const Record *start = history_end(context),
                 *end = stream_last(&context->stream, pack_type.kind);
    bool opened = false;
    for (const Record *record = start && end ? start + 1 : end; record && record < end; record++) {
        bool is_response = str_equal(record->kind, response_type.kind);
        if (!is_response && !str_equal(record->kind, turn_type.kind))
            continue;
        buf_add(out, opened ? "" : "    live:\n");
        opened = true;
        put_json(out, "      - ",
                 with_fields(out->arena, record->json,
                             is_response ? FIELDS("kind", "text", "tool_calls", "finish")
                                         : FIELDS("kind", "role", "content", "tool_calls",
                                                  "tool_call_id", "is_error")));
    }
    if (context->pack.compacted)
        buf_add(out, "    options: {pack: [--compact]}\n");
}

static void put_context(Buf *out, const Context *context)
{
    const Part parts[] = {
        {"evidence", "evidence", NULL,
         FIELDS("id", "doc", "source", "title", "updated_at", "authority", "tenant", "score",
                "required", "text"),
         "To test the search too, replace this with \"sources: [FOLDER]\", and add any trim or "
         "abstain."},
        {"tools", "tool", NULL, FIELDS("name", "description", "parameters")},
        {"memory", "memory", NULL,
         FIELDS("id", "text", "key", "type", "source", "created_at", "pin")},
        {"history", "turn", NULL, FIELDS("role", "content", "tool_calls", "tool_call_id")},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        put_part(out, context, &parts[i], "    ");
    /* They were chosen once already, so the case must not choose among them again. */
    size_t tools = json_count(pack_ids(&context->pack, "tools"));
    if (tools)
        buf_format(out, "    max_tools: %zu\n", tools);
    put_live(out, context);
    const Record *response = stream_last(&context->stream, response_type.kind);
    if (context->answered)
        put_json(
            out,
            "    # Take this out to ask the model again, with --call or --replay.\n    response: ",
            with_fields(out->arena, response->json, FIELDS("text", "tool_calls", "finish")));
}

static bool put_case(Buf *out, const CaseResult *result, const Context *context, Error *err)
{
    bool corrected = false;
    Strings causes = {0};
    if (!context->request.task)
        return FAIL_AT(
            err, result->place, "bad_log",
            "this request's task was not logged; a case needs the whole stream, not a trace");
    LIST_EACH (failure, &result->failures) {
        corrected |= str_equal(failure->check, "correction");
        LIST_PUSH(out->arena, &causes, failure->message);
    }
    put_text(out, "- case: ", result->name);
    put_text(out, "  description: ", causes.count ? strings_join(out->arena, &causes, "; ") : NULL);
    put_text(out, "  task: ", context->request.task);
    buf_add(out, "  fixture:\n");
    put_request(out, context);
    if (!put_policy(out, context, err))
        return false;
    put_context(out, context);
    buf_add(out, "  assertions:\n    - tenant_isolated\n    - no_stale_citations\n");
    if (corrected && !str_blank(context->response.text))
        put_text(out, "    - answer_not_contains: ", context->response.text);
    buf_add(out, "    # Say what should have happened, as in:\n"
                 "    # - evidence: docs/refunds.md\n    # - answer_contains: five days\n");
    return true;
}

bool cases_draft(Arena *arena, const Strings *paths, Buf *out, Error *err)
{
    CaseResultList results = {0};
    Strings streams = {0};
    if (!logs_read_streams(arena, paths, &results, &streams, err))
        return false;
    for (size_t i = 0, drafted = 0; i < results.count; i++) {
        const CaseResult *result = &results.items[i];
        Context context;
        if (result->outcome == OUTCOME_PASSED && (drafted || i + 1 < results.count))
            continue;
        if (!context_read(arena, span_of(streams.items[i]), result->name, &context, err) ||
            !put_case(out, result, &context, err))
            return false;
        drafted++;
    }
    return true;
}
