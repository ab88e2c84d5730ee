#include "base/utf8.h"

#include <string.h>

Span utf8_skip_bom(Span bytes)
{
    bool marked = span_starts(bytes, "\xef\xbb\xbf");
    return marked ? (Span){bytes.data + 3, bytes.size - 3} : bytes;
}

Place place_within(Place start, Span text, size_t offset)
{
    Place place = {start.file, start.line ? start.line : 1};
    for (size_t i = 0; i < offset && i < text.size; i++)
        place.line += text.data[i] == '\n';
    return place;
}

bool utf8_check(Span bytes, Place start, Error *err)
{
    size_t valid = utf8_valid_prefix(bytes.data, bytes.size);
    const char *nul = valid ? memchr(bytes.data, '\0', valid) : NULL;
    if (nul)
        valid = (size_t)(nul - bytes.data);
    if (valid == bytes.size)
        return true;
    return FAIL_AT(err, place_within(start, bytes, valid), "not_utf8",
                   "not UTF-8 text (byte 0x%02X); save it as UTF-8, or convert it with iconv",
                   (unsigned char)bytes.data[valid]);
}

bool utf8_to_text(Arena *arena, Span bytes, const char *file, Span *text, Error *err)
{
    bytes = utf8_skip_bom(bytes);
    if (!utf8_check(bytes, (Place){file, 1}, err))
        return false;
    char *copy = str_of(arena, bytes);
    char *to = strchrnul(copy, '\r');
    for (const char *from = to; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    *text = span_between(copy, to);
    return true;
}
