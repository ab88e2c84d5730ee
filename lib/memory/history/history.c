#include "memory/history/history.h"

#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "stream/lines.h"
#include "stream/response.h"
#include "stream/stream.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

/* Arguments come as a string of JSON, which a model may have got wrong. */
static void put_call(Buf *out, const Json *call)
{
    const Json *function = json_get(call, "function");
    const Json *arguments = json_get(function, "arguments");
    if (!function) {
        json_put_value(out, NULL, call);
        return;
    }
    Error not_json;
    const char *text = json_string(arguments);
    const Json *parsed = text ? json_parse(out->arena, span_of(text), (Place){0}, &not_json) : NULL;
    json_open_object(out, NULL);
    json_put_value(out, "id", json_get(call, "id"));
    json_put_value(out, "name", json_get(function, "name"));
    json_put_value(out, "arguments", json_type(parsed) == JSON_OBJECT ? parsed : arguments);
    json_close_object(out);
}

static const char *role_of(Arena *arena, const Json *message)
{
    const char *written = json_string(json_get(message, "role"));
    char *role = written ? str_copy(arena, written) : NULL;
    for (char *c = role; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return role;
}

/* The message with its role and calls as a turn record has them. */
static const Json *as_record(Arena *arena, const Json *message, Error *err)
{
    const Json *calls = json_get(message, "tool_calls"), *written = json_get(message, "role");
    const char *role = role_of(arena, message);
    if (json_type(calls) != JSON_ARRAY && str_equal(role, json_string(written)))
        return message;
    Buf out = buf_new(arena);
    json_open_object(&out, NULL);
    JSON_EACH (member, message) {
        if (member == written && role) {
            json_put_string(&out, "role", role);
        } else if (member == calls && json_type(calls) == JSON_ARRAY) {
            json_open_array(&out, "tool_calls");
            JSON_EACH (call, calls)
                put_call(&out, call);
            json_close_array(&out);
        } else {
            json_put_value(&out, json_key(member), member);
        }
    }
    json_close_object(&out);
    return json_built(&out, err);
}

static bool read_turn(Arena *arena, const Json *json, Place place, Turn *turn, Error *err)
{
    const Json *flat = as_record(arena, json, err), *content = json_get(json, "content");
    if (!flat || !record_read(arena, &turn_type, flat, place, turn, err))
        return false;
    bool is_result = str_equal(turn->role, "tool");
    bool has_parts = json_type(content) == JSON_ARRAY && !is_result;
    if (has_parts)
        turn->content =
            json_first(content) ? content_from_json(arena, content) : content_of(arena, "");
    if (has_parts && !turn->content.count)
        return FAIL_AT(err, place, "bad_history",
                       "the message has a part that is not text, which a history cannot hold");
    if (!turn->content.count && !turn->tool_calls.count)
        turn->content = content_of(arena, json_string(json_get(json, "refusal")));
    if (!json_missing(json_get(json, "function_call")))
        return FAIL_AT(err, place, "bad_history",
                       "the message has a \"function_call\"; write it under \"tool_calls\"");
    /* A model may answer nothing. But a message with no such field has its words elsewhere. */
    bool may_be_empty = !str_equal(turn->role, "user") &&
                        (content || json_get(json, "kind") || turn->tool_calls.count);
    if (!turn->content.count && !may_be_empty)
        return FAIL_AT(err, place, "bad_history", "the %s's message has no \"content\"",
                       turn->role);
    return true;
}

static bool add_message(Arena *arena, const Json *json, Place place, History *history, Error *err)
{
    const char *kind = json_string(json_get(json, "kind"));
    const char *role = role_of(arena, json);
    if (str_equal(kind, summary_type.kind)) {
        Summary summary;
        if (!record_read(arena, &summary_type, json, place, &summary, err))
            return false;
        LIST_PUSH(arena, &history->summaries, summary);
    } else if (str_equal(role, "system") || str_equal(role, "developer")) {
        history->system_messages++;
    } else if (!kind || str_equal(kind, turn_type.kind)) {
        Turn turn;
        if (!read_turn(arena, json, place, &turn, err))
            return false;
        LIST_PUSH(arena, &history->turns, turn);
    } else if (role) {
        return FAIL_AT(err, place, "bad_history", "a message's kind must be turn, not '%.60s'",
                       kind);
    }
    return true;
}

/* `text` is one JSON value: an array of messages, a request body, or a lone message. */
static bool parse_whole(Arena *arena, Span text, const char *file, History *history, Error *err)
{
    const Json *json = json_parse(arena, text, (Place){file, 1}, err);
    if (!json)
        return false;
    const Json *messages = json_type(json) == JSON_OBJECT ? json_get(json, "messages") : json;
    if (json_type(messages) != JSON_ARRAY)
        return add_message(arena, json, (Place){file, 1}, history, err);
    size_t number = 0;
    JSON_EACH (message, messages) {
        Place place = {str_format(arena, "%s: message %zu", file, ++number), 0};
        if (!add_message(arena, message, place, history, err))
            return false;
    }
    return true;
}

/* Whether a file's first line starts an array, or a value that goes on below. */
static bool opens_whole(Span line)
{
    return line.data[0] == '[' || strchr("{[,", line.data[line.size - 1]);
}

bool history_parse(Arena *arena, Span text, const char *file, History *history, Error *err)
{
    *history = (History){0};
    if (!utf8_to_text(arena, json_mend(arena, text), file, &text, err))
        return false;
    bool framed = false, has_request = false, first = true;
    for (JsonLines lines = json_lines(text, file); json_lines_next(&lines); first = false) {
        if (first && opens_whole(span_trim(lines.line)))
            return parse_whole(arena, text, file, history, err);
        const Json *json = json_lines_object(arena, &lines, err);
        if (first && json_get(json, "messages"))
            return parse_whole(arena, text, file, history, err);
        if (!json || !add_message(arena, json, lines.place, history, err))
            return false;
        const char *kind = json_string(json_get(json, "kind"));
        framed |= str_equal(kind, "begin") || str_equal(kind, "error") ||
                  (has_request && str_equal(kind, response_type.kind));
        has_request |= str_equal(kind, request_type.kind);
    }
    history->is_lines = true;
    Stream stream = stream_new(arena);
    if (!framed)
        return true;
    bool ok = stream_add(&stream, text, file, err);
    history->request = stream.request;
    history->answered = stream_last(&stream, response_type.kind) != NULL;
    return ok;
}

/* The file is replaced whole, so that a kill leaves no half line; hence a lock beside it. */
bool history_lock(Arena *arena, const char *path, Error *err)
{
    return file_lock(arena, str_format(arena, "%s.lock", path_real(arena, path)), err);
}

/* A reader that may not write to the folder leaves it. */
static void remove_draft(const char *path)
{
    Arena *arena = arena_new();
    Error read_only;
    const char *draft = str_format(arena, "%s" FILE_DRAFT_SUFFIX, path_real(arena, path));
    if (path_exists(draft) && history_lock(arena, path, &read_only))
        unlink(draft);
    arena_free(arena);
}

bool history_read(Arena *arena, const char *path, bool missing_ok, History *history, Error *err)
{
    if (!str_equal(path, "-"))
        remove_draft(path);
    Span text = span_of("");
    bool absent = missing_ok && !str_equal(path, "-") && !path_exists(path);
    return (absent || file_read(arena, path, &text, err)) &&
           history_parse(arena, text, file_label(path), history, err);
}

void turns_write(Buf *out, const TurnList *turns, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        record_write(out, &turn_type, &turns->items[i]);
}
