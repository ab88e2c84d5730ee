#include "eval/eval.h"

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "eval/report/audit.h"
#include "eval/report/baseline.h"
#include "eval/run/draft.h"
#include "eval/run/logs.h"
#include "eval/run/loops.h"
#include "eval/run/sweep.h"

static bool read_suite(Arena *arena, const EvalOptions *options, Suite *suite, Error *err)
{
    *suite = suite_new(arena);
    bool ok = !options->defaults || suite_read_defaults(suite, options->defaults, err);
    for (size_t i = 0; ok && i < options->operands.count; i++)
        ok = suite_read(suite, options->operands.items[i], err);
    for (size_t i = 0; ok && i < options->overrides.count; i++)
        ok = suite_set(suite, options->overrides.items[i], err);
    return ok && (!options->filter || suite_filter(suite, options->filter, err));
}

static bool get_results(Arena *arena, const EvalOptions *options, CaseResultList *results,
                        Error *err)
{
    Suite suite;
    if (options->logs)
        return logs_read(arena, &options->operands, options->suite.audit, results, err);
    if (!read_suite(arena, options, &suite, err))
        return false;
    *results = suite_run(arena, &suite, &options->suite);
    return true;
}

/* Before the cases run, since they may be paid for. */
static bool prepare_outputs(Arena *arena, const EvalOptions *options, Error *err)
{
    const char *const paths[] = {options->junit, options->write_baseline};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (paths[i] && !path_make_folders(arena, path_folder(arena, paths[i]), 0777, err))
            return false;
    }
    return !options->write_baseline || baseline_may_replace(arena, options->write_baseline, err);
}

static bool run_cases(Arena *arena, const EvalOptions *options, Buf *out, bool *passed, Error *err)
{
    EvalReport report = {0};
    Baseline baseline = {0};
    if ((options->baseline && !baseline_read(arena, options->baseline, &baseline, err)) ||
        !prepare_outputs(arena, options, err) || !get_results(arena, options, &report.results, err))
        return false;
    report.totals = results_total(arena, &report.results);
    report.totals.commit = commit_at(arena, options->operands.items[0]);
    if (options->baseline)
        baseline_compare(arena, &baseline, options->tolerance, options->filter, &report);
    (options->records ? report_records : report_tap)(&report, out);
    bool failed = report.totals.counts[OUTCOME_PASSED] < report.results.count;
    *passed = !report.regressions.count && (!failed || options->known_failures);
    Buf xml = buf_new(arena);
    if (options->junit)
        report_junit(&report, &xml);
    return (!options->junit || file_replace(arena, options->junit, buf_span(&xml), 0, err)) &&
           (!options->write_baseline || report.regressions.count ||
            baseline_write(arena, options->write_baseline, &report, err));
}

static bool run_sweep(Arena *arena, const EvalOptions *options, Buf *out, bool *passed, Error *err)
{
    Suite suite;
    Sweep sweep = {.pass_mark = options->at_least < 0 ? 1 : options->at_least,
                   .curve = options->curve};
    if (!read_suite(arena, options, &suite, err) ||
        !sweep_run(arena, &suite, &options->suite, &options->axes, &sweep, err))
        return false;
    const char *commit = commit_at(arena, options->operands.items[0]);
    for (size_t i = 0; i < sweep.points.count; i++)
        sweep.points.items[i].totals.commit = commit;
    (options->records ? sweep_records : sweep_table)(&sweep, out);
    *passed = sweep.smallest != NULL;
    return true;
}

static bool run_audit(Arena *arena, const EvalOptions *options, Buf *out, bool *passed, Error *err)
{
    CaseResultList cases = {0}, packs = {0};
    if ((options->packs.count && !logs_read(arena, &options->packs, true, &packs, err)) ||
        (options->operands.count && !get_results(arena, options, &cases, err)))
        return false;
    Audit audit = audit_results(arena, &cases, &packs);
    (options->records ? audit_record : audit_tap)(&audit, out);
    *passed = audit.score >= AUDIT_PASS_MARK;
    return true;
}

static bool run_score(Arena *arena, const EvalOptions *options, Buf *out, bool *passed, Error *err)
{
    ScoreOptions job = options->score;
    job.paths = options->operands;
    JudgedQueryList queries = {0};
    Buf ranks = buf_new(arena);
    if (!score_rank(arena, &options->suite.programs, &job, &queries, err) ||
        (options->write_run &&
         !(trec_run_write(&queries, &ranks, err) &&
           file_replace(arena, options->write_run, buf_span(&ranks), 0, err))))
        return false;
    RankScores scores = queries_score(arena, &queries, job.k);
    if (options->records) {
        record_open(out, "scores");
        json_put_string(out, "of", subject_names[job.subject]);
        json_put_integer(out, "queries", (int64_t)queries.count);
        json_put_integer(out, "k", (int64_t)job.k);
        json_put_rounded(out, "ndcg", scores.ndcg);
        json_put_rounded(out, "recall", scores.recall);
        json_put_rounded(out, "precision", scores.precision);
        json_put_rounded(out, "mrr", scores.mrr);
        json_put_string(out, "commit", commit_at(arena, "."));
        record_close(out);
    } else {
        buf_format(
            out, "queries %zu\nndcg@%zu %.4f\nrecall@%zu %.4f\nprecision@%zu %.4f\nmrr@%zu %.4f\n",
            queries.count, job.k, scores.ndcg, job.k, scores.recall, job.k, scores.precision, job.k,
            scores.mrr);
    }
    double headline = job.subject == SUBJECT_RETRIEVAL ? scores.ndcg : scores.recall;
    *passed = headline + 1e-9 >= options->at_least;
    return true;
}

static bool run_loops(Arena *arena, const EvalOptions *options, Buf *out, bool *passed, Error *err)
{
    LoopScores scores;
    if (!loops_replay(arena, &options->operands, &options->budgets, options->model, &scores, err))
        return false;
    (options->records ? loops_records : loops_table)(&scores, out);
    *passed = true;
    LIST_EACH (score, &scores)
        *passed &= !score->failed;
    return true;
}

/* An option that would do nothing is refused, since it might have been a gate. */
static bool check_usage(const EvalOptions *options, Error *err)
{
    bool scoring = options->scoring, sweeping = options->axes.count > 0,
         audit = options->suite.audit;
    const struct {
        bool wrong;
        const char *message;
    } rules[] = {
        {!options->operands.count && !options->packs.count,
         "an operand is missing; usage: ctx-eval [OPTION...] CASES..."},
        {scoring + sweeping + audit > 1, "give one of --score, --sweep and --audit"},
        {options->logs && (scoring || sweeping), "--logs does not go with --score or --sweep"},
        {(options->logs || scoring) && (options->filter || options->overrides.count ||
                                        options->defaults || options->suite.judge),
         "--filter, --set, --defaults and --judge are for cases, not --logs or --score"},
        {(options->logs || scoring) && (options->suite.call || options->record || options->replay ||
                                        options->suite.update_snapshots),
         "--logs and --score get no answers and keep no snapshots"},
        {options->junit && suite_named(options->junit),
         "--junit takes the XML file to write, and this one is named like cases"},
        {options->record && options->replay, "give --record or --replay, not both"},
        {(scoring || sweeping || audit) &&
             (options->junit || options->baseline || options->write_baseline),
         "--junit and baselines do not go with --score, --sweep or --audit"},
        {options->filter && options->write_baseline,
         "a baseline holds every case, so --write-baseline does not go with --filter"},
        {sweeping && options->suite.update_snapshots, "a sweep cannot update snapshots"},
        {(options->known_failures || options->tolerance > 0) && !options->baseline,
         "--known-failures and --tolerance need --baseline"},
        {!options->loops && (options->budgets.count || options->model),
         "--budget and --model need --loops; for cases, give --set budget=N"},
        {options->loops &&
             (scoring || sweeping || audit || options->logs || options->filter ||
              options->overrides.count || options->junit || options->baseline ||
              options->write_baseline || options->suite.programs.arguments[STAGE_PACK].count),
         "--loops takes only --budget, --model and --format"},
        {options->suite.explain &&
             (scoring || sweeping || audit || options->logs || options->loops || options->drafting),
         "--explain is only for a plain run of cases"},
        {options->curve && !sweeping, "--curve needs --sweep"},
        {options->drafting &&
             (scoring || sweeping || audit || options->records || options->filter ||
              options->junit || options->baseline || options->write_baseline),
         "--draft-cases takes only the logs, and prints YAML"},
        {options->packs.count && !audit, "--pack needs --audit"},
        {!scoring &&
             (options->score.k || options->score.index || options->score.run || options->write_run),
         "-k, --index, --run and --write-run need --score; for cases, give --set k=N"},
        {!scoring && !sweeping && options->at_least >= 0, "--at-least needs --score or --sweep"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].wrong)
            return FAIL_USAGE(err, "%s", rules[i].message);
    }
    return true;
}

/* By variables, which also reach a ctx-call in the user's pipeline or judge. A pipeline runs in
 * another folder than we do. */
static Strings shared_environment(Arena *arena, const EvalOptions *options, const char *folder)
{
    Strings variables = {0};
    const char *path = environment("PATH"),
               *recordings = options->record ? options->record : options->replay;
    LIST_PUSH(arena, &variables,
              str_format(arena, "PATH=%s:%s", folder, path ? path : "/usr/bin:/bin"));
    if (options->base_url)
        LIST_PUSH(arena, &variables, str_format(arena, "CTX_BASE_URL=%s", options->base_url));
    if (options->record)
        LIST_PUSH(arena, &variables, "CTX_REPLAY");
    if (recordings)
        LIST_PUSH(arena, &variables,
                  str_format(arena, "CTX_%s=%s", options->record ? "RECORD" : "REPLAY",
                             path_join(arena, path_real(arena, "."), recordings)));
    return variables;
}

bool eval_run(Arena *arena, const EvalOptions *options, Buf *out, bool *passed, Error *err)
{
    if (!check_usage(options, err))
        return false;
    if (options->loops)
        return run_loops(arena, options, out, passed, err);
    if (options->drafting)
        return *passed = cases_draft(arena, &options->operands, out, err);
    EvalOptions full = *options;
    Programs *programs = &full.suite.programs;
    programs->folder = path_of_programs(arena);
    programs->environment = shared_environment(arena, options, programs->folder);
    programs->threads = programs->threads ? programs->threads : os_core_count();
    full.suite.call = full.suite.call || full.record || full.replay || full.base_url;
    if (full.scoring)
        return run_score(arena, &full, out, passed, err);
    if (full.axes.count)
        return run_sweep(arena, &full, out, passed, err);
    return (full.suite.audit ? run_audit : run_cases)(arena, &full, out, passed, err);
}
