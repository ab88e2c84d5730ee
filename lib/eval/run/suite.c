#include "eval/run/suite.h"

#include "base/file.h"
#include "base/parallel.h"
#include "eval/assert/safety.h"
#include "eval/cases/assertions.h"
#include "eval/report/audit.h"
#include "eval/run/explain.h"
#include "eval/run/pipeline.h"

#include <string.h>

typedef struct {
    Arena *kept;
    const Case *item;
    Evaluation evaluation;
    CaseResult *result;
} CaseRun;

/* The scratch folder's name changes from run to run, so no message may hold it. */
static void fail(const CaseRun *run, Outcome outcome, Place place, const char *check,
                 const char *message)
{
    const char *scratch = run->evaluation.setup->scratch;
    Buf text = buf_new(run->evaluation.setup->arena);
    for (const char *at; scratch && (at = strstr(message, scratch)); message = at + strlen(scratch))
        buf_format(&text, "%.*s(fixture)", (int)(at - message), message);
    buf_add(&text, message);
    result_fail(run->kept, run->result, outcome, (CaseFailure){place, check, text.data});
}

static bool reads_answer(const Case *item)
{
    LIST_EACH (assertion, &item->assertions) {
        if (assertion->type->needs == NEEDS_ANSWER || assertion->type->reads_answer)
            return true;
    }
    return false;
}

static bool expects_failed_check(const Case *item)
{
    LIST_EACH (assertion, &item->assertions) {
        if (assertion->type->takes == TAKES_CHECK)
            return true;
    }
    return false;
}

static bool excuses_status(const Case *item, int status)
{
    LIST_EACH (assertion, &item->assertions) {
        if (assertion->type->tests_status || (int)assertion->type->excuses == status)
            return true;
    }
    return false;
}

static void grade_case(const CaseRun *run)
{
    const Case *item = run->item;
    const Context *context = run->evaluation.context;
    int status = context->status;
    bool verdict = (status == STATUS_REFUSED && context->answered) ||
                   (status >= STATUS_CONFLICT && status <= STATUS_NO_EVIDENCE);
    if (status && !excuses_status(item, status)) {
        fail(run, verdict ? OUTCOME_FAILED : OUTCOME_ERROR, item->place, "exit",
             str_format(context->arena, "status %d: %s", status, context->complaint));
        if (!context->answered)
            return;
    }
    const Yaml *revision = item->fixture.values[KEY_POLICY_REVISION];
    const char *version = context->pack.policy_version;
    if (revision && context->packed && !str_equal(version, revision->text))
        fail(run, OUTCOME_FAILED, revision->place, revision->key,
             str_format(context->arena, "the policy's version is %s, not %s",
                        version ? version : "unknown", revision->text));
    Evaluation evaluation = run->evaluation;
    LIST_EACH (assertion, &item->assertions) {
        evaluation.assertion = assertion;
        Grade grade = assertion_grade(&evaluation);
        if (grade.outcome != OUTCOME_PASSED)
            fail(run, grade.outcome, assertion->place, assertion->type->name, grade.message);
    }
}

/* The `evidence` or `memory` assertions name the right items, and all others are wrong. */
static void measure_retrieval(const CaseRun *run, bool evidence)
{
    const Context *context = run->evaluation.context;
    Metrics *metrics = &run->result->metrics;
    const AssertionType *labels = assertion_type(evidence ? "evidence" : "memory");
    bool labelled = false;
    size_t count = evidence ? context->evidence.count : context->memories.count;
    bool *right = NEW_ARRAY(context->arena, bool, count);
    LIST_EACH (wanted, &run->item->assertions) {
        if (wanted->type->test != labels->test || (wanted->type->negated && wanted->text))
            continue;
        labelled = true;
        bool found = false;
        for (size_t i = 0; wanted->text && i < count; i++) {
            if (evidence ? evidence_is(&context->evidence.items[i], wanted->text)
                         : memory_is(&context->memories.items[i], wanted->text))
                found = right[i] = true;
        }
        metrics_add(metrics, evidence ? METRIC_RECALL : METRIC_MEMORY_RECALL, found,
                    !!wanted->text);
    }
    for (size_t i = 0; labelled && i < count; i++)
        metrics_add(metrics, evidence ? METRIC_PRECISION : METRIC_FALSE_MEMORY,
                    right[i] == evidence, 1);
}

/* A forgotten memory must be gone from the store's very bytes, unless another says the same. */
static void grade_deletion(const CaseRun *run)
{
    const Setup *setup = run->evaluation.setup;
    const MemoryList *stored = &setup->memories;
    Strings ids = fixture_texts(setup->arena, setup->fixture, KEY_FORGET);
    Span store = {"", 0};
    Error err;
    if (ids.count && !file_read(setup->arena, setup->store, &store, &err))
        fail(run, OUTCOME_ERROR, run->item->place, "forget", err.message);
    LIST_EACH (memory, stored) {
        if (!strings_have(&ids, memory->id))
            continue;
        bool kept = memmem(store.data, store.size, memory->text, strlen(memory->text)) != NULL;
        for (size_t j = 0; kept && j < stored->count; j++)
            kept = strings_have(&ids, stored->items[j].id) ||
                   !strstr(stored->items[j].text, memory->text);
        kept = kept || pack_holds(&run->evaluation.context->pack, "memory", memory->id);
        metrics_add(&run->result->metrics, METRIC_DELETION, !kept, 1);
        if (kept)
            fail(run, OUTCOME_FAILED, run->item->place, "forget",
                 str_format(setup->arena, "memory %s outlived its erasure", memory->id));
    }
}

static void run_case(Arena *kept, const Case *item, const SuiteOptions *options, CaseResult *result)
{
    double start = clock_ms();
    Arena *arena = arena_new();
    Programs own =
        options->explain ? explain_programs(arena, &options->programs, item) : options->programs;
    const Programs *programs = &own;
    Setup setup;
    Context context;
    Error err;
    *result = (CaseResult){item->name, item->place};
    CaseRun run = {
        kept,
        item,
        {arena, NULL, item->name, &setup, &context, programs, options->judge,
         options->update_snapshots},
        result,
    };
    if (setup_make(arena, programs, &item->fixture, item->task, &setup, &err) &&
        pipeline_run(&setup, programs, item->name, options->call && reads_answer(item), &context,
                     &err)) {
        grade_case(&run);
        grade_deletion(&run);
        if (options->explain && result->outcome != OUTCOME_PASSED)
            result->explanation = explain_context(kept, &context);
        measure_retrieval(&run, true);
        measure_retrieval(&run, false);
        Staleness staleness = setup_staleness(&setup);
        /* An answer that is meant to fail says nothing of the model. */
        if (expects_failed_check(item))
            context.report = (CheckReport){0};
        result_measure(kept, result, &context, &staleness,
                       context.request.task && find_leak(&run.evaluation));
        if (options->audit)
            result->audit = audit_pack(kept, &context);
    } else {
        fail(&run, OUTCOME_ERROR, item->place, "run", err.message);
    }
    if (options->timings)
        metrics_add(&result->metrics, METRIC_CASE_MS, clock_ms() - start, 1);
    arena_free(arena);
}

typedef struct {
    const Suite *suite;
    const SuiteOptions *options;
    Arena **arenas;
    CaseResult *results;
} Batch;

static bool run_job(void *context, size_t job, size_t worker, Error *err)
{
    (void)err;
    const Batch *batch = context;
    run_case(batch->arenas[worker], &batch->suite->cases.items[job], batch->options,
             &batch->results[job]);
    return true;
}

CaseResultList suite_run(Arena *arena, const Suite *suite, const SuiteOptions *options)
{
    size_t count = suite->cases.count, threads = options->programs.threads;
    Batch batch = {suite, options, NEW_ARRAY(arena, Arena *, threads),
                   NEW_ARRAY(arena, CaseResult, count)};
    for (size_t i = 0; i < threads; i++)
        batch.arenas[i] = arena_child(arena);
    parallel_run(count, threads, run_job, &batch, &(Error){0});
    return (CaseResultList){batch.results, count, count};
}
