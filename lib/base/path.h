/* File names, and the folders that ctx keeps its own files in. A name made from others is a copy.
 */
#ifndef CTX_BASE_PATH_H
#define CTX_BASE_PATH_H

#include "base/str.h"

/* `name` within `folder`; an absolute `name` stands as it is. */
NEVER_NULL const char *path_join(Arena *arena, const char *folder, const char *name);
NEVER_NULL const char *path_folder(Arena *arena, const char *path);
NEVER_NULL const char *path_name(Arena *arena, const char *path);
/* `name` as the file at `path` means it: relative to that file's folder. */
NEVER_NULL const char *path_beside(Arena *arena, const char *path, const char *name);
/* Absolute and without links; `path` itself if it cannot be resolved. */
NEVER_NULL const char *path_real(Arena *arena, const char *path);

/* Whatever holds "://" is a URL, and never a path. */
bool is_url(const char *location);

bool path_exists(const char *path);
bool path_is_folder(const char *path);

/* As mkdir -p. */
bool path_make_folders(Arena *arena, const char *path, unsigned mode, Error *err);

/* A shipped file: in $CTX_DATA_DIR, or else in ../share/ctx from the running program, which is
 * where it lies both in the build tree and under any prefix. */
NEVER_NULL const char *path_of_data(Arena *arena, const char *name);

/* The folder of the running program, where its sibling commands are. */
NEVER_NULL const char *path_of_programs(Arena *arena);

/* The user's private cache folder, created if need be: `chosen` unless it is NULL, else
 * $CTX_CACHE_DIR, $XDG_CACHE_HOME/ctx or ~/.cache/ctx. */
const char *path_of_cache(Arena *arena, const char *chosen, Error *err);

/* An environment variable; NULL when it is unset or empty. */
const char *environment(const char *name);

#endif
