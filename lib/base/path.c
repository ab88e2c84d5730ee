#include "base/path.h"

#include "base/os.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the folder above the programs'. `make install` sets it from bindir and datadir. */
#ifndef CTX_DATA_PLACE
#define CTX_DATA_PLACE "share/ctx"
#endif

const char *path_join(Arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || !folder[0] || str_equal(folder, "."))
        return str_copy(arena, name);
    return str_format(arena, "%s%s%s", folder, str_ends(folder, "/") ? "" : "/", name);
}

const char *path_folder(Arena *arena, const char *path)
{
    return dirname(str_copy(arena, path));
}

const char *path_name(Arena *arena, const char *path)
{
    return basename(str_copy(arena, path));
}

const char *path_beside(Arena *arena, const char *path, const char *name)
{
    return path_join(arena, path_folder(arena, path), name);
}

const char *path_real(Arena *arena, const char *path)
{
    char real[PATH_MAX];
    return str_copy(arena, realpath(path, real) ? real : path);
}

bool is_url(const char *location)
{
    return strstr(location, "://") != NULL;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool path_make_folders(Arena *arena, const char *path, unsigned mode, Error *err)
{
    if (path_is_folder(path))
        return true;
    const char *parent = path_folder(arena, path);
    if (!str_equal(parent, path) && !path_make_folders(arena, parent, mode, err))
        return false;
    return mkdir(path, mode) == 0 || (errno == EEXIST && path_is_folder(path)) ||
           FAIL_ERRNO(err, path, "make the folder");
}

const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *path_of_programs(Arena *arena)
{
    char self[PATH_MAX];
    return os_program_path(self) ? path_folder(arena, self) : ".";
}

const char *path_of_data(Arena *arena, const char *name)
{
    const char *folder = environment("CTX_DATA_DIR");
    if (!folder)
        folder = path_beside(arena, path_of_programs(arena), CTX_DATA_PLACE);
    return path_join(arena, folder, name);
}

const char *path_of_cache(Arena *arena, const char *chosen, Error *err)
{
    static const struct {
        const char *variable;
        const char *below;
    } homes[] = {{"CTX_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/ctx"}, {"HOME", "/.cache/ctx"}};

    for (size_t i = 0; !chosen && i < COUNT_OF(homes); i++) {
        const char *home = environment(homes[i].variable);
        /* The XDG specification has a relative path ignored. */
        if (home && (home[0] == '/' || !str_starts(homes[i].variable, "XDG_")))
            chosen = str_format(arena, "%s%s", home, homes[i].below);
    }
    if (!chosen) {
        error_set(err, STATUS_FAILED, "no_cache", "no cache folder: set CTX_CACHE_DIR or HOME");
        return NULL;
    }
    return path_make_folders(arena, chosen, 0700, err) ? chosen : NULL;
}
