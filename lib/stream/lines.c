#include "stream/lines.h"

#include "base/utf8.h"

JsonLines json_lines(Span bytes, const char *file)
{
    return (JsonLines){.rest = bytes, .place = {file, 0}};
}

bool json_lines_next(JsonLines *lines)
{
    while (span_next(&lines->rest, '\n', &lines->line)) {
        lines->place.line++;
        /* On any line, since cat joins marked files. */
        lines->line = utf8_skip_bom(lines->line);
        if (span_trim(lines->line).size)
            return true;
    }
    return false;
}

const Json *json_lines_object(Arena *arena, const JsonLines *lines, Error *err)
{
    Span line = span_trim(lines->line);
    if (line.size > LINE_SIZE_LIMIT) {
        error_set_at(err, lines->place, "limit", "a line longer than the limit of %d MiB",
                     LINE_SIZE_LIMIT >> 20);
    } else if (span_is(line, "{") || span_is(line, "[")) {
        error_set_at(err, lines->place, "bad_json",
                     "JSON spread over lines; write one object a line, as jq -c does");
    } else {
        const Json *value = json_parse(arena, lines->line, lines->place, err);
        if (!value || json_type(value) == JSON_OBJECT)
            return value;
        error_set_at(err, lines->place, "bad_json", "each line must be a JSON object, not %s",
                     json_type_name(json_type(value)));
    }
    return NULL;
}
