#include "evidence/indexer.h"

#include "base/path.h"
#include "evidence/editor.h"
#include "evidence/index/back_end.h"
#include "evidence/index/sqlite/inspect.h"
#include "net/url.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

/* A document's id may hold slashes, and is by default the path as it was typed. */
static Source source_to_put(Arena *arena, const char *operand)
{
    const char *sign = strchr(operand, '=');
    if (sign && sign > operand && !path_exists(operand))
        return (Source){
            source_doc(arena, &(Source){""}, str_of(arena, span_between(operand, sign))), true,
            sign + 1};
    Source source = source_from_operand(arena, operand);
    while (str_starts(operand, "./"))
        operand += strlen("./");
    if (*operand && !strchr("/.", *operand) && !strstr(operand, ".."))
        source.name = source_doc(arena, &(Source){""}, operand);
    return source;
}

static bool make_update(Arena *arena, const IndexerOptions *options, IndexUpdate *update,
                        Error *err)
{
    assert(!options->update.sources.count);
    *update = options->update;
    update->retry = update->must_read = true;
    for (size_t i = 0; !options->delete &&i < options->sources.count; i++) {
        Source source =
            (options->put ? source_to_put : source_from_operand)(arena, options->sources.items[i]);
        if (is_url(source.path))
            return url_refuse(source.path, "a source is a file or a folder; download it", err);
        source.tenant = options->tenant;
        source.capped = options->authority != NULL;
        if (source.capped)
            source.authority = (Authority)names_find(authority_names, options->authority);
        if ((options->put || update->add) && !options->check &&
            !source_place(arena, options->location, options->put, &source, &update->read, err))
            return false;
        LIST_PUSH(arena, &update->sources, source);
    }
    if (update->read.code && !options->put)
        sources_tell_apart(arena, update->sources.items, update->sources.count);
    return true;
}

bool indexer_build(Arena *arena, const IndexerOptions *options, IndexReport *report, Error *err)
{
    IndexUpdate update;
    const IndexBackEnd *back_end = index_back_end(options->location, err);
    *report = (IndexReport){0};
    if (!back_end || !make_update(arena, options, &update, err))
        return false;
    IndexEdit edit = {0};
    if ((options->put && !edit_read_puts(arena, &update, &edit, report, err)) ||
        (options->delete &&!edit_read_deletes(arena, &options->sources, options->tenant, &edit,
                                              err)))
        return false;
    if (options->delete &&!is_url(options->location) && access(options->location, F_OK) != 0)
        return FAIL_ERRNO(err, options->location, "open");
    if (options->put || options->delete) {
        update.edit = &edit;
        update.sources.count = 0;
    }
    return back_end->update(arena, options->location, &update, report, err);
}

static void show_totals(Buf *out, const IndexContents *contents)
{
    record_open(out, "index");
    json_put_integer(out, "files", (int64_t)contents->files.count);
    json_put_integer(out, "chunks", (int64_t)contents->chunks);
    json_put_integer(out, "skipped", (int64_t)contents->skipped.count);
    json_put_string(out, "language", contents->language);
    json_put_string(out, "embed", contents->model.location);
    json_put_string(out, "embed_model", contents->model.model);
    if (contents->model.dimension)
        json_put_integer(out, "dimension", (int64_t)contents->model.dimension);
    record_close(out);
}

static void show_source(Buf *out, const SourceSummary *summary)
{
    const Source *source = &summary->source;
    record_open(out, "source");
    json_put_string(out, "name", source->name);
    json_put_string(out, "path", source->path);
    json_put_string(out, "tenant", source->tenant);
    json_put_string(out, "authority", source->capped ? authority_names[source->authority] : NULL);
    json_put_integer(out, "chunk_tokens", (int64_t)summary->chunk_tokens);
    json_put_integer(out, "files", (int64_t)summary->files);
    json_put_integer(out, "chunks", (int64_t)summary->chunks);
    record_close(out);
}

static bool show_index(Arena *arena, const char *path, Buf *out, Error *err)
{
    IndexContents contents;
    if (!sqlite_contents(arena, path, &contents, err))
        return false;
    show_totals(out, &contents);
    for (size_t i = 0; i < contents.sources.count; i++)
        show_source(out, &contents.sources.items[i]);
    for (size_t i = 0; i < contents.files.count; i++) {
        record_open(out, "file");
        json_put_string(out, "doc", contents.files.items[i].doc);
        json_put_integer(out, "chunks", (int64_t)contents.files.items[i].chunks);
        record_close(out);
    }
    for (size_t i = 0; i < contents.skipped.count; i++) {
        const Skipped *skipped = &contents.skipped.items[i];
        record_open(out, "skipped");
        json_put_string(out, "doc", skipped->place.file);
        if (skipped->place.line)
            json_put_integer(out, "line", (int64_t)skipped->place.line);
        json_put_string(out, "cause", skipped->cause);
        record_close(out);
    }
    return true;
}

static bool check_index(Arena *arena, const char *path, const IndexUpdate *update, Buf *out,
                        bool *stale, Error *err)
{
    FileChangeList changes = {0};
    if (!sqlite_changes(arena, path, update->sources.items, update->sources.count, &changes, err))
        return false;
    for (size_t i = 0; i < changes.count; i++) {
        record_open(out, "change");
        json_put_string(out, "doc", changes.items[i].doc);
        json_put_string(out, "change", changes.items[i].change);
        record_close(out);
    }
    *stale = changes.count > 0;
    return true;
}

bool indexer_inspect(Arena *arena, const IndexerOptions *options, Buf *out, bool *stale, Error *err)
{
    const char *path = options->location;
    IndexUpdate update;
    *stale = false;
    if (!make_update(arena, options, &update, err))
        return false;
    if (update.sources.count && !options->check)
        return FAIL_USAGE(err, "--show and --verify take one index, and no sources");
    return (!options->verify || sqlite_verify(arena, path, err)) &&
           (!options->show || show_index(arena, path, out, err)) &&
           (!options->check || check_index(arena, path, &update, out, stale, err));
}
