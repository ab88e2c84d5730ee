/* A growable byte buffer in an arena. `data` is never NULL, always ends with a NUL that `size`
 * does not count, and moves as the buffer grows. */
#ifndef CTX_BASE_BUF_H
#define CTX_BASE_BUF_H

#include "base/str.h"

#include <stdarg.h>

typedef struct {
    Arena *arena;
    char *data;
    size_t size;
    size_t capacity;
} Buf;

Buf buf_new(Arena *arena);

void buf_add(Buf *buf, const char *text);
void buf_add_bytes(Buf *buf, const void *bytes, size_t size);
void buf_add_span(Buf *buf, Span span);
void buf_add_char(Buf *buf, char c);
void buf_format(Buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vformat(Buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Room for `more` bytes past the end; buf_resize then takes in those that were written. */
NEVER_NULL char *buf_reserve(Buf *buf, size_t more);
void buf_resize(Buf *buf, size_t size);

static inline Span buf_span(const Buf *buf)
{
    return (Span){buf->data, buf->size};
}

#endif
