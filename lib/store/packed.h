/* Compact binary values, for the blobs in a store. */
#ifndef CTX_STORE_PACKED_H
#define CTX_STORE_PACKED_H

#include "base/buf.h"
#include "base/clock.h"

void packed_put_number(Buf *out, uint64_t number);
void packed_put_span(Buf *out, Span bytes);
void packed_put_string(Buf *out, const char *text); /* may be NULL */
void packed_put_strings(Buf *out, const Strings *strings);
void packed_put_time(Buf *out, Time time);

/* Reads any bytes safely. Past the end or a malformed value, it sets `bad` and gives zeros, so one
 * check at the end is enough. What it gives is borrowed from the bytes. */
typedef struct {
    Span rest;
    bool bad;
} Packed;

uint64_t packed_number(Packed *in);
uint64_t packed_below(Packed *in, uint64_t limit);
/* The number of items that follow, each of which takes at least a byte. */
size_t packed_count(Packed *in);
Span packed_span(Packed *in);
const char *packed_string(Packed *in);
NEVER_NULL const char *packed_present_string(Packed *in);
Strings packed_strings(Packed *in, Arena *arena);
Time packed_time(Packed *in);

/* As hash64, but several times quicker on long runs. Stored, so it may not change. */
uint64_t packed_checksum(Span bytes, uint64_t seed);

#endif
