#include "common/indexing.h"
#include "common/layer.h"
#include "common/searching.h"
#include "evidence/retrieve.h"
#include "memory/history/history.h"

static RetrieveOptions stage;
static struct {
    int64_t max_tools;
    const char *history;
    bool no_history, explain;
    Strings why;
} settings = {.max_tools = 5};

static const Option options[] = {
    {.more = request_options},
    {.more = search_options},
    {.heading = "Follow-up questions"},
    {"history", "FILE", "understand the task by this conversation (default: the stream's turns)",
     .path = &settings.history},
    {"no-history", NULL, "search for the task alone", .flag = &settings.no_history},
    {.heading = "Tools and attachments"},
    {"tools", "[PREFIX=]FILE", "choose from this OpenAI, Anthropic or MCP tool list; repeatable",
     .paths = &stage.tools.files},
    {"max-tools", "N", "the most tools to add (default: 5)", .integer = &settings.max_tools},
    {"all-tools", NULL, "add every tool that the caller may use, whatever the task",
     .flag = &stage.tools.fixed},
    {"attach", "[NAME=]FILE", "add a file, or FILE:10-80, as required evidence; repeatable",
     .paths = &stage.attachments},
    {.heading = "Explaining a result"},
    {"why", "DOC", "say why this document did or did not come back; repeatable",
     .texts = &settings.why},
    {"explain", NULL, "show what each score is made of", .flag = &settings.explain},
    {.heading = "Source code"},
    {.more = symbol_options},
    {.more = map_options},
    {.more = tuning_options},
    {.more = output_options},
    {0},
};

static bool finish_options(const Run *run, Error *err)
{
    if (!run->operands.count && !stage.tools.files.count && !stage.attachments.count)
        return FAIL_USAGE(err,
                          "there is nothing to retrieve from; give a SOURCE, --tools or --attach");
    if (!search_from_options(&stage.search, run->operands, err))
        return false;
    stage.search.explain = settings.explain;
    stage.search.why = settings.why;
    stage.tools.most = (size_t)settings.max_tools;
    stage.stdin_is_stream = run->input.parts != 0;
    return true;
}

/* Those after a pack answer the task. One that cannot be read is for ctx-pack to refuse. */
static TurnList turns_before_task(const Stream *stream)
{
    TurnList turns = {0};
    for (size_t i = 0; i < stream->records.count; i++) {
        const Record *record = &stream->records.items[i];
        Turn turn;
        Error unread;
        if (str_equal(record->kind, "pack"))
            break;
        if (str_equal(record->kind, turn_type.kind) &&
            record_read(stream->arena, &turn_type, record->json, record->place, &turn, &unread))
            LIST_PUSH(stream->arena, &turns, turn);
    }
    return turns;
}

static bool read_turns(Run *run, Error *err)
{
    History history;
    if (settings.no_history)
        return true;
    if (!settings.history) {
        stage.turns = turns_before_task(&run->input);
        return true;
    }
    if (str_equal(settings.history, "-") && stage.stdin_is_stream)
        return FAIL_USAGE(err, "--history - needs --task, as standard input holds the stream");
    if (!history_read(run->arena, settings.history, false, &history, err))
        return false;
    stage.turns = history.turns;
    run_depends_on(run, settings.history);
    return true;
}

static bool retrieve(Run *run, Error *err)
{
    Request request;
    Retrieved found;
    if (!layer_read_request(run, &request, err) || !finish_options(run, err))
        return false;
    if (layer_lacks_caller(run)) {
        json_put_bool(&run->end, "searched", false);
        return true;
    }
    if (!read_turns(run, err) ||
        !retrieve_stage(run->arena, &stage, &request, &run->out, &run->end, &found, err))
        return false;
    for (size_t i = 0; i < found.inputs.count; i++)
        run_depends_on(run, found.inputs.items[i]);
    indexing_warn_skipped(run, &found.skipped, true);
    LIST_EACH (dropped, &found.dropped) {
        if (str_equal(dropped->reason, NO_DEFINITION) ||
            str_equal(dropped->reason, AMBIGUOUS_SYMBOL))
            run_warn(run, "--symbol %s: %s", dropped->id, dropped->detail);
    }
    if (found.fallback)
        run_warn(run, "ranking by words alone: %s", found.fallback);
    return true;
}

int main(int argc, char **argv)
{
    static const Command command = {
        "ctx-retrieve",
        "Add the evidence and tools that this caller may see and this task needs.",
        "[OPTION...] [[NAME=]SOURCE...]",
        "ctx-instr policy.yaml --task 'How long do refunds take?' --tenant acme --user ana |\n"
        "  ctx-retrieve docs/ --tools tools.json | ctx-pack --model gpt-5.4-mini",
        options,
        .most_operands = ANY_NUMBER,
        .is_stage = always_a_stage,
        .run = retrieve,
    };
    (void)argc;
    return command_main(&command, argv);
}
