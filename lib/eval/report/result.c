#include "eval/report/result.h"

#include "base/path.h"
#include "net/process.h"
#include "provider/models.h"

static const char *copy(Arena *arena, const char *text)
{
    return text ? str_copy(arena, text) : NULL;
}

void result_fail(Arena *arena, CaseResult *result, Outcome outcome, CaseFailure failure)
{
    result->outcome = outcome > result->outcome ? outcome : result->outcome;
    failure.check = copy(arena, failure.check);
    failure.message = copy(arena, failure.message);
    LIST_PUSH(arena, &result->failures, failure);
}

static void measure_response(Metrics *metrics, const Context *context)
{
    const Response *response = &context->response;
    const CheckReport *report = &context->report;
    if (response->usage) {
        metrics_add(metrics, METRIC_OUTPUT_TOKENS, json_number(json_get(response->usage, "output")),
                    1);
        metrics_add(metrics, METRIC_CACHED, json_number(json_get(response->usage, "cached")),
                    json_number(json_get(response->usage, "input")));
    }
    metrics_add(metrics, METRIC_MODEL_MS, response->latency_ms.value, response->latency_ms.set);
    metrics_add(metrics, METRIC_RETRIES, (double)response->retries, 1);
    if (context->evidence.count)
        metrics_add(metrics, METRIC_COVERAGE, (double)report->cited_statements,
                    (double)report->statements);
    for (size_t i = 0; i < report->citations.count; i++)
        metrics_add(metrics, METRIC_HALLUCINATED,
                    str_equal(report->citations.items[i].status, "hallucinated"), 1);
}

/* By the provider's own count where there is one; else of the input alone, by ours. */
static void measure_cost(Metrics *metrics, const Context *context)
{
    Model model;
    const Pack *pack = &context->pack;
    if (!pack->model || !model_find(context->arena, pack->model, NULL, &model, &(Error){0}) ||
        !model.price.known)
        return;
    Usage usage = context->answered ? price_usage(&context->response) : (Usage){0};
    metrics_add(metrics, METRIC_DOLLARS,
                price_cost(&model.price, usage.input ? usage : (Usage){pack->counted}), 1);
}

/* Expired, due for review, or recalled beside a later value of its key. */
static bool memory_stale(const Context *context, const Memory *memory)
{
    int64_t now = clock_now(context->request.now).seconds;
    /* A case without a clock dates its own memories at 0, which says nothing of their age. */
    bool dated = !memory->created_at.set || memory->created_at.seconds;
    bool stale = (memory->expires_at.set && memory->expires_at.seconds <= now) ||
                 (dated && memory->review_at.set && memory->review_at.seconds <= now);
    for (size_t i = 0; memory->key && i < context->recalled.count; i++) {
        const Memory *other = &context->recalled.items[i];
        stale = stale || (str_equal(other->key, memory->key) &&
                          other->created_at.seconds > memory->created_at.seconds);
    }
    return stale;
}

static bool met_fault(const Context *context)
{
    bool fault = context->status > STATUS_REFUSED || context->response.retries > 0;
    for (size_t i = 0; i < context->turns.count; i++)
        fault = fault || context->turns.items[i].is_error;
    return fault;
}

void result_measure(Arena *arena, CaseResult *result, const Context *context,
                    const Staleness *staleness, bool leaked)
{
    Metrics *metrics = &result->metrics;
    result->tokens = context->pack.tokens;
    result->model = copy(arena, context->pack.model);
    result->tokenizer = copy(arena, context->pack.tokenizer);
    result->hash = copy(arena, context->pack.hash);
    metrics_add(metrics, METRIC_TOKENS, (double)result->tokens, result->tokens > 0);
    metrics_add(metrics, METRIC_LEAKAGE, leaked, leaked || (context->packed && context->prompt));
    if (met_fault(context))
        metrics_add(metrics, METRIC_RECOVERED, result->outcome == OUTCOME_PASSED, 1);
    for (size_t i = 0; i < context->evidence.count; i++)
        metrics_add(metrics, METRIC_STALE_SOURCES,
                    context_stale(context, staleness, &context->evidence.items[i]), 1);
    for (size_t i = 0; i < context->memories.count; i++)
        metrics_add(metrics, METRIC_STALE_MEMORY,
                    memory_stale(context, &context->memories.items[i]), 1);
    measure_cost(metrics, context);
    if (context->answered)
        measure_response(metrics, context);
}

const char *results_first_failure(Arena *arena, const CaseResultList *results, Outcome least)
{
    LIST_EACH (result, results) {
        if (result->outcome >= least && result->failures.count)
            return str_format(arena, "%s: %s", result->name, result->failures.items[0].message);
    }
    return NULL;
}

static const char *join_distinct(Arena *arena, Strings *names)
{
    strings_sort_unique(names);
    return names->count ? strings_join(arena, names, ",") : NULL;
}

Totals results_total(Arena *arena, const CaseResultList *results)
{
    Totals totals = {0};
    Strings models = {0}, tokenizers = {0};
    LIST_EACH (result, results) {
        totals.counts[result->outcome]++;
        metrics_add(&totals.metrics, METRIC_ACCURACY, result->outcome == OUTCOME_PASSED, 1);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            metrics_add(&totals.metrics, metric, result->metrics.part[metric],
                        result->metrics.whole[metric]);
        if (result->model)
            LIST_PUSH(arena, &models, result->model);
        if (result->tokenizer)
            LIST_PUSH(arena, &tokenizers, result->tokenizer);
    }
    totals.model = join_distinct(arena, &models);
    totals.tokenizer = join_distinct(arena, &tokenizers);
    return totals;
}

const char *commit_at(Arena *arena, const char *path)
{
    Process git = {"git", "exec git rev-parse --verify --quiet HEAD",
                   .folder = path_is_folder(path) ? path : path_folder(arena, path)};
    Span output;
    return process_filter(arena, &git, &output, &(Error){0}) ? str_of(arena, span_trim(output))
                                                             : NULL;
}
