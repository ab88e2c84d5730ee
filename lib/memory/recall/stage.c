#include "memory/recall/stage.h"

#include "base/path.h"
#include "embed/hub/name.h"
#include "embed/reranker.h"
#include "memory/history/history.h"
#include "stream/dropped.h"

/* A file that is not there yet is a change to its folder when it comes. */
static void depend_on(MemoryOutput *output, const char *path)
{
    bool there = str_equal(path, "-") || path_exists(path);
    LIST_PUSH(output->arena, &output->read, there ? path : path_folder(output->arena, path));
}

static bool add_facts(const MemoryOptions *options, const RecallStageOptions *stage,
                      const Request *request, const TurnList *turns, Recall *recall,
                      MemoryOutput *output, Buf *end, Error *err)
{
    const RecallOptions *how = &stage->facts;
    StoreEmbedding embedding = options->embedding;
    if (how->rerank_url && !hub_refuse_name("--rerank", how->rerank_url, err))
        return false;
    bool by_server = how->rerank_url && is_server_url(how->rerank_url);
    if (how->rerank_url && !by_server && !is_reranker_folder(output->arena, how->rerank_url))
        return FAIL_USAGE(
            err,
            "--rerank takes a model's folder, or the http:// or https:// URL of a rerank server");
    if (how->rerank_model && !by_server)
        return FAIL_USAGE(err, "--rerank-model needs --rerank URL");
    Store *store = memory_store(output->arena, options, DB_READ, err);
    if (!store && !(stage->missing_ok && str_equal(err->code, "no_store")))
        return false;
    if (store && !recall_facts(output->arena, store, request, turns, how, &embedding, recall, err))
        return false;
    if (!store_is_server(options->location))
        depend_on(output, options->location);
    for (size_t i = 0; i < recall->facts.count; i++) {
        const Recalled *recalled = &recall->facts.items[i];
        fact_write_recalled(output->records, &recalled->fact, score_of(recalled->score));
    }
    for (size_t i = 0; i < recall->summaries.count; i++)
        fact_write_recalled(output->records, &recall->summaries.items[i], (Score){0});
    if (recall->abstained)
        record_write(output->records, &dropped_type,
                     &(Dropped){.stage = "ctx-remember",
                                .reason = "abstain",
                                .region = "memory",
                                .detail = "no fact bears on the task",
                                .score = score_of(recall->confidence)});
    if (how->abstain > 0)
        json_put_rounded(end, "confidence", recall->confidence);
    if (embedding.fell_back) {
        json_put_string(end, "fallback", "words");
        json_put_string(end, "cause", embedding.failure.message);
        MEMORY_WARN(output, "ranking by words alone: %s", embedding.failure.message);
    }
    return true;
}

static size_t most_covered(Arena *arena, size_t so_far, const Json *covers, const TurnList *turns)
{
    size_t count = covers_count(arena, covers, turns);
    return count > so_far ? count : so_far;
}

static bool add_history(const RecallStageOptions *stage, History history, const FactList *summaries,
                        MemoryOutput *output, Buf *end, Error *err)
{
    Arena *arena = output->arena;
    depend_on(output, stage->history);
    size_t covered = 0, start;
    for (size_t i = 0; i < summaries->count; i++)
        covered = most_covered(arena, covered, summaries->items[i].covers, &history.turns);
    for (size_t i = 0; i < history.summaries.count; i++) {
        const Summary *summary = &history.summaries.items[i];
        record_write(output->records, &summary_type, summary);
        if (summary->approved)
            covered = most_covered(arena, covered, summary->covers, &history.turns);
    }
    if (!window_start(arena, &history.turns, stage->window, covered, &start, err))
        return false;
    turns_write(output->records, &history.turns, start, history.turns.count);
    if (start + history.system_messages)
        json_put_integer(end, "turns_left_out", (int64_t)(start + history.system_messages));
    return true;
}

bool memory_recall(const MemoryOptions *options, const RecallStageOptions *stage,
                   const Request *request, MemoryOutput *output, Buf *end, Error *err)
{
    Recall recall = {0};
    bool wants_facts = options->location || !stage->history;
    History history = {0};
    if (stage->history &&
        !history_read(output->arena, stage->history, stage->missing_ok, &history, err))
        return false;
    const TurnList *turns = stage->history ? &history.turns : &stage->turns;
    return (!wants_facts || add_facts(options, stage, request, stage->no_history ? NULL : turns,
                                      &recall, output, end, err)) &&
           (!stage->history || add_history(stage, history, &recall.summaries, output, end, err));
}
