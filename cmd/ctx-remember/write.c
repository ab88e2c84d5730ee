/* The verbs that write facts: add, correct, approve, observe and import; and extract, for observe.
 */
#include "ctx-remember/verbs.h"
#include "memory/extract/model.h"
#include "memory/write/add.h"
#include "memory/write/import.h"
#include "memory/write/observe.h"

static WriteOptions writing = {.ttl = -1};
static ObserveOptions observing;
static bool propose;

static const Option source_options[] = {
    {.heading = "Who says so, and how it is kept"},
    {"source", "SOURCE", "who says so: user, operator, tool:NAME, assistant, or a label of yours",
     .text = &writing.fact.source},
    {"approved", NULL, "a person has approved this claim", .flag = &writing.fact.approved},
    {0},
};

static const Option placing_options[] = {
    {.more = source_options},
    {"propose", NULL, "hold it, unseen by recall, until it is approved", .flag = &propose},
    {"tier", "TIER", "how long it is kept (default: long-term)", .text = &writing.fact.tier,
     .choices = tier_names},
    {"session", "ID", "the conversation that it comes from", .text = &writing.fact.session},
    {"consent", NULL, "the user agrees to its being kept; long-term memory needs it",
     .flag = &writing.fact.consent},
    {0},
};

static const Option type_options[] = {
    {"type", "TYPE", "what it is (default: semantic)", .text = &writing.fact.type,
     .choices = memory_type_names},
    {0},
};

static const Option keeping_options[] = {
    {"ttl", "DURATION", "it expires after this long: 90s, 15m, 12h, 30d, 2w, 1y",
     .duration = &writing.ttl},
    {"pin", NULL, "recall it for every task", .flag = &writing.fact.pin},
    {0},
};

static bool finish_options(Error *err)
{
    writing.has_ttl = writing.ttl >= 0;
    writing.fact.status = propose ? FACT_PENDING : NULL;
    return !(propose && writing.fact.approved) ||
           FAIL_USAGE(err, "give --propose or --approved, not both");
}

static bool add(Run *run, Error *err)
{
    return finish_options(err) && given_text(run, &writing.fact.text, err) &&
           report(run, memory_add(&given, &writing, output_of(run), err));
}

const Command add_verb = {
    .name = "add",
    .heading = "Keeping and recalling facts",
    .summary = "Store one fact, if the write policy allows it, and print its record.",
    .usage = "--store STORE --user NAME --source SOURCE [OPTION...] TEXT",
    .example = "ctx-remember add --store m.db --user ana --source user --consent --key city \\\n"
               "  'I live in Lima.'",
    .options =
        (const Option[]){
            {.more = writer_options},
            {.more = placing_options},
            {.more = type_options},
            {.more = keeping_options},
            {"key", "KEY", "its subject; it replaces older facts with this key",
             .text = &writing.fact.key},
            {"task", "TEXT", "the one task that a working fact serves", .text = &writing.task},
            {.more = embedding_options},
            {0},
        },
    .least_operands = 1,
    .most_operands = 1,
    .run = add,
};

static bool correct(Run *run, Error *err)
{
    const char *id = run->operands.items[0];
    return finish_options(err) && given_text(run, &writing.fact.text, err) &&
           report(run, memory_correct(&given, id, &writing, output_of(run), err));
}

const Command correct_verb = {
    .name = "correct",
    .heading = "Changing and erasing",
    .summary = "Replace a fact by a new version, and print that.",
    .usage = "--store STORE [OPTION...] ID TEXT",
    .example = "ctx-remember correct --store m.db --user ana m-5f0c2a917be3d604 'I live in Oslo.'",
    .options = (const Option[]){{.more = writer_options},
                                {.more = source_options},
                                {.more = keeping_options},
                                {.more = embedding_options},
                                {0}},
    .least_operands = 2,
    .most_operands = 2,
    .run = correct,
};

static bool approve(Run *run, Error *err)
{
    return report(run, memory_approve(&given, &run->operands, output_of(run), err));
}

const Command approve_verb = {
    .name = "approve",
    .summary = "Let pending claims and summaries be recalled, or renew facts due for review.",
    .usage = "--store STORE [OPTION...] ID...",
    .example = "ctx-remember list --store m.db --pending\n"
               "ctx-remember approve --store m.db m-5f0c2a917be3d604",
    .options = (const Option[]){{.more = writer_options}, {.more = embedding_options}, {0}},
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = approve,
};

static bool observe(Run *run, Error *err)
{
    return given_input(run, &observing.history, err) && finish_options(err) &&
           report(run, memory_observe(&given, &observing, &writing, output_of(run), err));
}

const Command observe_verb = {
    .name = "observe",
    .heading = "Learning from a conversation",
    .summary = "Read turns, and store, replace or erase lasting facts as the user says.",
    .usage = "--store STORE --user NAME [OPTION...] [FILE]",
    .example = "ctx-remember observe --store m.db --user ana --consent chat.jsonl",
    .options =
        (const Option[]){
            {.more = writer_options},
            {.more = placing_options},
            {.heading = "Finding facts"},
            {"extract", "COMMAND", "ask it instead of the rules: turns and facts in, changes out",
             .path = &observing.extract},
            {"dry-run", NULL, "print the facts, and store nothing", .flag = &observing.dry_run},
            {.more = embedding_options},
            {0},
        },
    .most_operands = 1,
    .run = observe,
};

static const char *model, *api, *budget;

static bool extract(Run *run, Error *err)
{
    ExtractOptions options = {"-", .call = run->operands};
    const char *passed[][2] = {{"--model", model}, {"--api", api}, {"--budget", budget}};
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        if (passed[i][1])
            LIST_PUSH(run->arena, &options.pack,
                      str_format(run->arena, "%s=%s", passed[i][0], passed[i][1]));
    }
    /* A local server sets no limit of its own, and a small model may never stop. */
    if (budget)
        LIST_PUSH(run->arena, &options.pack, "--reserve=2000");
    run->operands.count = 0;
    return given_input(run, &options.input, err) &&
           report(run, memory_extract(&options, output_of(run), err));
}

const Command extract_verb = {
    .name = "extract",
    .summary = "Find facts with a language model; this is a command for observe --extract.",
    .usage = "--model MODEL [OPTION...] [-- CTX-CALL-OPTION...]",
    .example = "ctx-remember observe --store m.db --user ana --consent chat.jsonl \\\n"
               "  --extract 'ctx-remember extract --model gpt-5.4-mini'",
    .options =
        (const Option[]){
            {"model", "MODEL", "the model (default: CTX_MODEL)", .text = &model},
            {"api", "API", "its API, as in ctx-pack", .text = &api},
            {"budget", "N", "its input tokens, if ctx-pack does not know it", .text = &budget},
            {0},
        },
    .most_operands = ANY_NUMBER,
    .run = extract,
};

static bool import(Run *run, Error *err)
{
    const char *path;
    return given_input(run, &path, err) && finish_options(err) &&
           report(run, memory_import(&given, path, &writing, output_of(run), err));
}

const Command import_verb = {
    .name = "import",
    .summary = "Store memory records, all or none; the options fill in what they leave out.",
    .usage = "--store STORE [OPTION...] [FILE]",
    .example =
        "ctx-remember export --store m.db --all-tenants | ctx-remember import --store new.db",
    .options = (const Option[]){{.more = writer_options},
                                {.more = placing_options},
                                {.more = type_options},
                                {.more = embedding_options},
                                {0}},
    .most_operands = 1,
    .run = import,
};
