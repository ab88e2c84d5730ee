#include "evidence/retrieve.h"

#include "base/path.h"
#include "evidence/format/attach.h"
#include "evidence/search/choose/injection.h"
#include "evidence/search/query/vector.h"
#include "evidence/search/search.h"
#include "evidence/tools/tool_list.h"

static bool add_attachments(Arena *arena, const RetrieveOptions *options, Buf *out, Strings *inputs,
                            Error *err)
{
    for (size_t i = 0; i < options->attachments.count; i++) {
        const char *operand = options->attachments.items[i];
        const char *path = source_from_operand(arena, operand).path;
        if ((str_equal(path, "-") || str_starts(path, "-:")) && options->stdin_is_stream)
            return FAIL_USAGE(err, "--attach - needs --task, as standard input holds the stream");
        Evidence evidence = {0};
        if (!attach_file(arena, operand, &options->search.indexing.read, &evidence, err))
            return false;
        evidence.injection = evidence_injection(&evidence, options->search.injection);
        record_write(out, &evidence_type, &evidence);
        LIST_PUSH(arena, inputs, evidence.place.file);
    }
    return true;
}

/* With the language, embedder and reranker of the search that gave `retrieved`. */
static bool choose_tools(const Retriever *retriever, Arena *arena, const Request *request,
                         ToolChoice choice, ToolList *tools, Retrieved *retrieved, Error *err)
{
    const SearchOptions *options = &retriever->options;

    choice.language = options->indexing.language ? options->indexing.language : DEFAULT_LANGUAGE;
    choice.reranker = retriever->reranker;
    choice.rerank_depth = options->rerank_depth;
    const EmbedderSpec *model = &options->indexing.model;
    if (options->rank == RANK_WORDS || retrieved->fallback)
        return tools_choose(arena, &choice, request, tools, err);
    if (!retriever->embedder && !model->location)
        return options->rank == RANK_AUTO ? tools_choose(arena, &choice, request, tools, err)
                                          : FAIL(err, STATUS_INPUT, "no_vectors",
                                                 "this --rank needs --embed for the tools");

    ToolChoice by_vector = choice;
    by_vector.embedder =
        retriever->embedder ? retriever->embedder : embedder_open(arena, model, err);
    by_vector.vectors_only = options->rank == RANK_VECTORS;
    if (by_vector.embedder && !options->no_cache && embedder_is_slow(by_vector.embedder))
        by_vector.cache_dir = path_of_cache(arena, options->cache_dir, err);
    return (by_vector.embedder && tools_choose(arena, &by_vector, request, tools, err)) ||
           (retriever_fall_back(retriever, arena, retrieved, err) &&
            tools_choose(arena, &choice, request, tools, err));
}

static void write_records(Buf *out, const Retrieved *found, const ToolList *tools)
{
    for (size_t i = 0; i < found->evidence.count; i++)
        record_write(out, &evidence_type, &found->evidence.items[i]);
    for (size_t i = 0; i < tools->count; i++)
        record_write(out, &tool_type, &tools->items[i]);
    for (size_t i = 0; i < found->dropped.count; i++)
        record_write(out, &dropped_type, &found->dropped.items[i]);
    for (size_t i = 0; i < found->why.count; i++)
        record_write(out, &why_type, &found->why.items[i]);
}

static void write_end(Buf *end, const RetrieveOptions *options, const Retrieved *found)
{
    json_put_rounded(end, "confidence", found->confidence);
    if (!options->search.sources.count)
        json_put_bool(end, "searched", false);
    if (found->fallback) {
        json_put_string(end, "fallback", "words");
        json_put_string(end, "cause", found->fallback);
    }
    if (!found->corrections.count)
        return;
    json_open_object(end, "corrected");
    LIST_EACH (correction, &found->corrections)
        json_put_string(end, correction->typed, correction->meant);
    json_close_object(end);
}

bool retrieve_stage(Arena *arena, const RetrieveOptions *options, const Request *request, Buf *out,
                    Buf *end, Retrieved *retrieved, Error *err)
{
    Strings inputs = {0};
    ToolList tools = {0};
    if (!add_attachments(arena, options, out, &inputs, err))
        return false;
    FollowUp follow_up =
        follow_up_of(arena, request_search_text(request), request->query ? NULL : &options->turns);
    ToolChoice choice = options->tools;
    choice.follow_up = &follow_up;
    bool needs_nothing = options->search.abstain.set && follow_up.small_talk;
    if (needs_nothing)
        choice.most = 0;
    Retriever *retriever = retriever_open(arena, &options->search, err);
    if (!retriever || !retriever_follow_up(retriever, arena, request, &follow_up, retrieved, err) ||
        (options->tools.files.count &&
         !choose_tools(retriever, arena, request, choice, &tools, retrieved, err)))
        return false;
    write_records(out, retrieved, &tools);
    write_end(end, options, retrieved);
    if (needs_nothing)
        json_put_bool(end, "small_talk", true);
    for (size_t i = 0; i < retrieved->inputs.count; i++)
        LIST_PUSH(arena, &inputs, retrieved->inputs.items[i]);
    for (size_t i = 0; i < options->tools.files.count; i++)
        LIST_PUSH(arena, &inputs, tool_list_path(options->tools.files.items[i]));
    retrieved->inputs = inputs;
    return true;
}
