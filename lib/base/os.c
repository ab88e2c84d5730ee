#include "base/os.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

size_t os_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

void os_keep_freed_memory(void)
{
    mallopt(M_TOP_PAD, 1 << 20);
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

void os_prefer_huge_pages(void *start, size_t size)
{
    size_t before = (uintptr_t)start % (size_t)getpagesize();
    madvise((char *)start - before, before + size, MADV_HUGEPAGE);
}

#define OPEN_FILES "/proc/self/fd"

int os_nameless_file(const char *folder, mode_t mode)
{
    return access(OPEN_FILES, X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                                         : -1;
}

bool os_name_file(int fd, const char *path)
{
    char link[sizeof OPEN_FILES + 16];
    snprintf(link, sizeof link, OPEN_FILES "/%d", fd);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

bool os_program_path(char path[PATH_MAX])
{
    ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[size > 0 ? size : 0] = '\0';
    return size > 0;
}

int os_memory_file(void)
{
    return memfd_create("ctx-input", MFD_CLOEXEC);
}

bool os_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC) == 0;
}

int os_poll(struct pollfd *fds, size_t count, long microseconds)
{
    return ppoll(fds, count, &(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
}

void os_spawn_in(posix_spawn_file_actions_t *actions, const char *folder)
{
    posix_spawn_file_actions_addchdir_np(actions, folder);
}
