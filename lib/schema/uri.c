#include "schema/uri.h"

#include "base/buf.h"

#include <ctype.h>
#include <string.h>

/* Each part keeps its delimiter, so an absent one is empty. */
typedef struct {
    Span scheme, authority, path, query;
} Uri;

static Span take(const char **text, size_t size)
{
    *text += size;
    return (Span){*text - size, size};
}

static Uri split(const char *text)
{
    Uri uri;
    size_t first = strcspn(text, ":/?#");
    uri.scheme = take(&text, first && text[first] == ':' ? first + 1 : 0);
    uri.authority = take(&text, str_starts(text, "//") ? 2 + strcspn(text + 2, "/?#") : 0);
    uri.path = take(&text, strcspn(text, "?#"));
    uri.query = take(&text, strcspn(text, "#"));
    return uri;
}

bool uri_is_relative(const char *reference)
{
    return reference[0] != '/' && !split(reference).scheme.size;
}

static void add_without_dots(Buf *out, const char *path)
{
    size_t start = out->size;
    while (*path) {
        Span segment = take(&path, 1 + strcspn(path + 1, "/"));
        bool up = span_is(segment, "/..");
        const char *slash = up ? memrchr(out->data + start, '/', out->size - start) : NULL;
        if (slash)
            buf_resize(out, (size_t)(slash - out->data));
        if (!up && !span_is(segment, "/."))
            buf_add_span(out, segment);
        else if (!*path)
            buf_add_char(out, '/');
    }
}

const char *uri_resolve(Arena *arena, const char *base, const char *reference)
{
    Uri from = split(base);
    Uri to = split(reference);
    Buf path = buf_new(arena);
    if (!to.scheme.size && !to.authority.size) {
        const char *slash = memrchr(from.path.data, '/', from.path.size);
        to.authority = from.authority;
        if (!to.path.size) {
            to.path = from.path;
            to.query = to.query.size ? to.query : from.query;
        } else if (to.path.data[0] != '/' && slash) {
            buf_add_bytes(&path, from.path.data, (size_t)(slash + 1 - from.path.data));
        } else if (to.path.data[0] != '/' && from.authority.size) {
            buf_add_char(&path, '/');
        }
    }
    buf_add_span(&path, to.path);
    Buf out = buf_new(arena);
    buf_add_span(&out, to.scheme.size ? to.scheme : from.scheme);
    buf_add_span(&out, to.authority);
    add_without_dots(&out, path.data);
    buf_add_span(&out, to.query);
    return out.data;
}

const char *uri_fragment(Arena *arena, const char *reference)
{
    const char *hash = strchr(reference, '#');
    return hash ? str_percent_decoded(arena, span_of(hash + 1)) : "";
}

const char *uri_encode(Arena *arena, const char *text)
{
    Buf out = buf_new(arena);
    for (; *text; text++) {
        if (isalnum((unsigned char)*text) || strchr("/$~._-", *text))
            buf_add_char(&out, *text);
        else
            buf_format(&out, "%%%02X", (unsigned char)*text);
    }
    return out.data;
}

const char *pointer_to(Arena *arena, const char *pointer, const char *key, size_t index)
{
    if (!key)
        return str_format(arena, "%s/%zu", pointer, index);
    Buf out = buf_new(arena);
    buf_add(&out, pointer);
    buf_add_char(&out, '/');
    for (; *key; key++) {
        if (*key == '~' || *key == '/')
            buf_add(&out, *key == '~' ? "~0" : "~1");
        else
            buf_add_char(&out, *key);
    }
    return out.data;
}
