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
    FILE_SCRATCH = 4,        /* it is soon thrown away, so the disk is not waited for */
    FILE_LOCKED = 8,         /* the caller keeps other writers out, so the draft can always be
                              * PATH.ctx-draft, and one that a killed writer left is removed */
} FileFlags;

#define FILE_DRAFT_SUFFIX ".ctx-draft"

/* Replaces `path` in one step, on disk: readers see the old bytes or the new. A link is followed,
 * an existing file keeps its mode, and a device or pipe is simply written to. */
bool file_replace(Arena *arena, const char *path, Span bytes, unsigned flags, Error *err);

/* After a rename to `path`: waits until the new name is on disk. It cannot fail, since the file is
 * in place whatever happens, and some file systems do not sync folders. */
void file_sync_name(Arena *arena, const char *path);

/* Waits for an exclusive flock on `path`, which it creates, and holds it until the arena is
 * freed. */
bool file_lock(Arena *arena, const char *path, Error *err);

#endif
