#include "ctx-eval/settings.h"

#include "base/parallel.h"
#include "base/path.h"

static Settings settings = {.trial.toolchain.timeout = 600, .at_least = -1};
static const char *record, *replay, *base_url;
static int64_t threads, depth;
static int subject = -1;

#define ARGUMENTS(stage) (&settings.trial.toolchain.arguments[stage])

static const Option options[] = {
    {"format", "FORMAT", "what to print (default: tap)", 'f', .choice = &settings.format,
     .choices = (const char *const[]){"tap", "stream", NULL}},
    {"junit", "FILE", "also write JUnit XML", .path = &settings.junit},
    {"jobs", "N", "run N at once (default: the cores)", 'j', .integer = &threads, .least = 1,
     .most = 256},
    {"filter", "PATTERN", "run only the cases whose names match", .text = &settings.filter},
    {"defaults", "FILE", "defaults for every case, as flat files need", .path = &settings.defaults},
    {"set", "KEY=VALUE", "override a fixture key in every case", .texts = &settings.settings},
    {"timeout", "SECONDS", "the limit for each process (default 600)",
     .number = &settings.trial.toolchain.timeout, .least = 0.001},
    {"timings", NULL, "add the time of a case to the totals", .flag = &settings.trial.timings},
    {"update-snapshots", NULL, "accept the requests as their snapshots",
     .flag = &settings.trial.update_snapshots},
    {"call", NULL, "let ctx-call get the answers that cases need", .flag = &settings.trial.call},
    {"base-url", "URL", "call this server", .text = &base_url},
    {"record", "DIR", "call, and record the answers", .path = &record},
    {"replay", "DIR", "answer from recordings, and never call out", .path = &replay},
    {"judge", "CMD", "the command that judges plain sentences", .text = &settings.trial.judge},
    {"baseline", "FILE", "fail on a regression in passes or tokens", .path = &settings.baseline},
    {"write-baseline", "FILE", "keep this run as a baseline", .path = &settings.write_baseline},
    {"tolerance", "PERCENT", "how much tokens may grow (default 0)", .number = &settings.tolerance},
    {"known-failures", NULL, "excuse the failures that the baseline has",
     .flag = &settings.known_failures},
    {"logs", NULL, "the operands are logged streams, traces and corrections",
     .flag = &settings.logs},
    {"sweep", "KEY=A,B,...", "try each value, and print accuracy against tokens",
     .texts = &settings.axes},
    {"audit", NULL, "score the packs and their cases on ten points", .flag = &settings.trial.audit},
    {"pack", "FILE", "audit this stream's pack too", .paths = &settings.packs},
    {"score", "WHAT", "score a layer on a judged set", .choice = &subject,
     .choices = subject_names},
    {NULL, "N", "score the first N (default 10; for tools, 5)", 'k', .integer = &depth, .least = 1,
     .most = 1000},
    {"index", "FILE", "search this ready index of the set", .path = &settings.score.index},
    {"run", "FILE", "score this TREC run instead of searching", .path = &settings.score.run},
    {"write-run", "FILE", "write the rankings as a TREC run", .path = &settings.write_run},
    {"at-least", "SCORE", "the pass mark of --score, or of --sweep's accuracy",
     .number = &settings.at_least, .most = 1},
    {"index-arg", "ARG", "pass ARG to ctx-index", .texts = ARGUMENTS(STAGE_INDEX)},
    {"retrieve-arg", "ARG", "pass ARG to ctx-retrieve", .texts = ARGUMENTS(STAGE_RETRIEVE)},
    {"recall-arg", "ARG", "pass ARG to ctx-remember recall", .texts = ARGUMENTS(STAGE_RECALL)},
    {"import-arg", "ARG", "pass ARG to ctx-remember import", .texts = ARGUMENTS(STAGE_IMPORT)},
    {"pack-arg", "ARG", "pass ARG to ctx-pack", .texts = ARGUMENTS(STAGE_PACK)},
    {"call-arg", "ARG", "pass ARG to ctx-call", .texts = ARGUMENTS(STAGE_CALL)},
    {0},
};

static bool is_stage(void)
{
    return settings.format == FORMAT_STREAM;
}

/* An option that would do nothing is refused, since it might have been a gate. */
static bool check_usage(const Run *run, Error *err)
{
    bool scoring = subject >= 0, sweeping = settings.axes.count > 0, audit = settings.trial.audit;
    const struct {
        bool wrong;
        const char *message;
    } rules[] = {
        {!run->operands.count && !settings.packs.count,
         "an operand is missing; usage: ctx-eval [OPTION...] CASES..."},
        {scoring + sweeping + audit > 1, "give one of --score, --sweep and --audit"},
        {settings.logs && (scoring || sweeping), "--logs does not go with --score or --sweep"},
        {(settings.logs || scoring) && (settings.filter || settings.settings.count ||
                                        settings.defaults || settings.trial.judge),
         "--filter, --set, --defaults and --judge are for cases, not --logs or --score"},
        {(settings.logs || scoring) &&
             (settings.trial.call || record || replay || settings.trial.update_snapshots),
         "--logs and --score get no answers and keep no snapshots"},
        {settings.junit && suite_named(settings.junit),
         "--junit takes the XML file to write, and this one is named like cases"},
        {record && replay, "give --record or --replay, not both"},
        {(scoring || sweeping || audit) &&
             (settings.junit || settings.baseline || settings.write_baseline),
         "--junit and baselines do not go with --score, --sweep or --audit"},
        {settings.filter && settings.write_baseline,
         "a baseline holds every case, so --write-baseline does not go with --filter"},
        {sweeping && settings.trial.update_snapshots, "a sweep cannot update snapshots"},
        {(settings.known_failures || settings.tolerance > 0) && !settings.baseline,
         "--known-failures and --tolerance need --baseline"},
        {settings.packs.count && !audit, "--pack needs --audit"},
        {!scoring && (depth || settings.score.index || settings.score.run || settings.write_run),
         "-k, --index, --run and --write-run need --score; for cases, give --set k=N"},
        {!scoring && !sweeping && settings.at_least >= 0, "--at-least needs --score or --sweep"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].wrong)
            return FAIL_USAGE(err, "%s", rules[i].message);
    }
    return true;
}

/* By variables, which also reach a ctx-call in the user's pipeline or judge. A pipeline runs in
 * another folder than we do. */
static Strings shared_environment(Arena *arena, const char *programs)
{
    Strings variables = {0};
    const char *path = environment("PATH"), *recordings = record ? record : replay;
    LIST_PUSH(arena, &variables,
              str_format(arena, "PATH=%s:%s", programs, path ? path : "/usr/bin:/bin"));
    if (base_url)
        LIST_PUSH(arena, &variables, str_format(arena, "CTX_BASE_URL=%s", base_url));
    if (record)
        LIST_PUSH(arena, &variables, "CTX_REPLAY");
    if (recordings)
        LIST_PUSH(arena, &variables,
                  str_format(arena, "CTX_%s=%s", record ? "RECORD" : "REPLAY",
                             path_join(arena, path_real(arena, "."), recordings)));
    return variables;
}

static bool evaluate(Run *run, Error *err)
{
    if (!check_usage(run, err))
        return false;
    Toolchain *toolchain = &settings.trial.toolchain;
    toolchain->folder = path_of_programs(run->arena);
    toolchain->environment = shared_environment(run->arena, toolchain->folder);
    toolchain->threads = threads ? (size_t)threads : parallel_cores();
    settings.trial.call = settings.trial.call || record || replay || base_url;
    if (subject >= 0) {
        settings.score.subject = (Subject)subject;
        settings.score.k = (size_t)depth;
        return run_score(run, &settings, err);
    }
    if (settings.axes.count)
        return run_sweep(run, &settings, err);
    return (settings.trial.audit ? run_audit : run_cases)(run, &settings, err);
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
