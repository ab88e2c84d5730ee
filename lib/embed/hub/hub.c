#include "embed/hub/hub.h"

#include "base/file.h"
#include "base/path.h"
#include "embed/hub/client.h"
#include "embed/hub/name.h"
#include "embed/transformer/config.h"
#include "embed/weights/model_cache.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char *const required_files[] = {"config.json", "tokenizer.json", "model.safetensors",
                                             NULL};

typedef struct {
    Arena *arena;
    const HubRequest *request;
    const char *home;          /* NULL if nothing says where it is */
    const char *folder, *lock; /* the model's, in the cache */
    const char *commit;        /* NULL until it is known */
} Repository;

static bool is_switched_on(const char *variable)
{
    const char *value = environment(variable);
    return value && (str_equal(value, "1") || !strcasecmp(value, "true") ||
                     !strcasecmp(value, "yes") || !strcasecmp(value, "on"));
}

/* The path in a variable, with `below` joined to it; NULL if the variable is not set. */
static const char *path_from(Arena *arena, const char *variable, const char *below)
{
    const char *path = environment(variable), *home = environment("HOME");
    if (path && home && str_starts(path, "~/"))
        path = path_join(arena, home, path + 2);
    return path && below ? path_join(arena, path, below) : path;
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static bool locate(Repository *r, Error *err)
{
    Arena *arena = r->arena;
    const char *model = r->request->model, *revision = r->request->revision;
    if (!hub_is_plain_name(model, 2))
        return FAIL_USAGE(
            err, "'%.80s' is not a model's name, such as sentence-transformers/all-MiniLM-L6-v2",
            model);
    if (!hub_is_plain_name(revision, 1))
        return FAIL_USAGE(err, "'%.80s' is not the name of a branch, tag or commit", revision);
    r->home = either(path_from(arena, "HF_HOME", NULL),
                     either(path_from(arena, "XDG_CACHE_HOME", "huggingface"),
                            path_from(arena, "HOME", ".cache/huggingface")));
    const char *cache = either(path_from(arena, "HF_HUB_CACHE", NULL),
                               path_from(arena, "HUGGINGFACE_HUB_CACHE", NULL));
    if (!cache && !r->home)
        return FAIL_USAGE(err, "there is no folder for models; set HF_HOME or HOME");
    cache = cache ? cache : path_join(arena, r->home, "hub");
    Strings parts = strings_split(arena, model, '/');
    const char *name = strings_join(arena, &parts, "--");
    r->folder = str_format(arena, "%s/models--%s", cache, name);
    r->lock = str_format(arena, "%s/.locks/models--%s", cache, name);

    Span noted = span_of(revision);
    Error absent;
    if (!is_hexadecimal(revision, 40))
        file_read(arena, str_format(arena, "%s/refs/%s", r->folder, revision), &noted, &absent);
    const char *commit = str_of(arena, span_trim(noted));
    r->commit = is_hexadecimal(commit, 40) ? commit : NULL;
    return true;
}

static const char *snapshot_of(const Repository *r)
{
    return path_real(r->arena, str_format(r->arena, "%s/snapshots/%s", r->folder, r->commit));
}

/* An empty file here says that the commit has no file of that name. */
static const char *absence_mark(const Repository *r, const char *name)
{
    return str_format(r->arena, "%s/.no_exist/%s/%s", r->folder, r->commit, name);
}

static bool cache_has(const Repository *r, const char *const *names)
{
    for (; r->commit && *names; names++) {
        if (!path_exists(path_join(r->arena, snapshot_of(r), *names)) &&
            (names_find(required_files, *names) >= 0 || !path_exists(absence_mark(r, *names))))
            return false;
    }
    return r->commit != NULL;
}

/* A file links to one that is named for its hash. They are hashed again only after a change. */
static bool cache_is_sound(const Repository *r)
{
    Arena *arena = r->arena;
    const char *snapshot = snapshot_of(r), *converted = model_cache_path(arena, snapshot);
    const char *note = converted ? str_format(arena, "%s-verified", converted) : NULL;
    const char *stamp =
        str_format(arena, "%" PRIx64, model_stamp(arena, snapshot, transformer_files));
    Span noted;
    Error ignored;
    if (note && file_read(arena, note, &noted, &ignored) && span_is(noted, stamp))
        return true;
    for (const char *const *name = transformer_files; *name; name++) {
        const char *blob = path_real(arena, path_join(arena, snapshot, *name));
        const char *etag = path_name(arena, blob);
        if ((is_hexadecimal(etag, 40) || is_hexadecimal(etag, 64)) && !hub_verify(blob, etag))
            return false;
    }
    if (note)
        file_replace(arena, note, span_of(stamp), FILE_PRIVATE | FILE_SCRATCH, &ignored);
    return true;
}

static const char *read_token(const Repository *r)
{
    const char *token = either(environment("HF_TOKEN"), environment("HUGGING_FACE_HUB_TOKEN"));
    const char *path = either(path_from(r->arena, "HF_TOKEN_PATH", NULL),
                              r->home ? path_join(r->arena, r->home, "token") : NULL);
    Span text = span_of(either(token, ""));
    Error absent;
    if (is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") ||
        (!token && !(path && file_read_text(r->arena, path, &text, &absent))))
        return NULL;
    text = span_trim(text);
    return text.size ? str_of(r->arena, text) : NULL;
}

static bool make_folder_for(Arena *arena, const char *path, Error *err)
{
    return path_make_folders(arena, path_folder(arena, path), 0777, err);
}

static bool write_note(Arena *arena, const char *path, const char *text, Error *err)
{
    return make_folder_for(arena, path, err) &&
           file_replace(arena, path, span_of(text), FILE_KEEP_UNCHANGED, err);
}

static bool store_file(const Repository *r, const HubClient *client, const HubFile *file,
                       Error *err)
{
    Arena *arena = r->arena;
    if (!file->etag)
        return write_note(arena, absence_mark(r, file->name), "", err);
    const char *blob = str_format(arena, "%s/blobs/%s", r->folder, file->etag);
    const char *part = str_format(arena, "%s.incomplete", blob);
    const char *lock = str_format(arena, "%s/%s.lock", r->lock, file->etag);
    const char *link = path_join(arena, snapshot_of(r), file->name);
    const char *target =
        str_format(arena, "%s../../blobs/%s", strchr(file->name, '/') ? "../" : "", file->etag);
    Arena *held = arena_new();
    bool ok = make_folder_for(arena, lock, err) && make_folder_for(arena, blob, err) &&
              make_folder_for(arena, link, err) && file_lock(held, lock, err);
    if (ok && !hub_verify(blob, file->etag)) {
        ok = hub_download(client, file, part, err) &&
             (rename(part, blob) == 0 || FAIL_ERRNO(err, blob, "write"));
        file_sync_name(arena, blob);
    }
    if (ok && !str_equal(path_real(arena, link), path_real(arena, blob))) {
        unlink(link);
        ok = symlink(target, link) == 0 || FAIL_ERRNO(err, link, "create");
    }
    arena_free(held);
    return ok;
}

/* Refuses a model that cannot run as soon as the files before `next` show it. */
static bool is_worth_fetching(const Repository *r, const char *next, Error *err)
{
    const char *folder = snapshot_of(r);
    if (str_equal(next, "config.json") || !is_transformer_folder(r->arena, folder))
        return true;
    TransformerConfig config;
    return str_equal(next, "model.safetensors")
               ? transformer_config_read(r->arena, folder, NULL, &config, err)
               : transformer_design_check(r->arena, folder, err);
}

/* Every file is looked up before any is fetched, and all at the commit of the first. */
static bool download(Repository *r, const char *wanted, Error *err)
{
    Arena *arena = r->arena;
    const HubRequest *request = r->request;
    const char *endpoint = either(environment("HF_ENDPOINT"), "https://huggingface.co");
    HubClient client = {arena, http_open(arena, err),
                        str_of(arena, (Span){endpoint, strlen(endpoint) - str_ends(endpoint, "/")}),
                        read_token(r),
                        is_switched_on("HF_HUB_DISABLE_PROGRESS_BARS") ? NULL : request->progress};
    LIST(HubFile) files = {0};
    for (const char *const *name = transformer_files; *name; name++) {
        HubFile file;
        const char *revision = files.count ? files.items[0].commit : wanted;
        if (!client.http || !hub_look_up(&client, request->model, revision, *name, &file, err))
            return str_equal(err->code, "unauthorized")
                       ? FAIL_WITHIN(err, "%s is misspelt, or needs an HF_TOKEN that may read it",
                                     request->model)
                       : false;
        if (!file.etag && names_find(required_files, *name) >= 0)
            return FAIL(err, STATUS_INPUT, "no_model", "%s: the hub has no %s for it at %s%s",
                        request->model, *name, wanted,
                        files.count ? ", and ctx needs one" : "; check the name");
        LIST_PUSH(arena, &files, file);
    }
    assert(files.count);
    r->commit = files.items[0].commit;
    LIST_EACH (file, &files) {
        if (!is_worth_fetching(r, file->name, err) || !store_file(r, &client, file, err))
            return false;
    }
    return str_equal(request->revision, r->commit) ||
           write_note(arena, str_format(arena, "%s/refs/%s", r->folder, request->revision),
                      r->commit, err);
}

const char *hub_get(Arena *arena, const HubRequest *request, Error *err)
{
    Repository r = {arena, request};
    if (!locate(&r, err))
        return NULL;
    bool offline = is_switched_on("HF_HUB_OFFLINE");
    if (!request->update && cache_has(&r, offline ? required_files : transformer_files) &&
        cache_is_sound(&r))
        return snapshot_of(&r);
    if (offline) {
        error_set(err, STATUS_FAILED, "offline", "%s must be downloaded, but HF_HUB_OFFLINE is set",
                  request->model);
        return NULL;
    }
    /* Mending a file must not bring newer weights, which would not fit the user's indexes. */
    if (r.commit && !request->update) {
        if (download(&r, r.commit, err))
            return snapshot_of(&r);
        if (!str_equal(err->code, "no_model"))
            return NULL;
    }
    return download(&r, request->revision, err) ? snapshot_of(&r) : NULL;
}
