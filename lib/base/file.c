#include "base/file.h"

#include "base/buf.h"
#include "base/os.h"
#include "base/path.h"
#include "base/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *file_label(const char *path)
{
    return str_equal(path, "-") ? "standard input" : path;
}

static bool read_all(Arena *arena, int fd, const char *label, Span *bytes, Error *err)
{
    struct stat info;
    size_t expected = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
    Buf buf = buf_new(arena);
    while (expected <= FILE_SIZE_LIMIT && buf.size <= FILE_SIZE_LIMIT) {
        char *room = buf_reserve(&buf, buf.size < expected ? expected - buf.size + 1
                                       : expected          ? 1
                                                           : (size_t)32 * 1024);
        ssize_t got = read(fd, room, buf.capacity - buf.size - 1);
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(err, label, "read");
        if (got == 0) {
            *bytes = buf_span(&buf);
            return true;
        }
        if (got > 0)
            buf_resize(&buf, buf.size + (size_t)got);
    }
    return FAIL_AT(err, (Place){label, 0}, "limit", "larger than the limit of %zu MiB",
                   (size_t)FILE_SIZE_LIMIT >> 20);
}

bool file_read(Arena *arena, const char *path, Span *bytes, Error *err)
{
    if (str_equal(path, "-"))
        return read_all(arena, STDIN_FILENO, file_label(path), bytes, err);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(err, path, "open");
    bool ok = read_all(arena, fd, path, bytes, err);
    close(fd);
    return ok;
}

bool file_read_text(Arena *arena, const char *path, Span *text, Error *err)
{
    Arena *scratch = arena_new();
    Span bytes;
    bool ok = file_read(scratch, path, &bytes, err) &&
              utf8_to_text(arena, bytes, file_label(path), text, err);
    arena_free(scratch);
    return ok;
}

typedef struct {
    void *start;
    size_t size;
} Mapping;

static void unmap(void *resource)
{
    Mapping *mapping = resource;
    munmap(mapping->start, mapping->size);
}

static bool map_descriptor(Arena *arena, int fd, const char *path, Span *bytes, Error *err)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return FAIL_ERRNO(err, path, "read");
    if (!S_ISREG(info.st_mode))
        return FAIL_AT(err, (Place){path, 0}, "bad_path", "not a regular file");
    *bytes = (Span){"", 0};
    if (!info.st_size)
        return true;
    Mapping *mapping = NEW(arena, Mapping);
    mapping->size = (size_t)info.st_size;
    mapping->start = mmap(NULL, mapping->size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapping->start == MAP_FAILED)
        return FAIL_ERRNO(err, path, "map");
    arena_defer(arena, unmap, mapping);
    *bytes = (Span){mapping->start, mapping->size};
    return true;
}

bool file_map(Arena *arena, const char *path, Span *bytes, Error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return FAIL_ERRNO(err, path, "open");
    bool ok = map_descriptor(arena, fd, path, bytes, err);
    close(fd);
    return ok;
}

bool file_write_all(int fd, const char *label, Span bytes, Error *err)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t wrote = write(fd, bytes.data + done, bytes.size - done);
        if (wrote < 0 && errno != EINTR)
            return FAIL_ERRNO(err, label, "write");
        if (wrote > 0)
            done += (size_t)wrote;
    }
    return true;
}

static bool write_to_device(const char *path, Span bytes, Error *err)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(err, path, "open");
    bool ok = file_write_all(fd, path, bytes, err);
    return close(fd) == 0 ? ok : ok && FAIL_ERRNO(err, path, "write");
}

static bool holds(Arena *arena, const char *path, Span bytes)
{
    Span old;
    Error unreadable;
    return file_map(arena, path, &old, &unreadable) && old.size == bytes.size &&
           (!old.size || memcmp(old.data, bytes.data, old.size) == 0);
}

void file_sync_name(Arena *arena, const char *path)
{
    int fd = open(path_folder(arena, path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

/* Random, since containers that share a volume have the same process ids. NULL sets errno. */
static const char *draft_name(Arena *arena, const char *target, unsigned flags)
{
    if (flags & FILE_LOCKED) {
        const char *draft = str_format(arena, "%s" FILE_DRAFT_SUFFIX, target);
        unlink(draft);
        return draft;
    }
    unsigned long long unique;
    return getentropy(&unique, sizeof unique) == 0
               ? str_format(arena, "%s/.ctx-%016llx.tmp", path_folder(arena, target), unique)
               : NULL;
}

/* A nameless draft has a name only between two calls, where nothing but SIGKILL can stop it. */
static bool put_in_place(int fd, bool nameless, const char *draft, const char *target)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool ok = (!nameless || os_name_file(fd, draft)) && rename(draft, target) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

bool file_replace(Arena *arena, const char *path, Span bytes, unsigned flags, Error *err)
{
    struct stat old;
    bool exists = stat(path, &old) == 0, durable = !(flags & FILE_SCRATCH);
    if (exists && !S_ISREG(old.st_mode))
        return write_to_device(path, bytes, err);
    if (exists && (flags & FILE_KEEP_UNCHANGED) && holds(arena, path, bytes))
        return true;

    const char *target = exists ? path_real(arena, path) : path;
    const char *draft = draft_name(arena, target, flags);
    if (!draft)
        return FAIL_ERRNO(err, path, "create");
    mode_t mode = exists || (flags & FILE_PRIVATE) ? 0600 : 0666;
    int fd = os_nameless_file(path_folder(arena, target), mode);
    bool nameless = fd >= 0;
    if (!nameless && (fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) < 0)
        return FAIL_ERRNO(err, path, "create");
    if (exists)
        fchmod(fd, old.st_mode & 0777);
    bool ok = file_write_all(fd, path, bytes, err) &&
              (!durable || fsync(fd) == 0 || FAIL_ERRNO(err, path, "write")) &&
              (put_in_place(fd, nameless, draft, target) || FAIL_ERRNO(err, path, "replace"));
    close(fd);
    if (!ok)
        unlink(draft);
    else if (durable)
        file_sync_name(arena, target);
    return ok;
}

static void close_descriptor(void *fd)
{
    close(*(int *)fd);
}

bool file_lock(Arena *arena, const char *path, Error *err)
{
    int *fd = NEW(arena, int);
    *fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (*fd < 0)
        return FAIL_ERRNO(err, path, "open");
    arena_defer(arena, close_descriptor, fd);
    while (flock(*fd, LOCK_EX) != 0) {
        if (errno != EINTR)
            return FAIL_ERRNO(err, path, "lock");
    }
    return true;
}
