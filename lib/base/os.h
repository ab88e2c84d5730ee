/* The calls that only Linux has, or that other systems spell differently. A port replaces os.c. */
#ifndef CTX_BASE_OS_H
#define CTX_BASE_OS_H

#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <stdbool.h>

/* The cores that this process may use. */
size_t os_core_count(void);

/* Has malloc keep a few megabytes that are freed, as giving them back and asking again costs more
 * than using them. */
void os_keep_freed_memory(void);

/* For memory that will all be written: one fault for a huge page costs less than 512 small ones. */
void os_prefer_huge_pages(void *start, size_t size);

/* A file in `folder` that has no name, so that a kill leaves nothing of it; -1 where the file
 * system has none such. It can be given a name that is not taken. */
int os_nameless_file(const char *folder, mode_t mode);
bool os_name_file(int fd, const char *path);

/* The file of the running program; false if the system does not say. */
bool os_program_path(char path[PATH_MAX]);

/* A nameless file in memory, or -1, and a pipe. Both close on exec, and set errno on failure. */
int os_memory_file(void);
bool os_pipe(int ends[2]);

/* As poll, with a time-out in microseconds, under a second. */
int os_poll(struct pollfd *fds, size_t count, long microseconds);

/* Has a spawned program start in `folder`. */
void os_spawn_in(posix_spawn_file_actions_t *actions, const char *folder);

#endif
