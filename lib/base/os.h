/* The calls that only Linux has, or that other systems spell differently. A port replaces os.c. */
#ifndef CTX_BASE_OS_H
#define CTX_BASE_OS_H

#include "base/arena.h"

#include <poll.h>
#include <spawn.h>
#include <stdbool.h>

/* The cores that this process may use. */
size_t os_core_count(void);

/* Has malloc keep a few megabytes that are freed, as giving them back and asking again costs more
 * than using them. */
void os_keep_freed_memory(void);

/* A file in `folder` that has no name, so that a kill leaves nothing of it; -1 where the file
 * system has none such. It can be given a name that is not taken. */
int os_nameless_file(const char *folder, mode_t mode);
bool os_name_file(int fd, const char *path);

/* The file of the running program, or NULL. */
const char *os_program_path(Arena *arena);

/* A nameless file in memory, or -1, and a pipe. Both close on exec, and set errno on failure. */
int os_memory_file(void);
bool os_pipe(int ends[2]);

/* As poll, with a time-out in microseconds, under a second. */
int os_poll(struct pollfd *fds, size_t count, long microseconds);

/* Has a spawned program start in `folder`. */
void os_spawn_in(posix_spawn_file_actions_t *actions, const char *folder);

#endif
