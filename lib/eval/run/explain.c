#include "eval/run/explain.h"

Programs explain_programs(Arena *arena, const Programs *programs, const Case *item)
{
    Strings arguments = {0};
    LIST_EACH (wanted, &item->assertions) {
        if (str_equal(wanted->type->name, "evidence"))
            LIST_PUSH(arena, &arguments, str_format(arena, "--why=%s", wanted->text));
    }
    LIST_EACH (argument, &programs->arguments[STAGE_RETRIEVE])
        LIST_PUSH(arena, &arguments, *argument);
    Programs asking = *programs;
    asking.arguments[STAGE_RETRIEVE] = arguments;
    return asking;
}

static void add_reason(Buf *out, const char *label, const Json *record)
{
    const char *doc = json_string(json_get(record, "doc")),
               *name = doc ? doc : json_string(json_get(record, "id")),
               *reason = json_string(json_get(record, "reason")),
               *detail = json_string(json_get(record, "detail"));
    if (name && reason)
        buf_format(out, "%s: %s: %s%s%s\n", label, name, reason, detail ? ": " : "",
                   detail ? detail : "");
}

const char *explain_context(Arena *arena, const Context *context)
{
    Buf out = buf_new(arena);
    LIST_EACH (record, &context->stream.records) {
        if (str_equal(record->kind, why_type.kind))
            add_reason(&out, "search", record->json);
        else if (str_equal(record->kind, dropped_type.kind))
            add_reason(&out, "left out", record->json);
    }
    if (context->prompt) {
        buf_add(&out, "request:\n");
        for (Span rest = span_of(context->prompt), line; span_next(&rest, '\n', &line);)
            buf_format(&out, "|%s%.*s\n", line.size ? " " : "", (int)line.size, line.data);
    }
    return out.size ? str_of(arena, span_trim(buf_span(&out))) : NULL;
}
