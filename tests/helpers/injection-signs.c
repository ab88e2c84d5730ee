/* For each JSON line on standard input, prints the sign of injection in its "text", or "-". */
#include "base/file.h"
#include "stream/lines.h"
#include "text/injection.h"

#include <stdio.h>

int main(void)
{
    Arena *arena = arena_new();
    Error err;
    Span input;
    bool ok = file_read(arena, "-", &input, &err);
    for (JsonLines lines = json_lines(ok ? input : span_of(""), "-"); json_lines_next(&lines);) {
        const char *text = json_string(json_get(json_lines_object(arena, &lines, &err), "text"));
        const char *sign = text ? injection_sign(span_of(text)) : NULL;
        ok = ok && text;
        puts(sign ? sign : "-");
    }
    arena_free(arena);
    return !ok;
}
