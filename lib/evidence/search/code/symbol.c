#include "evidence/search/code/symbol.h"

#include "evidence/search/code/fetch.h"
#include "evidence/search/code/place.h"

#include <string.h>

enum { CANDIDATE_LIMIT = 2000, DEFINITION_LIMIT = 5 };

typedef struct {
    const char *file; /* the end of a path, or NULL */
    uint32_t line;    /* 0 if it is asked for by name */
    const char *owner, *name;
} Wanted;

typedef struct {
    const char *doc;
    Definition definition;
    FileRole role;
    size_t file_rank;
} Match;

typedef LIST(Match) MatchList;

static Wanted parse_symbol(Arena *arena, const char *symbol)
{
    Wanted wanted = {0};
    const char *colon = strchr(symbol, ':');
    if (colon && colon > symbol && colon[1] != ':') {
        wanted.file = str_of(arena, span_between(symbol, colon));
        wanted.file += str_starts(wanted.file, "./") ? 2 : 0;
        symbol = colon + 1;
        int64_t line;
        if (str_to_integer(symbol, &line) && line > 0 && line < UINT32_MAX)
            wanted.line = (uint32_t)line;
    }
    char *parts = str_copy(arena, symbol);
    if (str_ends(parts, "()") && !strstr(parts, "operator"))
        parts[strlen(parts) - 2] = '\0';
    wanted.name = parts;
    for (char *rest, *part = strtok_r(parts, ".:#", &rest); part;
         part = strtok_r(NULL, ".:#", &rest)) {
        wanted.owner = part == wanted.name ? NULL : wanted.name;
        wanted.name = part;
    }
    return wanted;
}

static bool path_ends(const char *path, const char *end)
{
    return str_equal(path, end) ||
           (str_ends(path, end) && path[strlen(path) - strlen(end) - 1] == '/');
}

/* A `doc` starts with its source's name, and the user's path may start above that. */
static bool is_wanted_file(const Wanted *wanted, const char *doc)
{
    return !wanted->file || path_ends(doc, wanted->file) || path_ends(wanted->file, doc);
}

/* The whole path, as evidence gives it, and not just its end. */
static bool is_very_file(const Retrieval *retrieval, const Wanted *wanted, const char *doc)
{
    return wanted->file && is_wanted_file(wanted, doc) &&
           str_equal(code_path(retrieval, doc), wanted->file);
}

/* An owner is a class or the like, or else the module: the file or its folder. */
static bool has_wanted_owner(Arena *arena, const Wanted *wanted, const Match *match)
{
    if (!wanted->owner || str_equal(wanted->owner, match->definition.owner))
        return true;
    const char *path = str_format(arena, "/%s", match->doc);
    return !match->definition.owner && (span_is(file_stem(span_of(path)), wanted->owner) ||
                                        strstr(path, str_format(arena, "/%s/", wanted->owner)));
}

static void match_names(Arena *arena, const Wanted *wanted, const Hit *hit, MatchList *matches)
{
    DefinitionList definitions = {0};
    chunk_definitions(arena, &hit->chunk, &definitions);
    LIST_EACH (definition, &definitions) {
        Match match = {hit->document->doc, *definition,
                       chunk_role(hit->document->doc, &hit->chunk)};
        if (str_equal(definition->name, wanted->name) && definition->kind != DEFINITION_SCOPE &&
            has_wanted_owner(arena, wanted, &match))
            LIST_PUSH(arena, matches, match);
    }
}

/* The outermost function around the line; failing that, the innermost definition, if it has no
 * members; failing that, the chunk. */
static void match_line(Arena *arena, uint32_t line, const CodeFile *file, MatchList *matches)
{
    const Definition *around = NULL;
    LIST_EACH (own, &file->definitions) {
        if (around && around->kind == DEFINITION_FUNCTION)
            break;
        if (own->first <= line && line <= own->last)
            around = own;
    }
    LIST_EACH (own, &file->definitions) {
        if (around && around->kind != DEFINITION_FUNCTION && own->kind == DEFINITION_FUNCTION &&
            own->line > around->line && own->line <= around->last)
            around = NULL;
    }
    Match match = {file->doc, around ? *around : (Definition){0}};
    LIST_EACH (hit, &file->chunks) {
        if (!around && (*hit)->chunk.first_line <= line && line <= (*hit)->chunk.last_line)
            match.definition =
                (Definition){.first = (*hit)->chunk.first_line, .last = (*hit)->chunk.last_line};
    }
    if (match.definition.first)
        LIST_PUSH(arena, matches, match);
}

static bool find_matches(const Retrieval *retrieval, const Wanted *wanted, MatchList *matches,
                         Error *err)
{
    HitList hits;
    if (!fetch_by_key(retrieval, wanted->file ? CODE_KEY_FILE : CODE_KEY_DEFINES,
                      wanted->file ? file_stem(span_of(wanted->file)) : span_of(wanted->name),
                      CANDIDATE_LIMIT, &hits, err))
        return false;
    const char *only = NULL;
    LIST_EACH (hit, &hits) {
        if (!only && is_very_file(retrieval, wanted, (*hit)->document->doc))
            only = (*hit)->document->doc;
    }
    for (size_t i = 0; i < hits.count; i++) {
        const char *doc = hits.items[i]->document->doc;
        CodeFile file;
        if (only ? !str_equal(doc, only) : !is_wanted_file(wanted, doc))
            continue;
        if (!wanted->line) {
            match_names(retrieval->arena, wanted, hits.items[i], matches);
        } else if (!i || !str_equal(doc, hits.items[i - 1]->document->doc)) {
            if (!fetch_file(retrieval, doc, &file, err))
                return false;
            match_line(retrieval->arena, wanted->line, &file, matches);
        }
    }
    return true;
}

/* 0 for what is most likely meant. */
static int tier_of(const Match *match)
{
    return 2 * (int)match->role + (match->definition.kind == DEFINITION_VALUE);
}

static int by_likelihood(const void *left, const void *right)
{
    const Match *a = left, *b = right;
    int order = ORDER(tier_of(a), tier_of(b));
    order = order ? order : ORDER(a->file_rank, b->file_rank);
    order = order ? order : ORDER(a->definition.owner != NULL, b->definition.owner != NULL);
    order = order ? order : strcmp(a->doc, b->doc);
    return order ? order : ORDER(a->definition.first, b->definition.first);
}

bool hits_cover(const HitList *hits, const char *doc, int64_t first, int64_t last)
{
    LIST_EACH (hit, hits) {
        if ((*hit)->chunk.first_line <= first && last <= (*hit)->chunk.last_line &&
            str_equal((*hit)->document->doc, doc))
            return true;
    }
    return false;
}

/* The part of a chunk that holds the definition, as a chunk of its own. */
static Hit *narrowed(Arena *arena, Hit *hit, const Definition *definition)
{
    Chunk *chunk = &hit->chunk;
    if (chunk->first_line >= definition->first && chunk->last_line <= definition->last)
        return hit;
    chunk->text = chunk_lines(chunk, definition->first, definition->last);
    if (chunk->first_line < definition->first)
        chunk->first_line = definition->first;
    if (chunk->last_line > definition->last)
        chunk->last_line = definition->last;
    chunk->headings = definition->owner
                          ? str_format(arena, "%s > %s", definition->owner, definition->name)
                          : definition->name;
    chunks_name(arena, hit->document->doc, &(ChunkList){chunk, 1});
    return hit;
}

static bool add_parts(const Retrieval *retrieval, const Match *match, HitList *found, Error *err)
{
    CodeFile file;
    if (!fetch_file(retrieval, match->doc, &file, err))
        return false;
    size_t before = found->count;
    LIST_EACH (hit, &file.chunks) {
        if ((*hit)->chunk.last_line < match->definition.first ||
            (*hit)->chunk.first_line > match->definition.last)
            continue;
        Hit *part = narrowed(retrieval->arena, *hit, &match->definition);
        if (!hits_cover(&(HitList){found->items, before}, match->doc, part->chunk.first_line,
                        part->chunk.last_line))
            LIST_PUSH(retrieval->arena, found, part);
    }
    return true;
}

static void report(const Retrieval *retrieval, const char *symbol, const char *reason,
                   const char *detail)
{
    LIST_PUSH(retrieval->arena, &retrieval->retrieved->dropped,
              (Dropped){.stage = RETRIEVE_STAGE,
                        .id = symbol,
                        .reason = reason,
                        .region = "evidence",
                        .detail = detail});
}

bool symbol_find(const Retrieval *retrieval, const char *symbol, const HitList *ranked,
                 HitList *found, Error *err)
{
    Wanted wanted = parse_symbol(retrieval->arena, symbol);
    /* A diff asks for many lines of one function. */
    LIST_EACH (hit, found) {
        if ((*hit)->chunk.first_line <= wanted.line && wanted.line <= (*hit)->chunk.last_line &&
            wanted.line && is_very_file(retrieval, &wanted, (*hit)->document->doc))
            return true;
    }
    MatchList matches = {0};
    if (!find_matches(retrieval, &wanted, &matches, err))
        return false;
    LIST_EACH (match, &matches) {
        while (match->file_rank < ranked->count &&
               !str_equal(ranked->items[match->file_rank]->document->doc, match->doc))
            match->file_rank++;
    }
    LIST_SORT(&matches, by_likelihood);
    size_t count = 0;
    while (count < matches.count && tier_of(&matches.items[count]) == tier_of(&matches.items[0]))
        count++;
    if (!count)
        report(retrieval, symbol, NO_DEFINITION, "no definition of it is among the sources");
    if (count > DEFINITION_LIMIT)
        report(retrieval, symbol, AMBIGUOUS_SYMBOL,
               str_format(retrieval->arena,
                          "%zu more definitions have this name; give OWNER.NAME or FILE:NAME",
                          count - DEFINITION_LIMIT));
    for (size_t i = 0; i < count && i < DEFINITION_LIMIT; i++) {
        if (!add_parts(retrieval, &matches.items[i], found, err))
            return false;
    }
    return true;
}
