#include "memory/history/append.h"

#include "base/file.h"
#include "base/path.h"
#include "memory/history/history.h"
#include "stream/lines.h"
#include "stream/response.h"
#include "stream/stream.h"

static bool has_request(Arena *arena, Span text, const char *file)
{
    Error unreadable;
    for (JsonLines lines = json_lines(text, file); json_lines_next(&lines);) {
        const Json *json = json_lines_object(arena, &lines, &unreadable);
        const char *kind = json_string(json_get(json, "kind"));
        if (!kind || str_equal(kind, request_type.kind))
            return kind != NULL;
    }
    return false;
}

static bool read_exchange(const Stream *stream, const char *file, TurnList *turns, Error *err)
{
    Arena *arena = stream->arena;
    const Record *verdict = stream_last(stream, verdict_type.kind);
    if (verdict && !json_true(json_get(verdict->json, "ok")))
        return FAIL(err, STATUS_REFUSED, "failed_check", "refused: the answer failed its check");
    LIST_PUSH(arena, turns,
              (Turn){stream->request.place, "user", content_of(arena, stream->request.task)});
    /* The turns before the first answer are the history, as recall gave it. */
    for (size_t i = 0; i < stream->records.count; i++) {
        const Record *record = &stream->records.items[i];
        if (str_equal(record->kind, response_type.kind)) {
            Response response;
            if (!record_read(arena, &response_type, record->json, record->place, &response, err))
                return false;
            LIST_PUSH(arena, turns,
                      (Turn){record->place, "assistant", content_of(arena, response.text),
                             .tool_calls = response.tool_calls, .provider = response.provider});
        } else if (turns->count > 1 && str_equal(record->kind, turn_type.kind)) {
            Turn turn;
            if (!record_read(arena, &turn_type, record->json, record->place, &turn, err))
                return false;
            LIST_PUSH(arena, turns, turn);
        }
    }
    return turns->count > 1 || FAIL_AT(err, (Place){file, 0}, "unfinished",
                                       "the stream has no response; put ctx-call before append");
}

bool turns_to_append(Arena *arena, Span text, const char *file, TurnList *turns, Error *err)
{
    text = json_mend(arena, text);
    if (has_request(arena, text, file)) {
        Stream stream = stream_new(arena);
        return stream_add(&stream, text, file, err) && read_exchange(&stream, file, turns, err);
    }
    History given;
    if (!history_parse(arena, text, file, &given, err))
        return false;
    *turns = given.turns;
    return turns->count || FAIL_AT(err, (Place){file, 0}, "unfinished", "no turn to append");
}

static bool close_call(ToolCallList *open, const char *id)
{
    for (size_t i = 0; i < open->count; i++) {
        if (str_equal(open->items[i].id, id)) {
            open->items[i] = open->items[--open->count];
            return true;
        }
    }
    return false;
}

static bool check_pairs(Arena *arena, const TurnList *turns, Error *err)
{
    ToolCallList open = {0};
    Place asked = {0};
    for (size_t i = 0; i < turns->count; i++) {
        const Turn *turn = &turns->items[i];
        bool is_result = str_equal(turn->role, "tool");
        if (is_result && !close_call(&open, turn->tool_call_id))
            return FAIL_AT(err, turn->place, "unfinished",
                           "a tool result that answers no call; append them together");
        if (!is_result && open.count)
            break;
        for (size_t j = 0; j < turn->tool_calls.count; j++) {
            LIST_PUSH(arena, &open, turn->tool_calls.items[j]);
            asked = turn->place;
        }
    }
    return !open.count ||
           FAIL_AT(err, asked, "unfinished",
                   "the call of %.80s has no result; append them together", open.items[0].name);
}

static bool append_turns(Arena *arena, const char *path, TurnList *turns, Time now, Error *err)
{
    if (!check_pairs(arena, turns, err) || !history_lock(arena, path, err))
        return false;
    Span old = span_of("");
    History history;
    if ((path_exists(path) && !file_read(arena, path, &old, err)) ||
        !history_parse(arena, old, path, &history, err))
        return false;
    if (!history.is_lines)
        return FAIL_AT(err, (Place){path, 0}, "bad_history",
                       "one JSON value cannot be appended to; keep a message a line");
    Buf whole = buf_new(arena);
    buf_add_span(&whole, old);
    if (old.size && old.data[old.size - 1] != '\n')
        buf_add_char(&whole, '\n');
    for (size_t i = 0; i < turns->count; i++) {
        if (!turns->items[i].created_at.set)
            turns->items[i].created_at = now;
    }
    turns_write(&whole, turns, 0, turns->count);
    return file_replace(arena, path, buf_span(&whole), FILE_PRIVATE | FILE_LOCKED, err);
}

static bool read_new_turns(Arena *arena, const AppendOptions *append, TurnList *turns, Error *err)
{
    Span text;
    if (!append->role)
        return file_read(arena, append->input, &text, err) &&
               turns_to_append(arena, text, file_label(append->input), turns, err);
    if (str_blank(append->text))
        return FAIL_USAGE(
            err, "--role needs the message's text, as an operand or after - on standard input");
    LIST_PUSH(arena, turns,
              (Turn){.role = append->role, .content = content_of(arena, append->text)});
    return true;
}

bool memory_append(const MemoryOptions *options, const AppendOptions *append, MemoryOutput *output,
                   Error *err)
{
    TurnList turns = {0};
    Time now;
    if (!memory_time(options, &now, err) || !read_new_turns(output->arena, append, &turns, err) ||
        !append_turns(output->arena, append->history, &turns, now, err))
        return false;
    turns_write(output->records, &turns, 0, turns.count);
    return true;
}
