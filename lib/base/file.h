/* Reading and writing whole files. To the readers, the path "-" is standard input. */
#ifndef CTX_BASE_FILE_H
#define CTX_BASE_FILE_H

#include "base/str.h"

/* The most that is read into memory at once. */
#define FILE_SIZE_LIMIT ((size_t)256 << 20)

/* What messages call `path`. */
const char *file_label(const char *path);

/* The bytes as they are, with a NUL after them. */
bool file_read(Arena *arena, const char *path, Span *bytes, Error *err);

/* As file_read, then utf8_to_text: the way to read anything that a person saved. */
bool file_read_text(Arena *arena, const char *path, Span *text, Error *err);

/* Maps a regular file of any size read-only, until the arena is freed. Not terminated. */
bool file_map(Arena *arena, const char *path, Span *bytes, Error *err);

/* `label` names the descriptor in messages. */
bool file_write_all(int fd, const char *label, Span bytes, Error *err);

typedef enum {
    FILE_PRIVATE = 1,        /* a new file is for its owner alone */
    FILE_KEEP_UNCHANGED = 2, /* a file that already holds these bytes keeps its time */
    FILE_DURABLE = 4,        /* the bytes reach the disk before the name does */
} FileFlags;

/* Replaces `path` in one step: readers see the old bytes or the new. A link is followed, an
 * existing file keeps its mode, and a device or pipe is simply written to. */
bool file_replace(Arena *arena, const char *path, Span bytes, unsigned flags, Error *err);

/* Waits for an exclusive flock on `path`, which it creates, and holds it until the arena is
 * freed. */
bool file_lock(Arena *arena, const char *path, Error *err);

#endif
