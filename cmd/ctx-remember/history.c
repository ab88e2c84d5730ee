/* The verbs for a conversation's history: append and compact. */
#include "ctx-remember/verbs.h"
#include "memory/history/append.h"
#include "memory/write/compact.h"

#include <signal.h>

static AppendOptions appending;
static CompactOptions compacting;
static int64_t summary_tokens = 400;

static bool append(Run *run, Error *err)
{
    if (!appending.history || str_equal(appending.history, "-"))
        return FAIL_USAGE(err, "--history must name the file to append to");
    bool ok = appending.role ? !run->operands.count || given_text(run, &appending.text, err)
                             : given_input(run, &appending.input, err);
    if (!ok || !report(run, memory_append(&given, &appending, output_of(run), err)))
        return false;
    /* The turns are in the file. To fail now would have the caller append them again. */
    signal(SIGPIPE, SIG_IGN);
    if (!run_flush(run, err))
        run_warn(run, "appended, but not printed: %s", err->message);
    return true;
}

const Command append_verb = {
    .name = "append",
    .heading = "Keeping a history",
    .summary = "Add a finished exchange to a history file, whole or not at all, and print it.",
    .usage = "--history FILE [--role ROLE TEXT | FILE]",
    .example = "... | ctx-call | ctx-check | ctx-remember append --history chat.jsonl\n"
               "ctx-remember append --history chat.jsonl --role user 'Hello'",
    .options =
        (const Option[]){
            {"history", "FILE", "the conversation; it is created if need be",
             .path = &appending.history},
            {"role", "ROLE", "the operand is the text of a user or assistant message",
             .text = &appending.role, .choices = (const char *const[]){"user", "assistant", NULL}},
            {"now", "TIME", "the turns' date (default: SOURCE_DATE_EPOCH, else the real time)",
             .time = &given.now},
            {0},
        },
    .most_operands = 1,
    .run = append,
};

static bool compact(Run *run, Error *err)
{
    if (!given_history)
        return FAIL_USAGE(err, "--history is missing: name the conversation to compact");
    compacting.history = given_history;
    compacting.window = given_window();
    compacting.summary_tokens = (size_t)summary_tokens;
    return report(run, memory_compact(&given, &compacting, output_of(run), err));
}

const Command compact_verb = {
    .name = "compact",
    .summary = "Fold a history's older turns into a summary, which counts once it is approved.",
    .usage = "--history FILE [--store STORE --user NAME --session ID] [OPTION...]",
    .example = "ctx-remember compact --store m.db --user ana --session s1 --history chat.jsonl",
    .options =
        (const Option[]){
            {.more = writer_options},
            {"session", "ID", "the conversation", .text = &compacting.session},
            {.more = window_options},
            {.heading = "The summary"},
            {"summarize", "COMMAND", "have it write prose: turns in, the summary out",
             .path = &compacting.summarize},
            {"summary-tokens", "N", "the longest summary (default: 400)",
             .integer = &summary_tokens, .least = 16, .most = 10000},
            {"approved", NULL, "trust the summary at once", .flag = &compacting.approved},
            {.more = embedding_options},
            {0},
        },
    .run = compact,
};
