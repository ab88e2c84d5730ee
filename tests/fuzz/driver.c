/* Joins a target to libFuzzer. Built without it, this runs the target on each file named. */
#include "fuzz.h"

#include "base/file.h"
#include "base/path.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

const char *fuzz_file(Arena *arena, const char *name, Span bytes)
{
    Error err;
    if (!path_make_folders(arena, path_folder(arena, name), 0700, &err) ||
        !file_replace(arena, name, bytes, FILE_SCRATCH, &err))
        abort();
    return name;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    Error err;
    fuzz(arena, (Span){(const char *)data, size}, &err);
    arena_free(arena);
    return 0;
}

#ifndef CTX_LIBFUZZER
int main(int argc, char **argv)
{
    Arena *arena = arena_new();
    bool ok = argc > 1;
    for (int i = 1; ok && i < argc; i++) {
        Span bytes;
        Error err;
        ok = file_read(arena, argv[i], &bytes, &err) &&
             LLVMFuzzerTestOneInput((const uint8_t *)bytes.data, bytes.size) == 0;
    }
    arena_free(arena);
    return !ok;
}
#endif
