#include "store/packed.h"

#include "base/hash.h"

#include <string.h>

void packed_put_number(Buf *out, uint64_t number)
{
    char *bytes = buf_reserve(out, 10);
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[size++] = (char)(number | 0x80);
    bytes[size++] = (char)number;
    buf_resize(out, out->size + size);
}

void packed_put_span(Buf *out, Span bytes)
{
    packed_put_number(out, bytes.size);
    buf_add_span(out, bytes);
}

void packed_put_string(Buf *out, const char *text)
{
    packed_put_span(out, text ? (Span){text, strlen(text) + 1} : span_of(""));
}

void packed_put_strings(Buf *out, const Strings *strings)
{
    packed_put_number(out, strings->count);
    for (size_t i = 0; i < strings->count; i++)
        packed_put_string(out, strings->items[i]);
}

void packed_put_time(Buf *out, Time time)
{
    packed_put_number(out, time.set);
    if (time.set)
        packed_put_number(out, (uint64_t)time.seconds);
}

static uint64_t give_up(Packed *in)
{
    *in = (Packed){span_of(""), true};
    return 0;
}

uint64_t packed_number(Packed *in)
{
    uint64_t number = 0;
    for (unsigned shift = 0; in->rest.size && shift < 64; shift += 7) {
        unsigned char byte = (unsigned char)*in->rest.data++;
        in->rest.size--;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    return give_up(in);
}

uint64_t packed_below(Packed *in, uint64_t limit)
{
    uint64_t number = packed_number(in);
    return number < limit ? number : give_up(in);
}

size_t packed_count(Packed *in)
{
    uint64_t count = packed_number(in);
    return count <= in->rest.size ? count : give_up(in);
}

Span packed_span(Packed *in)
{
    size_t size = packed_count(in);
    Span bytes = {in->rest.data, size};
    in->rest = (Span){bytes.data + size, in->rest.size - size};
    return bytes;
}

const char *packed_string(Packed *in)
{
    Span bytes = packed_span(in);
    if (bytes.size && bytes.data[bytes.size - 1])
        bytes.size = give_up(in);
    return bytes.size ? bytes.data : NULL;
}

const char *packed_present_string(Packed *in)
{
    const char *text = packed_string(in);
    if (!text)
        give_up(in);
    return text ? text : "";
}

Strings packed_strings(Packed *in, Arena *arena)
{
    Strings strings = {0};
    for (size_t left = packed_count(in); left; left--)
        LIST_PUSH(arena, &strings, packed_present_string(in));
    return strings;
}

Time packed_time(Packed *in)
{
    return packed_number(in) ? time_at((int64_t)packed_number(in)) : (Time){0};
}

/* Each step can be undone, so a change to one word always changes its lane. */
static inline uint64_t mix(uint64_t lane, const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    lane = (lane ^ word) * 0x9e3779b97f4a7c15U;
    return lane << 29 | lane >> 35;
}

uint64_t packed_checksum(Span bytes, uint64_t seed)
{
    uint64_t a = 1, b = 2, c = 3, d = 4; /* the processor works on all four at once */
    size_t at = 0;
    for (; bytes.size - at >= 32; at += 32) {
        a = mix(a, bytes.data + at);
        b = mix(b, bytes.data + at + 8);
        c = mix(c, bytes.data + at + 16);
        d = mix(d, bytes.data + at + 24);
    }
    const uint64_t lanes[] = {a, b, c, d, at};
    return hash64((Span){bytes.data + at, bytes.size - at},
                  hash64((Span){(const char *)lanes, sizeof lanes}, seed));
}
