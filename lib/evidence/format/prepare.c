#include "evidence/format/prepare.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "evidence/format/convert.h"
#include "evidence/format/html/html.h"
#include "net/process.h"

#include <string.h>

/* Raise it when the same file would be read into other documents or chunks. */
enum { READING_REVISION = 5 };

static bool run_git(Arena *arena, const char *folder, const char *arguments, Span *output,
                    Error *err)
{
    Process git = {"git", .arguments = strings_split(arena, arguments, ' '), .folder = folder};
    ProcessResult result;
    if (!process_run(arena, &git, &result, err))
        return false;
    *output = result.output;
    return result.status == 0 ||
           FAIL_AT(err, (Place){folder, 0}, "no_history", "git has no dates for it: %.*s",
                   (int)strcspn(result.errors.data, "\n"), result.errors.data);
}

/* Maps each path below `folder` to the Time of the last commit that changed it. */
static bool read_history(Arena *arena, const char *folder, Map *dates, Error *err)
{
    Span log;
    if (!run_git(arena, folder, "git rev-parse --is-shallow-repository", &log, err))
        return false;
    if (str_starts(log.data, "true"))
        return FAIL_AT(err, (Place){folder, 0}, "no_history",
                       "in a shallow clone, old files would look new; run git fetch --unshallow");
    if (!run_git(arena, folder,
                 "git -c log.follow=false -c log.showRoot=true log -z --no-show-signature "
                 "--no-renames --relative --name-only --format=/%ct -- .",
                 &log, err))
        return false;
    /* Each commit is "/SECONDS", then a newline and its paths, all ended by NULs. */
    Time *date = NULL;
    bool opens_commit = false;
    for (Span field; span_next(&log, '\0', &field);) {
        if (opens_commit && field.data[0] == '\n')
            field = (Span){field.data + 1, field.size - 1};
        opens_commit = field.data[0] == '/';
        if (opens_commit) {
            date = NEW(arena, Time);
            date->set = str_to_integer(field.data + 1, &date->seconds);
        } else if (!map_get(dates, field)) {
            *map_slot(dates, field) = date;
        }
    }
    return true;
}

static bool date_by_git(Arena *arena, const Source *source, Listing *listing, Error *err)
{
    bool lone = listing->files.count == 1 && listing->files.items[0].named;
    Map dates = map_new(arena);
    if (!read_history(arena, lone ? path_folder(arena, source->path) : source->path, &dates, err))
        return false;
    for (size_t i = 0; i < listing->files.count; i++) {
        SourceFile *file = &listing->files.items[i];
        const char *below = lone ? path_name(arena, file->path) : file->path + strlen(source->path);
        const Time *date = map_get(&dates, span_of(below + (below[0] == '/')));
        if (date)
            file->date = *date;
    }
    return true;
}

/* A page is compared with those of its folder or, if they are too few, of its whole source. */
static void find_sites(Arena *arena, const Converters *converters, Listing *listing)
{
    Strings *all = NEW(arena, Strings);
    Map by_folder = map_new(arena);
    LIST_EACH (file, &listing->files) {
        if (!file->converted || !converter_reads_html(converter_for(converters, file->path)))
            continue;
        void **slot = map_slot(&by_folder, span_of(path_folder(arena, file->path)));
        Strings *pages = *slot ? *slot : (*slot = NEW(arena, Strings));
        LIST_PUSH(arena, pages, file->path);
        LIST_PUSH(arena, all, file->path);
        file->site = pages;
    }
    LIST_EACH (file, &listing->files) {
        if (file->site && file->site->count < SITE_LEAST_PAGES)
            file->site = all->count < SITE_LEAST_PAGES ? NULL : all;
    }
}

/* A page that is read by itself is compared with the others of its folder too. */
static void find_site_around(Arena *arena, const Converters *converters, SourceFile *page)
{
    Listing around;
    Error unlisted;
    if (!converter_reads_html(converter_for(converters, page->path)) ||
        !source_list(arena, &(Source){"", .path = path_folder(arena, page->path)}, &around,
                     &unlisted))
        return;
    LIST_EACH (file, &around.files)
        file->converted = true;
    find_sites(arena, converters, &around);
    LIST_EACH (file, &around.files) {
        if (str_equal(file->doc, path_name(arena, page->path))) {
            page->site = file->site;
            page->path = file->path;
        }
    }
}

bool files_prepare(Arena *arena, const Source *source, const ReadOptions *options, Listing *listing,
                   Error *err)
{
    Converters converters;
    if (!converters_load(arena, &options->converters, &converters, err) ||
        (options->dates == DATES_GIT && !date_by_git(arena, source, listing, err)))
        return false;
    uint64_t *stamps = NEW_ARRAY(arena, uint64_t, converters.count);
    for (size_t i = 0; i < listing->files.count; i++) {
        SourceFile *file = &listing->files.items[i];
        if (options->dates == DATES_MTIME)
            file->date = time_at(file->modified_ns / 1000000000);
        const Converter *converter = converter_for(&converters, file->path);
        file->converted = converter != NULL;
        uint64_t *stamp = converter ? &stamps[converter - converters.items] : NULL;
        if (stamp && !*stamp)
            *stamp = hash64(span_of(converter->command ? converter->command : ""),
                            converter_installed(arena, converter));
        uint64_t parts[] = {READING_REVISION, file->date.set, (uint64_t)file->date.seconds,
                            stamp ? *stamp : 0};
        file->stamp = hash64((Span){(const char *)parts, sizeof parts}, 0);
    }
    find_sites(arena, &converters, listing);
    if (source->whole && listing->files.count == 1)
        find_site_around(arena, &converters, listing->files.items);
    return true;
}
