#include "common/depfile.h"

#include "base/buf.h"
#include "base/file.h"

#include <string.h>

/* Make has no quoting for these, but a wildcard matches them. */
static const char unquotable[] = "\n\r\t;=|\\()%";

static void add_name(Buf *out, const char *name)
{
    for (const char *c = name; *c; c++) {
        if (*c == '$')
            buf_add_char(out, '$');
        else if (strchr(" #:*?[", *c))
            buf_add_char(out, '\\');
        buf_add_bytes(out, strchr(unquotable, *c) ? "?" : c, 1);
    }
}

bool depfile_write(Arena *arena, const char *path, const char *target, Strings sources, Error *err)
{
    if (!target && !str_ends(path, ".d"))
        return FAIL_USAGE(err, "--depfile needs -o, --dep-target, or a name that ends with .d");
    strings_sort_unique(&sources);
    Buf out = buf_new(arena);
    add_name(&out, target ? target : str_of(arena, (Span){path, strlen(path) - strlen(".d")}));
    buf_add_char(&out, ':');
    for (size_t i = 0; i < sources.count; i++) {
        buf_add(&out, " \\\n ");
        add_name(&out, sources.items[i]);
    }
    buf_add_char(&out, '\n');
    for (size_t i = 0; i < sources.count; i++) {
        add_name(&out, sources.items[i]);
        buf_add(&out, ":\n");
    }
    return file_replace(arena, path, buf_span(&out), FILE_KEEP_UNCHANGED, err);
}
