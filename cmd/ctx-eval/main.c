#include "common/command.h"
#include "eval/eval.h"

enum { FORMAT_TAP, FORMAT_STREAM };

static EvalOptions settings = {.suite.programs.timeout = 600, .at_least = -1};
static int64_t threads, depth;
static int format, subject = -1;

#define ARGUMENTS(stage) (&settings.suite.programs.arguments[stage])

static const Option options[] = {
    {.heading = "Running cases"},
    {"filter", "PATTERN", "run only the cases whose names match", .text = &settings.filter},
    {"set", "KEY=VALUE", "override a fixture key in every case", .texts = &settings.overrides},
    {"defaults", "FILE", "defaults for every case, as flat files need", .path = &settings.defaults},
    {"explain", NULL, "for a case that fails, show its request and what was left out",
     .flag = &settings.suite.explain},
    {"update-snapshots", NULL, "accept the requests as their snapshots",
     .flag = &settings.suite.update_snapshots},
    {"format", "FORMAT", "what to print (default: tap)", 'f', .choice = &format,
     .choices = (const char *const[]){"tap", "stream", NULL}},
    {"junit", "FILE", "also write JUnit XML", .path = &settings.junit},
    {"jobs", "N", "run N at once (default: the cores)", 'j', .integer = &threads, .least = 1,
     .most = 256},
    {"timeout", "SECONDS", "the limit for each process (default 600)",
     .number = &settings.suite.programs.timeout, .least = 0.001},
    {"timings", NULL, "add the time of a case to the totals", .flag = &settings.suite.timings},
    {.heading = "Comparing with an earlier run"},
    {"baseline", "FILE", "fail on a regression in passes or tokens", .path = &settings.baseline},
    {"write-baseline", "FILE", "keep this run as a baseline", .path = &settings.write_baseline},
    {"tolerance", "PERCENT", "how much tokens may grow (default 0)", .number = &settings.tolerance},
    {"known-failures", NULL, "excuse the failures that the baseline has",
     .flag = &settings.known_failures},
    {.heading = "Getting a model's answers"},
    {"call", NULL, "let ctx-call get the answers that cases need", .flag = &settings.suite.call},
    {"base-url", "URL", "call this server", .text = &settings.base_url},
    {"record", "DIR", "call, and record the answers", .path = &settings.record},
    {"replay", "DIR", "answer from recordings, and never call out", .path = &settings.replay},
    {"judge", "CMD", "the command that judges plain sentences", .text = &settings.suite.judge},
    {.heading = "Finding the smallest prompt"},
    {"sweep", "KEY=A,B,...", "try each value, and print accuracy against tokens",
     .texts = &settings.axes},
    {"curve", NULL, "also draw the sweep as a curve", .flag = &settings.curve},
    {"at-least", "SCORE", "the pass mark of --score, or of --sweep's accuracy",
     .number = &settings.at_least, .most = 1},
    {.heading = "Reading logs"},
    {"logs", NULL, "the operands are logged streams, traces and corrections",
     .flag = &settings.logs},
    {"draft-cases", NULL, "print a case to edit for each logged request that went wrong",
     .flag = &settings.drafting},
    {.heading = "Auditing"},
    {"audit", NULL, "score the packs and their cases on ten points", .flag = &settings.suite.audit},
    {"pack", "FILE", "audit this stream's pack too", .paths = &settings.packs},
    {.heading = "Trying budgets on an agent's runs"},
    {"loops", NULL, "the operands are agents' request bodies, to replay step by step",
     .flag = &settings.loops},
    {"budget", "N,...", "the budgets that --loops tries", 'b', .texts = &settings.budgets},
    {"model", "NAME", "the model for --loops (default: each body's own)", 'm',
     .text = &settings.model},
    {.heading = "Scoring search"},
    {"score", "WHAT", "score a layer on a judged set", .choice = &subject,
     .choices = subject_names},
    {NULL, "N", "score the first N (default 10; for tools, 5)", 'k', .integer = &depth, .least = 1,
     .most = 1000},
    {"index", "FILE", "search this ready index of the set", .path = &settings.score.index},
    {"run", "FILE", "score this TREC run instead of searching", .path = &settings.score.run},
    {"write-run", "FILE", "write the rankings as a TREC run", .path = &settings.write_run},
    {.heading = "Passing options on"},
    {"retrieve-arg", "ARG", "pass ARG to ctx-retrieve", .texts = ARGUMENTS(STAGE_RETRIEVE)},
    {"pack-arg", "ARG", "pass ARG to ctx-pack", .texts = ARGUMENTS(STAGE_PACK)},
    {"recall-arg", "ARG", "pass ARG to ctx-remember recall", .texts = ARGUMENTS(STAGE_RECALL)},
    {"call-arg", "ARG", "pass ARG to ctx-call", .texts = ARGUMENTS(STAGE_CALL)},
    {"index-arg", "ARG", "pass ARG to ctx-index", .texts = ARGUMENTS(STAGE_INDEX)},
    {"import-arg", "ARG", "pass ARG to ctx-remember import", .texts = ARGUMENTS(STAGE_IMPORT)},
    {0},
};

static bool is_stage(void)
{
    return format == FORMAT_STREAM;
}

static bool evaluate(Run *run, Error *err)
{
    settings.operands = run->operands;
    settings.records = is_stage();
    settings.suite.programs.threads = (size_t)threads;
    settings.scoring = subject >= 0;
    settings.score.subject = settings.scoring ? (Subject)subject : SUBJECT_RETRIEVAL;
    settings.score.k = (size_t)depth;
    bool passed;
    if (!eval_run(run->arena, &settings, &run->out, &passed, err))
        return false;
    run->status = passed ? STATUS_OK : STATUS_REFUSED;
    return true;
}

static const Command command = {
    .name = "ctx-eval",
    .summary = "Run golden cases, audits and retrieval scores; the exit status is the verdict.",
    .usage = "[OPTION...] CASES...",
    .example = "ctx-eval --baseline baseline.json --junit report.xml cases.yaml",
    .options = options,
    .most_operands = ANY_NUMBER,
    .is_stage = is_stage,
    .run = evaluate,
};

int main(int argc, char **argv)
{
    (void)argc;
    return command_main(&command, argv);
}
