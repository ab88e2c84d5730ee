#include "evidence/search/code/rank.h"

#include "evidence/search/code/fetch.h"
#include "evidence/search/code/files.h"
#include "evidence/search/score/candidates.h"

/* A file is judged by many of its chunks, so far more are fetched from the source than are kept. */
enum { SOURCE_DEPTH = 160 };

static const double subject_weight = SUBJECT_WEIGHT, file_key_weight = 0.5, defines_key_weight = 1;

static Map subject_terms(Arena *arena, Analyzer *analyzer, const Clues *clues)
{
    Map weights = map_new(arena);
    Terms terms = analyzer_terms(analyzer, clues->subject);
    LIST_EACH (term, &terms)
        *map_slot(&weights, term->text) = (void *)&subject_weight;
    return weights;
}

static void add_hint(Buf *hints, Map *weights, CodeKey key, Span name)
{
    const char *word = code_key(hints->arena, key, name);
    void **weight = map_slot(weights, span_trim(span_of(word)));
    if (!*weight)
        buf_add(hints, word);
    *weight = (void *)(key == CODE_KEY_FILE ? &file_key_weight : &defines_key_weight);
}

/* Towards source files, and those that the task names or that define its names. */
static Steering steering_of(Arena *arena, Map weights, const Clues *clues)
{
    Buf hints = buf_new(arena);
    LIST_EACH (name, &clues->names) {
        if ((*name)->like_code || (*name)->in_subject)
            add_hint(&hints, &weights, CODE_KEY_DEFINES, (*name)->name);
    }
    LIST_EACH (path, &clues->paths)
        add_hint(&hints, &weights, CODE_KEY_FILE, file_stem(span_of(path->stem)));
    return (Steering){code_key(arena, CODE_KEY_SOURCE, span_of("")), hints.data,
                      .weights = weights};
}

static Span hit_key(Arena *arena, const Hit *hit)
{
    const char *tenant = hit->document->tenant;
    return span_of(str_format(arena, "%s %s", hit->chunk.id, tenant ? tenant : ""));
}

static void merge(Arena *arena, HitPool *pool, const HitPool *source)
{
    Map seen = map_new(arena);
    LIST_EACH (hit, &pool->usable)
        map_add(&seen, hit_key(arena, *hit));
    LIST_EACH (hit, &source->usable) {
        if (map_add(&seen, hit_key(arena, *hit)))
            LIST_PUSH(arena, &pool->usable, *hit);
    }
    pool->more |= source->more;
}

bool code_gather(Retrieval *retrieval, size_t depth, HitPool *pool, Error *err)
{
    Arena *arena = retrieval->arena;
    /* Each term's part of a score is needed. */
    SearchOptions explained = *retrieval->options;
    explained.explain = true;
    Retrieval search = *retrieval;
    search.options = &explained;
    if (!candidates_gather(&search, depth, NULL, pool, err))
        return false;
    if (!pool->queries.count || !pool->queries.items[0]->terms.count)
        return true;

    /* Tests and documents often outnumber the source, so that is searched again by itself. */
    Clues clues = clues_of(arena, retrieval->text);
    Analyzer *analyzer = pool->queries.items[0]->analyzer;
    search.steering = steering_of(arena, subject_terms(arena, analyzer, &clues), &clues);
    HitPool source;
    if (!candidates_gather(&search, depth > SOURCE_DEPTH ? depth : SOURCE_DEPTH, NULL, &source,
                           err))
        return false;
    merge(arena, pool, &source);
    Map subject = subject_terms(arena, analyzer, &clues);
    hits_score_by_file(arena, &clues, &subject, &pool->usable);
    hits_sort(&pool->usable);
    /* Vectors rank them again, and a map draws on them all. */
    if (pool->usable.count > depth && !retrieval->vector && !retrieval->options->map_tokens) {
        pool->usable.count = depth;
        pool->more = true;
    }
    return true;
}
